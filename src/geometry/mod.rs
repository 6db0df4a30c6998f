//! Shapes: their mass properties, the convex pieces that they collide as, their triangles and lattices, and mesh files.
//!
//! The entry type is `Shape`. `Shape::new` makes one from a `ShapeKind`, and `PlacedShape` from points in the world.
//!
//! # Adding a shape
//!
//! Add a variant to `ShapeKind` in `shape.rs`. The compiler then asks for these:
//!
//! | Where | What |
//! |---|---|
//! | `shape.rs` | Its name, in `Shape::name`. |
//! | `measure.rs` | Its bounding radius and thickness, and its volume and inertia. |
//! | `decompose.rs` | The convex pieces that it collides as. Distance, manifolds, CCD and rays follow from those. |
//! | `tessellate.rs` | Its triangles, for drawing, export, buoyancy and drag. |
//! | `lattice/shapes.rs` | Its vertices and edges, for when it is made soft. |
//!
//! Scripts get it from a constructor in `script/words/volumes.rs`. The following have a default, so check whether that
//! suits the shape: `Shape::is_flat` and `Shape::rolling_properties` in `shape.rs`, `ShapeKind::curvature` in
//! `measure.rs`, and the silhouette in flat drawings (`render/figure/shapes.rs`).
//!
//! If no existing `Core` fits, add one in `convex.rs`. Collision needs only its `support` and its `feature`.

mod aabb;
mod box_tree;
mod common;
mod convex;
mod decompose;
mod extrusion;
mod facets;
mod file;
mod fracture;
mod immersion;
mod interior;
mod isosurface;
mod lattice;
mod mass;
mod measure;
mod mesh;
mod packing;
mod pieces;
mod placed;
mod polyline;
mod polytope;
mod shape;
mod surface;
mod tessellate;
mod tessellation;
#[cfg(test)]
pub mod testing;

pub use aabb::Aabb;
pub use common::{FLAT_DEPTH, ShapeError, Uv, from_parry, to_parry};
pub use convex::{ConvexPiece, Core, Polygon, Rim};
pub use extrusion::{Extrusion, Plotter, Region, Vec2};
pub use file::{
    AlphaMode, ColorSpace, MaterialSpec, MeshError, MeshMaterials, TextureSource, load_mesh, read_named_file,
};
pub use fracture::{Fragment, fracture};
pub use immersion::{Immersion, Waterline};
pub use interior::Interior;
pub use isosurface::{Isosurface, ParticleCloud, Wall};
pub use lattice::{Hexahedra, Lattice, MAX_ELEMENTS, MeanGradients, Mesher, corner_sign, enclosed_volume};
pub use mesh::Mesh;
pub use packing::{Packing, volume_per_point};
pub use pieces::{ConvexPieces, Decomposition};
pub use placed::PlacedShape;
pub use shape::{Curvature, Part, Shape, ShapeKind};
pub use surface::{Face, NormalCone, Surface};
pub use tessellation::{Corner, Tessellation, globe_uv};
