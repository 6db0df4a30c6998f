//! `World::energy` and `World::momentum`: totals over the whole world. Static and kinematic volumes are left out.

use super::{LinkKind, Volume, World};
use crate::base::math::{Vec3, to_rotation_vector};

impl World {
    fn dynamic_volumes(&self) -> impl Iterator<Item = &Volume> {
        self.volumes.iter().map(|(_, volume)| volume).filter(|volume| volume.is_dynamic())
    }

    /// The sum of kinetic, gravitational and elastic energy, in joules. Gravitational energy is zero at the origin.
    pub fn energy(&self) -> f64 {
        let gravity = self.settings.gravity;
        let of_volumes = self.dynamic_volumes().map(|v| {
            let moment =
                v.point_masses().map_or(v.position * v.mass(), |masses| masses.map(|(mass, at, _)| at * mass).sum());
            v.kinetic_energy() - gravity.dot(&moment) + v.soft_vertices().map_or(0.0, |it| it.stored_energy())
        });
        let of_springs = self.links.iter().filter_map(|(_, link)| match link.kind {
            LinkKind::Spring(spring) => Some(0.5 * spring.stiffness * link.error(self).powi(2)),
            _ => None,
        });
        let of_torsion_springs = self.components.torsion_springs.iter().filter_map(|(handle, spring)| {
            let volume = &self.volumes[handle];
            let twist = to_rotation_vector(volume.rotation * spring.rest_rotation.inverse());
            volume.is_dynamic().then(|| 0.5 * spring.stiffness * twist.norm_squared())
        });
        of_volumes.chain(of_springs).chain(of_torsion_springs).fold(0.0, |sum, energy| sum + energy)
    }

    pub fn momentum(&self) -> Vec3 {
        self.dynamic_volumes().map(Volume::momentum).sum()
    }
}
