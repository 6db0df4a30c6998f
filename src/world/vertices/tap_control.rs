//! Runs the emitters that are taps. Each frame calls `World::run_tap`, and then `Volume::add_to_medium`.

use super::MAX_PARTICLES;
use super::tap::{Nozzle, Tap, particles_across};
use crate::base::math::Vec3;
use crate::world::{Handle, Medium, Volume, World};

impl Volume {
    pub fn tap(&self) -> Option<&Tap> {
        self.emitter()?.tap.as_ref()
    }

    /// Makes an emitter a tap of this bore.
    pub fn make_tap(&mut self, into: Handle, radius: f64) {
        let vertices = self.vertices_mut();
        vertices.radius = radius;
        vertices.emitter.iter_mut().for_each(|emitter| emitter.tap = Some(Tap::new(into)));
    }
}

impl World {
    fn medium_of_tap(&self, tap: &Volume) -> Option<&Medium> {
        self.volumes.get(tap.tap()?.into)?.medium()
    }

    /// The number of particles that a tap adds each second while it is open.
    pub fn tap_rate(&self, tap: &Volume) -> f64 {
        let rate = |medium: &Medium| particles_across(medium, tap.vertex_radius()) * tap.velocity.norm() / medium.grain;
        self.medium_of_tap(tap).map_or(0.0, rate)
    }

    /// A rate of 0 closes the tap. Any other opens it, and changes its bore to give that rate.
    pub fn set_tap_rate(&mut self, handle: Handle, rate: f64) {
        let Some(volume) = self.volumes.get(handle) else { return };
        let (ratio, is_flat) = (rate / self.tap_rate(volume), self.medium_of_tap(volume).is_some_and(|it| it.is_flat));
        let vertices = self.volumes[handle].vertices_mut();
        if ratio.is_normal() {
            vertices.radius = (vertices.radius * if is_flat { ratio } else { ratio.sqrt() }).clamp(1e-12, 1e15);
        }
        vertices.emitter.iter_mut().flat_map(|emitter| &mut emitter.tap).for_each(|tap| tap.is_open = rate > 0.0);
    }

    /// Advances a tap by one frame. Returns the position and velocity at birth, and the age, of each particle that has
    /// left it in that time. A tap whose liquid was removed is dry.
    pub fn run_tap(&mut self, handle: Handle) -> Vec<([Vec3; 2], f64)> {
        let (volume, dt) = (&self.volumes[handle], self.settings.dt());
        let (Some(mut tap), Some(medium)) = (volume.tap().cloned(), self.medium_of_tap(volume)) else {
            return Vec::new();
        };
        let (position, last) = (volume.position, volume.emitter().and_then(|emitter| emitter.last_position));
        let motion = (position - last.unwrap_or(position)) / dt;
        let nozzle = Nozzle { position, motion, velocity: volume.velocity, radius: volume.vertex_radius() };
        let born = tap.flow(&nozzle, medium, dt, MAX_PARTICLES - self.volumes[tap.into].vertex_count());
        if let Some(emitter) = &mut self.volumes[handle].vertices_mut().emitter {
            (emitter.tap, emitter.last_position) = (Some(tap), Some(position));
        }
        born
    }
}
