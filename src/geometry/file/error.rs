//! `MeshError`: why a mesh file cannot be read, in words that follow "cannot read NAME:".

use crate::base::memory::OverBudget;
use crate::geometry::ShapeError;
use std::io;
use std::path::PathBuf;

#[derive(Debug, thiserror::Error)]
pub enum MeshError {
    #[error("{0}")]
    Io(#[from] io::Error),
    #[error("a mesh file's name must end in .obj, .stl, .gltf or .glb")]
    UnknownFormat,
    #[error("it is empty")]
    Empty,
    #[error("it has no faces; points, lines and free-form surfaces are not read")]
    NoFaces,
    #[error("it is no valid OBJ file ({cause}, in line {line})")]
    Obj { cause: String, line: usize },
    #[error("it is no valid STL file ({cause}, in line {line})")]
    TextStl { cause: String, line: usize },
    #[error("it is no valid STL file ({0})")]
    Stl(String),
    #[error("it is no valid glTF file ({0})")]
    Gltf(String),
    #[error("it is a glTF 1 file; export it as glTF 2")]
    OldGltf,
    #[error("it uses {0} compression; export it without compression")]
    Compressed(&'static str),
    #[error("its geometry needs the extension {0}; export it without that")]
    Extension(String),
    #[error("its buffer {} cannot be read: {cause}", .path.display())]
    Buffer { path: PathBuf, cause: io::Error },
    #[error("{0}")]
    Shape(#[from] ShapeError),
    #[error("{0}")]
    Memory(#[from] OverBudget),
}
