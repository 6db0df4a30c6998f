//! [`World::shatter`] replaces a rigid volume by its fragments, which take over its look, its mass and its motion.

use super::{Appearance, Buoyancy, Handle, Switch, Volume, World, WorldError};
use crate::base::math::{Mat3, Pose, Vec3};
use crate::geometry::{Fragment, Shape, ShapeKind, fracture};
use std::sync::Arc;

/// A part of a volume that is not itself a compound.
struct Primitive<'a> {
    shape: &'a Shape,
    pose: Pose,
    /// Its fraction of the volume's mass.
    share: f64,
    appearance: Appearance,
}

impl<'a> Primitive<'a> {
    /// A colour or a texture on a compound overrides those of its parts.
    fn flatten_into(self, list: &mut Vec<Self>) {
        let ShapeKind::Compound(parts) = &self.shape.kind else { return list.push(self) };
        let (total, whole) = (parts.iter().map(|part| part.mass).sum::<f64>(), &self.appearance);
        for (index, part) in parts.iter().enumerate() {
            let own = whole.parts.get(index).cloned().unwrap_or_default();
            let appearance = Appearance {
                color: if whole.texture.is_some() { whole.color } else { whole.color.or(own.color) },
                texture: whole.texture.or(own.texture),
                pbr: whole.pbr.or(own.pbr),
                file_materials: own.file_materials.clone().or(whole.file_materials.clone()),
                is_visible: own.is_visible.filter(|is_visible| !is_visible).or(whole.is_visible),
                omits_outline: whole.omits_outline || own.omits_outline,
                ..own
            };
            Self {
                shape: &part.shape,
                pose: self.pose.then(&part.pose),
                share: self.share * part.mass / total,
                appearance,
            }
            .flatten_into(list);
        }
    }

    fn flaw(&self) -> Option<&'static str> {
        match &self.shape.kind {
            ShapeKind::Plane => Some("a plane has no end"),
            ShapeKind::Chain(_) | ShapeKind::PointCloud { .. } => Some("it has no inside"),
            ShapeKind::Mesh(mesh) if !mesh.is_closed() => Some("its mesh is open, and so has no inside"),
            _ => None,
        }
    }
}

/// Sets the pieces moving as one rigid body that has the momentum and the angular momentum of the `whole`. Their own
/// centre and inertia differ from its if it was round, or if a script had set those.
fn share_motion(whole: &Volume, pieces: &mut [Volume]) {
    let offset =
        pieces.iter().map(|piece| (piece.position - whole.position) * piece.mass()).sum::<Vec3>() / whole.mass();
    let (center, spin) = (whole.position + offset, whole.angular_momentum() - offset.cross(&whole.momentum()));
    let inertia_of = |piece: &Volume| {
        let arm = (piece.position - center).cross_matrix();
        (piece.shape.mass.tensor(piece.rotation) - arm * arm) * (piece.mass() / whole.mass())
    };
    let inverse = pieces.iter().map(inertia_of).sum::<Mat3>().try_inverse().unwrap_or_default();
    let angular_velocity = inverse * spin / whole.mass();
    for piece in pieces {
        (piece.velocity, piece.angular_velocity) =
            (whole.velocity + angular_velocity.cross(&(piece.position - center)), angular_velocity);
    }
}

impl World {
    /// Returns the pieces, which are smaller near `focus`. `random` gives numbers from 0 up to 1.
    pub fn shatter(
        &mut self,
        handle: Handle,
        count: usize,
        focus: Option<Vec3>,
        random: &mut dyn FnMut() -> f64,
    ) -> Result<Vec<Handle>, WorldError> {
        let (whole, mut primitives) = (&self.volumes[handle], Vec::new());
        let refusal =
            |reason: &str| WorldError::Invalid(format!("{} cannot be shattered: {reason}", self.label(handle)));
        // The solids are broken about the volume's own centre, where no digits are lost.
        let pose = Pose { position: Vec3::zeros(), rotation: whole.rotation };
        Primitive { shape: &whole.shape, pose, share: 1.0, appearance: Appearance::clone(&whole.appearance) }
            .flatten_into(&mut primitives);
        if let Some(reason) =
            whole.is_soft().then_some("it is soft").or_else(|| primitives.iter().find_map(Primitive::flaw))
        {
            return Err(refusal(reason));
        }
        let solids: Vec<_> = primitives.iter().map(|primitive| (primitive.shape, primitive.pose)).collect();
        let is_planar = self.settings.is_on(Switch::Planar);
        let fragments = fracture(&solids, count, focus.map(|focus| focus - whole.position), is_planar, random);
        if fragments.is_empty() {
            return Err(refusal("it is too thin"));
        }
        let share_of = |fragment: &Fragment| fragment.fraction * primitives[fragment.source].share;
        let total: f64 = fragments.iter().map(share_of).sum();
        let piece = |fragment: Fragment| {
            let (Primitive { appearance: own, shape, pose, .. }, share) =
                (&primitives[fragment.source], share_of(&fragment) / total);
            let file_materials = (own.file_materials.as_ref())
                .filter(|materials| materials.triangle_count() == shape.tessellation().triangles.len())
                .map(|materials| Arc::new(materials.of_fragment(&fragment, shape.tessellation(), pose)));
            let mut piece = whole.fragment(fragment.placed, share);
            let color =
                own.color.or_else(|| (own.texture.is_none() && file_materials.is_none()).then(|| whole.color(handle)));
            *piece.appearance_mut() = Appearance { color, file_materials, label: None, parts: Vec::new(), ..*own };
            (piece.position, piece.unwrapped_angle) = (piece.position + whole.position, whole.unwrapped_angle);
            piece
        };
        let mut pieces: Vec<Volume> = fragments.into_iter().map(piece).collect();
        share_motion(whole, &mut pieces);

        let (buoyancy, mut added) = (self.components.buoyancy.get(handle).cloned(), Vec::new());
        for piece in pieces {
            let addition = self
                .add(None, piece)
                .inspect_err(|_| added.drain(..).rev().for_each(|earlier| self.undo_add(earlier)))?;
            let afloat =
                buoyancy.clone().map(|it| Buoyancy { displaced_water: Vec::new(), waterlines: Vec::new(), ..it });
            self.set_buoyancy(addition.handle, afloat);
            added.push(addition);
        }
        self.remove(handle);
        Ok(added.into_iter().map(|addition| addition.handle).collect())
    }
}
