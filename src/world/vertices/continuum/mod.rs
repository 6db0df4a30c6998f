//! Elastic solids: the [`Material`] that a script sets, and the [`Continuum`] of finite elements that it makes of a
//! volume. `Volume::set_material` in `meshing.rs` is the entry, and `dynamics/soft/fem/` steps the result.

mod elements;
mod factor;
mod lanes;
mod law;
mod state;

pub use elements::{ElementState, Elements, Inelastic};
pub use factor::{Factor, Setup, least_eigenvalue};
pub use law::Law;
pub use state::{ContactKey, Continuum, Material, StepMemory, VelocityLead};
