//! How many inner steps an island takes, and how stiff its rods can be for them.

use super::super::elastic::Elastic;
use super::super::swarm::{Member, Swarm};
use super::Island;

/// In a frame: the explicit steps that are always allowed, the most that a small island may take for the same work, and
/// the steps that an island takes which would need more.
const EXPLICIT_STEPS: [f64; 2] = [256.0, 4096.0];
const EXPLICIT_WORK: f64 = 4e6;
const IMPLICIT_STEPS: f64 = 32.0;
/// The strains by which a rod is meant to give under three times the weight that hangs on it, and may give at most.
const ROD_STRAINS: [f64; 2] = [1e-4, 1e-3];

impl Island<'_> {
    pub(super) fn most_steps(swarm: &Swarm) -> f64 {
        let work: usize =
            swarm.members.iter().map(|member| member.vertices.lattice.edges.len() + member.range.len()).sum();
        (EXPLICIT_WORK / work as f64).clamp(EXPLICIT_STEPS[0], EXPLICIT_STEPS[1])
    }

    /// The steps per second that it needs, and whether they must be implicit.
    ///
    /// Velocity Verlet is stable while ω²·h² + 2·γ·h < 4, for the highest frequency ω and the fastest decay γ.
    pub(super) fn pace(&self, dt: f64) -> (f64, bool) {
        let needed = |(elastic, member): (&Elastic, &Member)| {
            let [frequency, decay] = elastic.rates(member, &self.swarm);
            // The bound is close for a strand, and links add to it.
            let margin = if member.vertices.lattice.is_strand() || self.ties.has_joints() { 0.8 } else { 0.95 };
            let stable = (0.5 * decay + libm::hypot(0.5 * decay, frequency)) / (2.0 * margin);
            stable.max((2.0 * frequency).min(16.0 / dt))
        };
        let springs = self
            .elastics
            .iter()
            .zip(&self.swarm.members)
            .filter(|(_, member)| member.is_dynamic)
            .map(needed)
            .fold(0.0, f64::max);
        let contacts = if self.facets.rules.iter().flatten().any(Option::is_some) { 8.0 / dt } else { 0.0 };
        let is_implicit = springs * dt > Self::most_steps(&self.swarm) && !self.supports.0[0].is_empty();
        let springs = if is_implicit { self.implicit_pace(dt) } else { springs.min(EXPLICIT_STEPS[1] / dt) };
        let others = self.waders.iter().map(|wader| wader.pace).fold(self.ties.pace(&self.bodies), f64::max);
        (springs.max(contacts).max(others.min(EXPLICIT_STEPS[0] / dt)), is_implicit)
    }

    /// In an implicit step of length h, a linked vertex holds a new load only like a spring of its own mass / h².
    /// So a heavy load needs shorter steps, of which each costs several explicit ones.
    fn implicit_pace(&self, dt: f64) -> f64 {
        let lightest = self.swarm.masses.iter().copied().fold(f64::INFINITY, f64::min);
        let give =
            ROD_STRAINS[1] * self.swarm.members.iter().map(|member| member.volume.shape.reach).fold(0.0, f64::max);
        let for_load = if self.ties.has_joints() { (self.load / (lightest * give)).sqrt() } else { 0.0 };
        for_load.min(0.25 * Self::most_steps(&self.swarm) / dt).max(IMPLICIT_STEPS / dt)
    }
}

/// The spring that stands for the rods of a rope: stiff enough for the `load`, and if possible no stiffer than `most`
/// explicit steps a second allow. Its damping keeps it from ringing.
pub(super) fn rod(member: &Member, swarm: &Swarm, load: f64, most: f64) -> [f64; 2] {
    if !member.vertices.lattice.is_strand() {
        return [0.0; 2];
    }
    let mass = swarm.masses[member.range.clone()].iter().copied().fold(f64::INFINITY, f64::min);
    let [wanted, least] = ROD_STRAINS.map(|strain| load / (strain * member.vertices.lattice.spacing));
    let stiffness = wanted.min(0.3 * mass * most * most).max(least);
    [stiffness, 0.2 * (stiffness * mass).sqrt()]
}
