//! Liquids and sand in an island. The method is in the module `pic`; this folder ties it to the other volumes.
//!
//! Their steps are longer than those of the rigid bodies. The pressure is found first, and pushes the bodies evenly
//! through all their steps. The particles move last, against the poses that the bodies have really reached. Cloth and
//! other soft volumes take part as walls that move.

mod coupling;
mod island;
mod mobility;
mod obstacles;

pub use island::{MediumIsland, MediumOutcome, is_moving_medium};
