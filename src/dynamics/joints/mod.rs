//! Joints: constraints on the bodies, written as rows and solved directly.
//!
//! Each link becomes a [`JointConstraint`], which writes one [`Row`] for each scalar condition. [`connected_groups`]
//! sorts the joints into groups that share bodies, and a [`Mechanism`] steps each group by RATTLE. It finds its
//! impulses with a [`RowSystem`], which impacts use too. Springs that are soft enough need no rows, and act as a
//! [`SpringLink`].

mod frames;
mod frequencies;
mod groups;
mod joint;
mod mechanical;
mod mechanism;
mod report;
mod row;
mod softness;
mod springs;
mod step_rate;
mod symbolic;
mod system;
#[cfg(test)]
mod tests;

pub use groups::connected_groups;
pub use joint::JointConstraint;
pub use mechanism::Mechanism;
pub use report::LinkReport;
pub use row::{BodyAnchor, CapGroup, JacobianTerm, Row, RowTarget, Rows, Softness};
pub use springs::{SpringLink, has_only_explicit_springs, split_stiff};
pub use system::{RowBounds, RowSystem};
