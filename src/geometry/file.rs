//! Reads the triangles of OBJ, STL and glTF files. Texture coordinates are kept; materials and animations are passed over.

use super::{BadShape, Mesh, Uv};
use crate::math::Vec3;
use crate::memory::{Budget, OverBudget};
use gltf::accessor::{DataType, Dimensions};
use nalgebra::{Matrix4, Point3};
use std::io::Cursor;
use std::path::Path;

#[derive(Debug, thiserror::Error)]
pub enum MeshError {
    #[error("{0}")]
    Io(#[from] std::io::Error),
    #[error("a mesh file's name must end in .obj, .stl, .gltf or .glb")]
    UnknownFormat,
    #[error("it is no valid OBJ file ({cause}, in line {line})")]
    Obj { cause: tobj::LoadError, line: usize },
    #[error("it is no valid glTF file ({0})")]
    Gltf(#[from] gltf::Error),
    #[error("it is damaged: {0}")]
    Damaged(&'static str),
    #[error("{0}")]
    Shape(#[from] BadShape),
    #[error("{0}")]
    Memory(#[from] OverBudget),
}

#[derive(Default)]
struct Soup {
    points: Vec<Vec3>,
    uvs: Vec<Uv>,
    faces: Vec<Vec<usize>>,
}

pub fn load_mesh(path: &Path, memory: Budget) -> Result<Mesh, MeshError> {
    /// For each byte of the file, roughly.
    const BYTES_NEEDED: usize = 8;
    let length = path.metadata()?.len();
    memory.admit(length as usize, BYTES_NEEDED)?;
    if length == 0 {
        return Err(MeshError::Damaged("it is empty"));
    }
    let soup = match path.extension().map(|extension| extension.to_string_lossy().to_lowercase()).as_deref() {
        Some("obj") => read_obj(path)?,
        Some("stl") => read_stl(path)?,
        // The glTF reader panics on some indices that point nowhere.
        Some("gltf" | "glb") => std::panic::catch_unwind(|| read_gltf(path))
            .map_err(|_| MeshError::Damaged("it refers to data that it does not have"))??,
        _ => return Err(MeshError::UnknownFormat),
    };
    Ok(Mesh::textured(&soup.points, &soup.uvs, soup.faces)?)
}

/// A point or a face whose line ends in a backslash goes on in the next. Empty lines take the place of those, so that all keep their numbers.
fn joined_lines(text: String) -> String {
    if !text.contains("\\\n") {
        return text;
    }
    let (mut joined, mut owed) = (String::new(), 0);
    for line in text.lines() {
        match line.strip_suffix('\\').filter(|_| owed > 0 || (line.starts_with(['v', 'f']) && !line.contains('#'))) {
            Some(start) => (joined, owed) = (joined + start + " ", owed + 1),
            None => joined = joined + line + "\n".repeat(1 + std::mem::take(&mut owed)).as_str(),
        }
    }
    joined
}

/// The reader finds a bad index only once it has passed the whole object.
fn line_out_of_bounds(text: &str, cause: tobj::LoadError) -> Option<usize> {
    let (field, keyword) = match cause {
        tobj::LoadError::FaceVertexOutOfBounds => (0, "v"),
        tobj::LoadError::FaceTexCoordOutOfBounds => (1, "vt"),
        tobj::LoadError::FaceNormalOutOfBounds => (2, "vn"),
        _ => return None,
    };
    let count = text.lines().filter(|line| line.split_whitespace().next() == Some(keyword)).count() as u64;
    let is_bad = |corner: &str| {
        let index = corner.split('/').nth(field).and_then(|index| index.parse::<i64>().ok());
        index.is_some_and(|index| !(1..=count).contains(&index.unsigned_abs()))
    };
    let has_bad = |mut words: std::str::SplitWhitespace| words.next() == Some("f") && words.any(is_bad);
    text.lines().map(str::split_whitespace).position(has_bad).map(|index| index + 1)
}

fn read_obj(path: &Path) -> Result<Soup, MeshError> {
    let text = joined_lines(crate::text::decode_lossy(&std::fs::read(path)?));
    let options = tobj::LoadOptions { ignore_points: true, ignore_lines: true, ..Default::default() };
    let mut unread = text.as_bytes();
    let (models, _) = tobj::load_obj_buf(&mut unread, &options, |_| Ok(Default::default())).map_err(|cause| {
        let stopped_at = || text.as_bytes()[..text.len() - unread.len()].split_inclusive(|&byte| byte == b'\n').count();
        MeshError::Obj { cause, line: line_out_of_bounds(&text, cause).unwrap_or_else(stopped_at) }
    })?;
    if models.iter().flat_map(|model| &model.mesh.positions).any(|x| !x.is_finite()) {
        let is_bad = |line: &str| line.split_whitespace().any(|word| word.parse().is_ok_and(|x: f64| !x.is_finite()));
        let line = 1 + text.lines().position(|line| line.trim_start().starts_with('v') && is_bad(line)).unwrap_or(0);
        return Err(MeshError::Obj { cause: tobj::LoadError::PositionParseError, line });
    }
    let mut soup = Soup::default();
    for tobj::Model { mesh, .. } in models {
        let first = soup.points.len();
        // Each corner becomes a point of its own, since it has texture coordinates of its own.
        let (points, uvs) = (mesh.positions.as_chunks::<3>().0, mesh.texcoords.as_chunks::<2>().0);
        for &index in &mesh.indices {
            soup.points
                .push((*points.get(index as usize).ok_or(MeshError::Damaged("a face has a missing point"))?).into());
        }
        soup.uvs.extend(
            mesh.texcoord_indices.iter().filter_map(|&index| uvs.get(index as usize)).map(|&[u, v]| [u, 1.0 - v]),
        );
        // No list of arities means that all faces are triangles.
        let arities = if mesh.face_arities.is_empty() { vec![3; mesh.indices.len() / 3] } else { mesh.face_arities };
        let mut indices = first..soup.points.len();
        soup.faces.extend(arities.iter().map(|&arity| indices.by_ref().take(arity as usize).collect()));
    }
    Ok(soup)
}

/// The reader goes by the word "solid", with which many binary files start too, and reads only one solid of a text.
fn plain_stl(mut bytes: Vec<u8>) -> Vec<u8> {
    const HEADER: usize = 80;
    const FACET: u64 = 50;
    let count = bytes.get(HEADER..).and_then(|rest| rest.first_chunk()).map(|count| u32::from_le_bytes(*count));
    let is_binary = count
        .is_some_and(|count| HEADER as u64 + 4 + FACET * u64::from(count) <= bytes.len() as u64 && bytes.contains(&0));
    if is_binary {
        bytes[..HEADER].fill(0);
        return bytes;
    }
    let text = crate::text::decode_lossy(&bytes).to_lowercase();
    let is_bracket = |line: &str| line.starts_with("solid") || line.starts_with("endsolid");
    let lines = text.lines().map(str::trim).filter(|line| !line.is_empty() && !is_bracket(line));
    ["solid all"].into_iter().chain(lines).chain(["endsolid all"]).collect::<Vec<_>>().join("\n").into_bytes()
}

fn read_stl(path: &Path) -> Result<Soup, MeshError> {
    let mesh = stl_io::read_stl(&mut Cursor::new(plain_stl(std::fs::read(path)?)))
        .map_err(|_| MeshError::Damaged("it is cut short, or no STL file"))?;
    let points = mesh.vertices.iter().map(|vertex| Vec3::from_fn(|axis, _| vertex[axis].into())).collect();
    Ok(Soup { points, uvs: Vec::new(), faces: mesh.faces.iter().map(|face| face.vertices.into()).collect() })
}

fn read_gltf(path: &Path) -> Result<Soup, MeshError> {
    let gltf::Gltf { document, blob } = gltf::Gltf::open(path)?;
    let buffers = gltf::import_buffers(&document, path.parent(), blob)?;
    let scene = document.default_scene().or_else(|| document.scenes().next());
    let mut pending: Vec<_> =
        scene.iter().flat_map(|scene| scene.nodes()).map(|node| (node, Matrix4::identity())).collect();
    let (mut soup, mut is_seen) = (Soup::default(), vec![false; document.nodes().len()]);
    while let Some((node, parent)) = pending.pop() {
        if std::mem::replace(&mut is_seen[node.index()], true) {
            continue;
        }
        let transform = parent * Matrix4::from(node.transform().matrix()).cast::<f64>();
        pending.extend(node.children().map(|child| (child, transform)));
        for primitive in node.mesh().iter().flat_map(|mesh| mesh.primitives()) {
            let is_odd =
                |points: gltf::Accessor| points.dimensions() != Dimensions::Vec3 || points.data_type() != DataType::F32;
            if primitive.get(&gltf::Semantic::Positions).is_some_and(is_odd) {
                return Err(MeshError::Damaged("its positions are not three floats each"));
            }
            let (reader, first) =
                (primitive.reader(|buffer| buffers.get(buffer.index()).map(|data| &data.0[..])), soup.points.len());
            soup.points.extend(
                reader
                    .read_positions()
                    .into_iter()
                    .flatten()
                    .map(|point| transform.transform_point(&Point3::from(point).cast()).coords),
            );
            let is_float =
                |uvs: gltf::Accessor| uvs.dimensions() == Dimensions::Vec2 && uvs.data_type() == DataType::F32;
            let uvs =
                primitive.get(&gltf::Semantic::TexCoords(0)).is_some_and(is_float).then(|| reader.read_tex_coords(0));
            soup.uvs.extend(uvs.flatten().into_iter().flat_map(|uvs| uvs.into_f32()).map(|uv| uv.map(f64::from)));
            let order: Vec<usize> = match reader.read_indices() {
                Some(indices) => indices.into_u32().map(|index| first + index as usize).collect(),
                None => (first..soup.points.len()).collect(),
            };
            let triangles: Vec<[usize; 3]> = match primitive.mode() {
                gltf::mesh::Mode::Triangles => order.as_chunks().0.to_vec(),
                gltf::mesh::Mode::TriangleStrip => (2..order.len())
                    .map(|last| [order[last - 2 + last % 2], order[last - 1 - last % 2], order[last]])
                    .collect(),
                gltf::mesh::Mode::TriangleFan => {
                    (2..order.len()).map(|last| [order[0], order[last - 1], order[last]]).collect()
                }
                _ => Vec::new(),
            };
            let is_mirrored = transform.determinant() < 0.0;
            soup.faces
                .extend(triangles.into_iter().map(|[a, b, c]| if is_mirrored { vec![a, c, b] } else { vec![a, b, c] }));
        }
    }
    Ok(soup)
}
