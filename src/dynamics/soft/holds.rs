//! Finds the vertices that the ends of links hold, and the beads that stand for them.

use super::super::body::Body;
use super::super::joints::{Anchor, Joint};
use super::beads::Bead;
use super::swarm::{Member, Swarm};
use crate::math::Vec3;
use crate::world::{End, Handle, Patch, World};
use std::collections::BTreeMap;
use std::ops::Range;

/// What an end is on, of a member.
#[derive(Clone)]
pub enum Hold<'a> {
    /// With the end's offset from it.
    Vertex(usize, Vec3),
    /// Of the member with this number.
    Centre(usize),
    Patch(usize, &'a Patch),
}

impl<'a> Hold<'a> {
    pub fn of(end: End, turns: bool, swarm: &Swarm, world: &'a World) -> Option<Self> {
        let number = swarm.members.iter().position(|member| Some(member.handle) == end.volume)?;
        let Member { range, volume, .. } = &swarm.members[number];
        Some(match (end.patch(world, turns), end.vertex) {
            (Some(patch), _) if let [(vertex, place)] = patch.vertices[..] => {
                let offset = Some(patch.point - place).filter(|offset| offset.norm() > 1e-6 * volume.lattice().spacing);
                Self::Vertex(range.start + vertex, volume.rotation * offset.unwrap_or_default())
            }
            (Some(patch), _) => Self::Patch(number, patch),
            (None, Some(vertex)) => Self::Vertex(range.start + vertex as usize, Vec3::zeros()),
            (None, None) if range.len() == 1 => Self::Vertex(range.start, Vec3::zeros()),
            (None, None) => Self::Centre(number),
        })
    }
}

/// Makes each bead once.
#[derive(Default)]
pub struct Stringer<'a> {
    pub beads: Vec<Bead>,
    /// The bodies, by the vertex and by the member.
    of_vertices: BTreeMap<usize, usize>,
    of_centres: BTreeMap<usize, usize>,
    of_patches: Vec<(&'a Patch, Anchor)>,
}

impl<'a> Stringer<'a> {
    pub fn anchor(&mut self, hold: Hold<'a>, swarm: &Swarm, bodies: &mut Vec<Body>) -> Anchor {
        let mut plain = |vertices: Range<usize>| self.beads.push_mut(Bead::new(vertices.collect(), swarm, bodies)).body;
        match hold {
            Hold::Vertex(vertex, local) => {
                Anchor { body: *self.of_vertices.entry(vertex).or_insert_with(|| plain(vertex..vertex + 1)), local }
            }
            Hold::Centre(member) => {
                let body = *self.of_centres.entry(member).or_insert_with(|| plain(swarm.members[member].range.clone()));
                Anchor { body, local: Vec3::zeros() }
            }
            Hold::Patch(_, patch) if let Some(known) = self.of_patches.iter().find(|it| std::ptr::eq(it.0, patch)) => {
                known.1
            }
            Hold::Patch(member, patch) => {
                let (bead, local) = Bead::of_patch(patch, &swarm.members[member], swarm, bodies);
                self.of_patches.push_mut((patch, Anchor { body: self.beads.push_mut(bead).body, local })).1
            }
        }
    }

    /// Gives a bead that turns to each member whose rotation matters as a whole. Returns the joints of `spring rota`.
    pub fn turn_wholes(&mut self, swarm: &Swarm, world: &World, bodies: &mut Vec<Body>) -> Vec<Joint> {
        let mut joints = Vec::new();
        for (number, member) in swarm.members.iter().enumerate().filter(|(_, member)| member.volume.can_turn()) {
            let is_constrained = |&link: &Handle| {
                world
                    .constraint(link)
                    .is_some_and(|it| it.bodies.contains(&Some(End::on(member.handle, Vec3::zeros()))))
            };
            let torsion = member.volume.torsion.filter(|_| member.is_dynamic);
            if torsion.is_some() || member.volume.links.iter().any(is_constrained) {
                let body = self
                    .beads
                    .push_mut(Bead::of_patch(&Patch::whole(member.volume), member, swarm, bodies).0.unbounded())
                    .body;
                self.of_centres.insert(number, body);
                joints.extend(torsion.map(|torsion| Joint::of_torsion(&torsion, body, 0)));
            }
        }
        joints
    }
}
