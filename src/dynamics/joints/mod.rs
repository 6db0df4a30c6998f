//! Joints: conditions on the bodies, written as rows and solved directly.

mod ldl;
mod mechanism;
mod order;
mod row;
mod system;

pub use mechanism::Mechanism;
pub use order::connected_groups;
pub use row::Anchor;

use super::body::Body;
use super::springs::SpringLink;
use crate::math::Vec3;
use crate::world::Handle;
use row::{Demand, Group, Row, Rows, Softness};

pub struct Joint {
    pub link: Handle,
    ends: [Anchor; 2],
    length: f64,
    softness: Softness,
    /// On the first end, summed over the frame.
    pub impulse: Vec3,
}

impl From<SpringLink> for Joint {
    fn from(SpringLink { link, ends, spring, .. }: SpringLink) -> Self {
        let softness = Softness::Spring { stiffness: spring.stiffness, damping: spring.damping };
        Self { link, ends, length: spring.length, softness, impulse: Vec3::zeros() }
    }
}

impl Joint {
    fn bodies(&self) -> impl Iterator<Item = usize> {
        self.ends.iter().map(|end| end.body)
    }

    fn write_rows(&self, bodies: &[Body], rows: &mut Rows) {
        let [a, b] = self.ends.map(|end| end.locate(bodies));
        let apart = a.position - b.position;
        let mut along = |direction: Vec3| {
            let demand = Demand::Position { value: apart.dot(&direction), low: self.length, high: self.length };
            rows.push(
                Row { demand, softness: self.softness, group: Group::Force, cap: f64::INFINITY },
                [a.along(direction), b.along(-direction)],
            );
        };
        if self.length == 0.0 {
            [Vec3::x(), Vec3::y(), Vec3::z()].into_iter().for_each(along);
        } else {
            along(apart.try_normalize(0.0).unwrap_or(Vec3::y()));
        }
    }
}
