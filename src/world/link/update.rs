//! Changes to links outside the solver. Each frame calls `World::reset_links` and `World::break_links`, and scripts
//! call `World::move_joint`.

use super::{Link, LinkKind};
use crate::base::math::Vec3;
use crate::world::{Handle, World};

impl World {
    /// Moves both anchors of a joint to the point `at` in the world, and keeps the joint's angles as they are.
    pub fn move_joint(&mut self, handle: Handle, at: Vec3) {
        let link = &self.links[handle];
        let (before, frames) = (link.rotations(self), link.anchors.map(|anchor| anchor.body_pose(self)));
        let anchors = self.links[handle].anchors.iter_mut().zip(frames);
        anchors.for_each(|(anchor, frame)| (anchor.point, anchor.vertex) = (frame.to_local(at), None));
        let after = self.links[handle].rotations(self);
        if let (LinkKind::Joint(joint), true) = (&mut self.links[handle].kind, before != after) {
            let [a, b] = [0, 1].map(|side| after[side].inverse() * before[side]);
            (joint.reference_rotation, joint.axis, joint.suspension) =
                (b * joint.reference_rotation * a.inverse(), b * joint.axis, b * joint.suspension);
        }
    }

    /// Clears the values that were valid for the last frame only: each rod's length rate, and the force of each
    /// disabled link.
    pub fn reset_links(&mut self) {
        for (_, link) in self.links.iter_mut() {
            (link.length_rate, link.force) = (0.0, if link.is_enabled(&self.settings) { link.force } else { 0.0 });
        }
    }

    /// Deactivates the breakable links whose error is too large, and the breakable ones among `overloaded`, which
    /// needed more than their maximum force. Returns them in sorted order.
    pub fn break_links(&mut self, overloaded: &[Handle]) -> Vec<Handle> {
        let is_strained = |link: &Link| {
            link.settings.breaks_under_error
                && link.is_enabled(&self.settings)
                && link.error(self) > link.settings.max_error
        };
        let strained = self.links.iter().filter(|(_, link)| is_strained(link)).map(|(handle, _)| handle);
        let mut broken: Vec<_> = overloaded
            .iter()
            .copied()
            .filter(|&link| self.links[link].settings.breaks_under_force)
            .chain(strained)
            .collect();
        broken.sort();
        broken.dedup();
        for &link in &broken {
            self.links[link].settings.is_active = false;
            self.mark_changed(link);
        }
        broken
    }
}
