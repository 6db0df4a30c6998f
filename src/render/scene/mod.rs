//! What there is to see, without a camera: a list of draw items, and the lights.
//!
//! [`Scene::new`] describes the whole world for a renderer, and [`Scene::of_volumes`] describes chosen volumes for a
//! mesh file. These alone decide which geometry and which material an object gets. A scene owns its data, and shares
//! the meshes of rigid shapes with the world, so it is cheap to build in every frame.
//!
//! What depends on the view is left to the reader of the scene: widths in pixels, the thickness of a link, and the
//! direction of the fill light.

mod build;
mod item;
mod lights;
mod link;
mod motion;
#[cfg(test)]
mod tests;
pub mod texture;
pub mod water;

pub use build::{Scene, world_radius};
pub use item::{DrawItem, ItemGeometry, ItemId, Material, Shading};
pub use lights::Lights;
pub use link::{LinkGeometry, helix};
pub use motion::ItemMotion;
