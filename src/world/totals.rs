//! Sums over the whole world. Scenery counts for nothing.

use super::{LinkKind, Volume, World};
use crate::math::{Vec3, turn_of};

impl World {
    fn dynamic_volumes(&self) -> impl Iterator<Item = &Volume> {
        self.volumes.iter().map(|(_, volume)| volume).filter(|volume| volume.is_dynamic())
    }

    /// Kinetic energy, energy of height above the origin, and energy in springs, in joules.
    pub fn energy(&self) -> f64 {
        let gravity = self.settings.gravity;
        let of_volumes = self.dynamic_volumes().map(|v| {
            let moment =
                v.soft_masses().map_or(v.position * v.mass(), |masses| masses.map(|(mass, at, _)| at * mass).sum());
            v.kinetic_energy() - gravity.dot(&moment)
                + v.vertices.as_ref().filter(|_| v.is_soft()).map_or(0.0, |it| it.stored_energy())
        });
        let of_springs = self.links.iter().filter_map(|(_, link)| match link.kind {
            LinkKind::Spring(spring) => Some(0.5 * spring.stiffness * link.error(self).powi(2)),
            _ => None,
        });
        let twisted = |volume: &Volume| {
            volume.torsion.map(|torsion| {
                0.5 * torsion.stiffness * turn_of(volume.rotation * torsion.rest.inverse()).norm_squared()
            })
        };
        let of_links = of_springs.chain(self.dynamic_volumes().filter_map(twisted));
        of_volumes.chain(of_links).fold(0.0, |sum, energy| sum + energy)
    }

    pub fn momentum(&self) -> Vec3 {
        self.dynamic_volumes().map(Volume::momentum).sum()
    }
}
