//! [`connected_groups`] sorts joints into the groups that share dynamic bodies.

use super::joint::JointConstraint;
use crate::dynamics::rigid::Body;
use crate::dynamics::union_find::UnionFind;

/// Each joint must be on a dynamic body. The joints keep their order within a group.
pub fn connected_groups(joints: Vec<JointConstraint>, bodies: &[Body]) -> Vec<Vec<JointConstraint>> {
    let mut sets = UnionFind::new(if joints.is_empty() { 0 } else { bodies.len() });
    let mut join = |joint: &JointConstraint| {
        let dynamic = joint.bodies().filter(|&body| bodies[body].is_dynamic());
        dynamic.reduce(|first, next| (sets.union([first, next]), first).1).unwrap_or(0)
    };
    let mut roots: Vec<usize> = joints.iter().map(&mut join).collect();
    roots.iter_mut().for_each(|root| *root = sets.find(*root));
    if roots.iter().all(|&root| root == roots[0]) {
        return if joints.is_empty() { Vec::new() } else { vec![joints] };
    }
    let (mut groups, mut group_of) = (Vec::<Vec<_>>::new(), vec![None; bodies.len()]);
    for (joint, root) in joints.into_iter().zip(roots) {
        let group = *group_of[root].get_or_insert_with(|| (groups.push(Vec::new()), groups.len() - 1).1);
        groups[group].push(joint);
    }
    groups
}
