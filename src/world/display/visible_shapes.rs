//! `Volume::visible_shapes` resolves a volume into the simple shapes to draw, each with its final colour and texture.

use super::file_materials::Patch;
use super::{Appearance, DeformedGeometry, DeformedShape, FileMaterials, FileTexture, Pbr, palette};
use crate::base::math::Pose;
use crate::canvas::Color;
use crate::geometry::{Shape, ShapeKind};
use crate::world::{Handle, MediumKind, Volume};
use std::sync::Arc;

const GROUND_COLOR: Color = Color::hex(0xdd_e0e5);

const STATIC_COLOR: Color = Color::hex(0xb4_bdc9);

const WATER_COLOR: Color = Color::hex(0x9c_d4f7);

const SAND_COLOR: Color = Color::hex(0xee_cf96);

/// One shape to draw, with its pose in the world and its final colour and texture.
pub struct VisibleShape<'a> {
    pub shape: &'a Shape,
    pub pose: Pose,
    pub color: Color,
    /// Whether the script chose its colour.
    pub is_colored: bool,
    pub texture: Option<Handle>,
    /// It stands in for `texture`.
    pub file_texture: Option<Arc<FileTexture>>,
    /// Whether `deformed` holds those triangles of the shape that have one material of a mesh file.
    pub is_patch: bool,
    pub pbr: Pbr,
    pub has_outline: bool,
    /// The geometry to draw in place of `shape`, if the vertices have moved or have their own colours.
    pub deformed: Option<DeformedShape>,
}

impl Volume {
    /// The colour that the script chose, or else a default that tells ground, static and dynamic volumes apart.
    pub fn color(&self, handle: Handle) -> Color {
        let bright = palette(handle.id as usize - 1);
        let of_medium = self.medium().map(|medium| match medium.kind {
            MediumKind::Liquid { .. } => WATER_COLOR,
            MediumKind::Sand { .. } => SAND_COLOR,
        });
        match self.appearance.color.or(of_medium) {
            Some(color) => color,
            None if self.appearance.texture.is_some() || self.appearance.pbr.glass.is_some() => Color::grey(1.0),
            None if self.shape.is_plane() => GROUND_COLOR,
            None if self.is_dynamic() || self.has_mass() => bright,
            None => STATIC_COLOR.towards(bright, 0.15),
        }
    }

    /// The appearance that the volume keeps when it is merged into a compound, with its default colour made explicit.
    pub fn appearance_as_part(&self, handle: Handle) -> Appearance {
        let is_plain = self.appearance.parts.is_empty() && self.appearance.file_materials.is_none();
        let color = if is_plain { Some(self.color(handle)) } else { self.appearance.color };
        Appearance { color, is_visible: Some(self.is_visible()), ..Appearance::clone(&self.appearance) }
    }

    /// Whether it is matt unless it is given a roughness, as planes, sand and sheets are.
    pub fn is_matte(&self) -> bool {
        self.shape.is_plane()
            || self.medium().is_some_and(|it| matches!(it.kind, MediumKind::Sand { .. }))
            || (self.is_soft() && !self.lattice().triangles.is_empty() && !self.lattice().is_closed)
    }

    pub fn is_visible(&self) -> bool {
        self.appearance.is_visible.unwrap_or(!self.surface.is_sensor)
    }

    /// The shapes to draw for this volume, with compounds flattened and hidden parts left out. The caller must check
    /// `is_visible` for the volume itself.
    pub(super) fn visible_shapes(&self, handle: Handle) -> Vec<VisibleShape<'_>> {
        let Appearance { color, texture, pbr, .. } = *self.appearance;
        let whole = VisibleShape {
            shape: &self.shape,
            pose: self.vertex_frame(),
            deformed: self.deformed(self.color(handle)),
            color: self.color(handle),
            is_colored: color.is_some(),
            texture,
            file_texture: None,
            is_patch: false,
            pbr,
            has_outline: !self.appearance.omits_outline,
        };
        let mut list = Vec::new();
        match whole.deformed.as_ref().and_then(|deformed| self.deformed_patches(deformed)) {
            Some(patches) => list.extend(patches.iter().map(|patch| whole.with_patch(patch))),
            None => whole.flatten_into(&self.appearance, None, &mut list),
        }
        list
    }

    /// The colours that a script gives to vertices override a file's materials.
    fn deformed_patches(&self, deformed: &DeformedShape) -> Option<Vec<Patch>> {
        let (materials, vertices) = (self.appearance.file_materials.as_ref()?, self.vertices()?);
        let (DeformedGeometry::Surface(surface), []) = (&deformed.geometry, &deformed.colors[..]) else { return None };
        let sources = &vertices.lattice.render_surface().sources;
        if !sources.is_empty() {
            let is_whole = self.shape.base_shape().0.tessellation().triangles.len() == materials.triangle_count();
            return is_whole.then(|| materials.patches(surface, sources.iter().map(|&source| source as usize)));
        }
        let count = vertices.lattice.triangles.len();
        let intact = (0..count).filter(|&triangle| vertices.lattice.is_intact(triangle, &vertices.softness.torn));
        // A fragment's lattice is that of its hull, and has other triangles than those that are drawn.
        let is_mesh = matches!(self.shape.base_shape().0.kind, ShapeKind::Mesh(_));
        (is_mesh && count == materials.triangle_count()).then(|| materials.patches(surface, intact))
    }
}

impl<'a> VisibleShape<'a> {
    /// One patch of it. What the script has set takes the place of what the file says.
    fn with_patch(&self, Patch { material, surface, colors }: &Patch) -> Self {
        let is_painted_over = self.is_colored || self.texture.is_some();
        let colors = if is_painted_over { Vec::new() } else { colors.clone() };
        Self {
            color: if is_painted_over { self.color } else { material.color },
            file_texture: material.texture.clone().filter(|_| self.texture.is_none()),
            is_patch: true,
            pbr: self.pbr.or(material.pbr),
            has_outline: false,
            deformed: Some(DeformedShape { geometry: DeformedGeometry::Surface(surface.clone()), colors, radius: 0.0 }),
            ..*self
        }
    }

    /// `inherited` serves a mesh whose centre of mass was moved, which makes it the only part of a compound.
    fn flatten_into(self, appearance: &Appearance, inherited: Option<&FileMaterials>, list: &mut Vec<Self>) {
        let materials = appearance.file_materials.as_deref().or(inherited).filter(|_| self.deformed.is_none());
        let (ShapeKind::Compound(parts), None) = (&self.shape.kind, &self.deformed) else {
            return match materials {
                Some(materials) => list.extend(materials.at_rest.iter().map(|patch| self.with_patch(patch))),
                None => list.push(self),
            };
        };
        let is_painted_over = self.is_colored || self.texture.is_some();
        let plain = Appearance::default();
        let appearances = appearance.parts.iter().chain(std::iter::repeat(&plain));
        for (part, appearance) in
            parts.iter().zip(appearances).filter(|(_, appearance)| appearance.is_visible != Some(false))
        {
            let own = appearance.color.filter(|_| !is_painted_over);
            let (color, is_colored) = (own.unwrap_or(self.color), self.is_colored || own.is_some());
            let (pose, texture) = (self.pose.then(&part.pose), self.texture.or(appearance.texture));
            let has_outline = self.has_outline && !appearance.omits_outline;
            let pbr = self.pbr.or(appearance.pbr);
            Self {
                shape: &part.shape,
                pose,
                color,
                is_colored,
                texture,
                pbr,
                has_outline,
                deformed: None,
                file_texture: None,
                is_patch: false,
            }
            .flatten_into(appearance, materials, list);
        }
    }
}
