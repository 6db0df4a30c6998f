//! Liquids and sand, by the affine particle-in-cell method (APIC) on a sparse staggered grid.
//!
//! Particles carry the matter. In each step they lend their momentum to a grid, which exists only around them. The
//! forces are found there, and the particles then take the new velocities back (Jiang, Schroeder, Selle, Teran and
//! Stomakhin 2015, "The affine particle-in-cell method"). [`Step::begin`] finds the velocities and the impulses on the
//! solids. Once the caller has moved the solids, [`Step::finish`] moves the particles.
//!
//! On the grid, lengths are in cells, velocities in m/s, and masses in those of a cell full of the first material. A
//! pressure or a stress is the impulse that it gives one face of a cell in the step.
//!
//! | Where | What |
//! |---|---|
//! | `tiles.rs`, `grid.rs` | sort the particles by cell, and make the nodes around them |
//! | `transfer.rs`, `advection.rs` | carry momentum to the grid and back |
//! | `walls.rs`, `faces.rs` | find how much of each node and face the solids and the air take up |
//! | `pressure.rs`, `multigrid.rs` | keep the volume, together with the solids that can move |
//! | `stress.rs`, `traction.rs` | viscosity and friction, within the matter and along the solids |
//! | `seepage.rs` | lifts a body that stands on the bottom |
//! | `collide.rs` | keeps each particle on its side of every solid |

mod advection;
mod bodies;
mod collide;
mod faces;
mod flow;
mod grid;
mod history;
mod multigrid;
mod pressure;
mod scene;
mod seepage;
mod step;
mod stress;
mod tiles;
mod traction;
mod transfer;
mod tuning;
mod walls;

pub use history::History;
pub use scene::{Contact, Material, Matrix6, Outline, Particle, PieceId, Setup, Solid, Solids, Vector6, wrench};
pub use step::Step;
pub use tuning::GRAINS_PER_CELL;
