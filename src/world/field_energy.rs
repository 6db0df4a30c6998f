//! `World::field_energy`: the potential energy of the dynamic volumes in a field.

use super::{Field, Handle, Volume, World};
use crate::nbody::PointSource;

fn add_masses(volume: &Volume, points: &mut Vec<PointSource>) {
    match volume.point_masses() {
        Some(masses) => points.extend(masses.map(|(strength, position, _)| PointSource { position, strength })),
        None => points.push(PointSource { position: volume.position, strength: volume.mass() }),
    }
}

fn add_charges(volume: &Volume, points: &mut Vec<PointSource>) {
    match volume.point_masses() {
        Some(_) if !volume.is_charged() => {}
        Some(masses) => points.extend(
            masses
                .enumerate()
                .map(|(index, (_, position, _))| PointSource { position, strength: volume.vertex_charge(index) }),
        ),
        None => points.extend(
            volume
                .rigid_charges()
                .map(|(local, strength)| PointSource { position: volume.pose().apply(local), strength }),
        ),
    }
}

impl World {
    fn points_of(
        &self,
        is_wanted: impl Fn(Handle, &Volume) -> bool,
        add: fn(&Volume, &mut Vec<PointSource>),
    ) -> Vec<PointSource> {
        let mut points = Vec::new();
        let wanted = self.volumes.iter().filter(|&(handle, volume)| is_wanted(handle, volume));
        wanted.for_each(|(_, volume)| add(volume, &mut points));
        points
    }

    /// In joules. Vortices, winds, magnetic fields and closures have no potential, and count for nothing.
    pub fn field_energy(&self, field: &Field) -> f64 {
        let is_target = |handle: Handle, volume: &Volume| volume.is_free() && field.acts_on(handle);
        let (masses, charges) = (self.points_of(is_target, add_masses), self.points_of(is_target, add_charges));
        let mut energy = 0.0;
        energy -= masses.iter().map(|point| field.force.dot(&point.position)).sum::<f64>();
        energy -= charges.iter().map(|point| point.strength * field.electric.dot(&point.position)).sum::<f64>();
        if let Some(center) = field.center.filter(|center| field.axis.is_none() && center.exists(self)) {
            let pulled = |handle, volume: &Volume| is_target(handle, volume) && center.volume != Some(handle);
            let (middle, power) = (center.position(self), 1.0 - field.falloff());
            for PointSource { position, strength: mass } in self.points_of(pulled, add_masses) {
                let distance = libm::hypot((position - middle).norm(), field.softening);
                let potential = if power == 0.0 { libm::log(distance) } else { libm::pow(distance, power) / power };
                energy += mass * field.strength * potential;
            }
        }
        if let Some(law) = field.gravitation() {
            let count = masses.len();
            energy += law.energy(masses, count);
        }
        if let Some(law) = field.electrostatics() {
            let (count, fixed) = (charges.len(), self.points_of(|_, volume| !volume.is_free(), add_charges));
            energy += law.energy([charges, fixed].concat(), count);
        }
        energy
    }
}
