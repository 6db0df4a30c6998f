//! All that the world keeps of an elastic solid. What the solver remembers is here too, so that a snapshot replays.

use super::elements::{Elements, Inelastic, StoredStrain};
use super::factor::{Factor, Setup};
use super::law::Law;
use crate::base::math::{Quat, Vec3};
use crate::world::Handle;
use std::collections::BTreeMap;
use std::sync::Arc;

/// The settings of an elastic solid. They have no effect until it has an `elasticity`.
#[derive(Clone, Copy, Debug, Default)]
pub struct Material {
    /// Young's modulus in Pa, and Poisson's ratio.
    pub elasticity: Option<[f64; 2]>,
    /// The side of an element in m, if the script has chosen it.
    pub cell: Option<f64>,
    /// The damping ratio of the slowest vibration.
    pub damping_ratio: f64,
    pub yield_strain: Option<f64>,
}

/// Names a contact from one step to the next: a volume's slot and three vertices, and the slot and a part of the other.
pub type ContactKey = [u32; 6];

/// An implicit step finds the velocities of its middle. This is how far those that a script reads are ahead of the ones
/// that the next step starts from.
#[derive(Clone, Debug, Default)]
pub struct VelocityLead {
    /// The velocities in the middle of the last step, and the accelerations that led to them.
    pub velocities: Vec<Vec3>,
    pub accs: Vec<Vec3>,
    /// What has been added to each velocity, per second of the step.
    pub offsets: Vec<Vec3>,
    /// The length of that step.
    pub step: f64,
}

/// What one implicit step hands to the next.
#[derive(Clone, Debug, Default)]
pub struct StepMemory {
    /// The internal forces at the ends of the last three steps, the latest first.
    pub forces: [Vec<Vec3>; 3],
    pub lead: VelocityLead,
    /// The same for the linear and angular velocity of each rigid volume that it touches or is linked to.
    pub rigid_leads: BTreeMap<Handle, [VelocityLead; 2]>,
    pub contact_forces: BTreeMap<ContactKey, Vec3>,
    /// For each half of the step, the impulses on each cluster that a link holds, per second of the step.
    pub link_forces: [Vec<[Vec3; 2]>; 2],
    /// For how many more seconds an impact calls for short steps.
    pub impact_time: f64,
    /// For how many more seconds it counts as yielding.
    pub yield_time: f64,
}

#[derive(Clone, Debug)]
pub struct Continuum {
    pub elements: Arc<Elements>,
    /// The side of an element in m.
    pub cell: f64,
    /// The nodes on its surface.
    pub outer_nodes: Arc<Vec<u32>>,
    pub plastic_strains: Vec<StoredStrain>,
    /// The last result of `least_eigenvalue`.
    pub slowest: Option<Arc<(Setup, f64)>>,
    /// The factors for the lengths of step that it has lately taken, the latest last.
    pub factors: Vec<Arc<Factor>>,
    pub memory: StepMemory,
}

impl Continuum {
    /// The elastic energy in joules, for nodes at these positions in the volume's own frame.
    pub fn energy(&self, elasticity: [f64; 2], positions: &[Vec3]) -> f64 {
        let positions: Vec<[f64; 3]> = positions.iter().map(|&at| at.into()).collect();
        let mut state = self.elements.state(Quat::identity(), self.plastic_strains.clone(), false);
        let law = Law::new(elasticity, self.elements.hexahedra.is_flat);
        self.elements.add_forces(&law, Inelastic::default(), &mut state, &positions, &mut positions.clone())
    }
}
