//! Collision detection: which rigid volumes touch, where, and when. The entry type is `Collisions`, in `state.rs`.
//!
//! Volumes are named here by their slots in the world's store. Every shape collides as convex pieces (see `geometry`).
//! In a frame, the solver makes these calls:
//!
//! | Call | Job | Files |
//! |---|---|---|
//! | `sync` | Follows what the script changed. | `lifecycle`, `collider` |
//! | `find_pairs` | The broad phase: pairs whose fat AABBs overlap. | `broad_phase`, `aabb_tree` |
//! | `cached_contact_bound` | Skips pairs that are still far apart. | `separation_cache` |
//! | `lend` | Moves any other into the `PairSet` of its island, which takes the next three calls. | `pair_set`, `pair_entry` |
//! | `update_contacts` | Reuses a pair's manifolds, or finds new ones. | `contact_cache`, `persistence` |
//! | | Chooses between the contact solver and CCD. | `contact_mode`, `heap` |
//! | | Conveyors and one-way volumes. | `special_surfaces` |
//! | `predict` | Moves the contacts of turning pairs to the middle of a step. | `contact_prediction` |
//! | `query` | The narrow phase, over the pieces of a pair. | `narrow_phase`, `internal_edges` |
//! | | Distance by closed forms, SAT or GJK. | `distance`, `closed_forms`, `gjk`, `simplex` |
//! | | Contact points by clipping. | `manifold`, `clipping` |
//! | | Two meshes, by their vertices, edges and faces. | `surface_pairs`, `surface_features` |
//! | | Continuous collision detection (CCD) by conservative advancement. | `time_of_impact`, `sweep` |
//! | `take_back`, `roll_back` | Returns the pairs, and undoes the frame of an island that must be solved again. | `rollback` |
//! | `end_frame` | Reports the contacts that began and ended. | `events`, `soft_contacts` |
//!
//! `ray` casts rays, `queries` finds what is near, and `grid` is a spatial hash for soft volumes; none needs `Collisions`. All thresholds are in
//! `tuning`.

mod aabb_tree;
mod broad_phase;
mod clipping;
mod closed_forms;
mod collider;
mod contact_cache;
mod contact_event;
mod contact_mode;
mod contact_prediction;
mod distance;
mod events;
mod gjk;
mod grid;
mod heap;
mod internal_edges;
mod lifecycle;
mod manifold;
mod motion;
mod narrow_phase;
mod pair;
mod pair_entry;
mod pair_query;
mod pair_set;
mod persistence;
mod posed_piece;
mod queries;
mod ray;
#[cfg(test)]
mod ray_tests;
mod rollback;
mod separation_cache;
mod simplex;
mod soft_contacts;
mod special_surfaces;
mod state;
mod surface_features;
mod surface_pairs;
mod sweep;
#[cfg(test)]
mod testing;
mod time_of_impact;
mod tuning;

pub use contact_cache::{StepTiming, UpdatedPair};
pub use contact_event::ContactEvent;
pub use contact_mode::bounce_threshold;
pub use contact_prediction::ContactPrediction;
pub use distance::distance_to_point;
pub use grid::HashGrid;
#[cfg(test)]
pub use manifold::ContactPoint;
pub use manifold::{MAX_POINTS, RawManifold};
pub use motion::{Motion, MotionSource};
pub use pair::{ContactMode, Manifold, Pair, Response};
pub use pair_set::PairSet;
pub use queries::{cast, near, overlaps};
pub use ray::{RayHit, pick, raycast};
pub use rollback::{LentPair, PairLog, ReturnedPairs};
pub use separation_cache::CachedSeparation;
pub use soft_contacts::SoftContact;
pub use special_surfaces::is_on_solid_side;
pub use state::Collisions;
pub use sweep::{Approach, sweep};
