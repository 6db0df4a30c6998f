//! How volumes look.

use super::{Deformed, Handle, Volume};
use crate::canvas::Color;
use crate::geometry::{Form, Shape};
use crate::math::{Pose, Vec3};
use std::collections::VecDeque;

const PALETTE: [u32; 8] = [0xe8_604c, 0x2f_8fd8, 0xf2_b134, 0x2f_b392, 0x8e_6bd0, 0xf0_8a3e, 0xe0_6c9f, 0x7f_b845];
const GROUND: Color = Color::hex(0xdd_e0e5);
const STONE: Color = Color::hex(0xb4_bdc9);

/// The colour for the n-th of several things, from 0.
pub fn palette(index: usize) -> Color {
    Color::hex(PALETTE[index % PALETTE.len()])
}

#[derive(Clone, Debug, Default)]
pub struct Look {
    pub color: Option<Color>,
    pub texture: Option<Handle>,
    pub is_hidden: bool,
    pub label: Option<String>,
    /// In frames.
    pub trail_length: usize,
    /// Where its centre was in those frames, oldest first.
    pub trail: VecDeque<Vec3>,
    /// Of a compound's parts. Its own colour and texture go before theirs.
    pub parts: Vec<Look>,
}

/// A simple shape as it is to be drawn.
pub struct Shown<'a> {
    pub shape: &'a Shape,
    pub pose: Pose,
    pub color: Color,
    /// Whether the script chose its colour.
    pub is_colored: bool,
    pub texture: Option<Handle>,
    /// To be drawn in place of the shape.
    pub deformed: Option<Deformed>,
}

impl Volume {
    pub fn color(&self, handle: Handle) -> Color {
        let bright = palette(handle.id as usize - 1);
        match self.look.color {
            Some(color) => color,
            None if self.look.texture.is_some() => Color::grey(1.0),
            None if self.shape.is_plane() => GROUND,
            None if self.is_dynamic() || self.has_mass() => bright,
            None => STONE.towards(bright, 0.15),
        }
    }

    /// The look that it keeps as a part of a compound.
    pub fn look_as_part(&self, handle: Handle) -> Look {
        let color = if self.look.parts.is_empty() { Some(self.color(handle)) } else { self.look.color };
        Look { color, is_hidden: !self.is_visible(), ..Look::clone(&self.look) }
    }

    pub fn is_visible(&self) -> bool {
        !self.look.is_hidden && !self.surface.is_sensor
    }

    /// Its simple shapes, whether or not it is visible itself.
    pub fn shown(&self, handle: Handle) -> Vec<Shown<'_>> {
        let Look { color, texture, .. } = *self.look;
        let whole = Shown {
            shape: &self.shape,
            pose: self.vertex_frame(),
            deformed: self.deformed(self.color(handle)),
            color: self.color(handle),
            is_colored: color.is_some(),
            texture,
        };
        let mut list = Vec::new();
        whole.gather(&self.look, &mut list);
        list
    }
}

impl<'a> Shown<'a> {
    fn gather(self, look: &Look, list: &mut Vec<Self>) {
        let (Form::Compound(parts), None) = (&self.shape.form, &self.deformed) else { return list.push(self) };
        let is_painted_over = self.is_colored || self.texture.is_some();
        let plain = Look::default();
        let looks = look.parts.iter().chain(std::iter::repeat(&plain));
        for (part, look) in parts.iter().zip(looks).filter(|(_, look)| !look.is_hidden) {
            let own = look.color.filter(|_| !is_painted_over);
            let (color, is_colored) = (own.unwrap_or(self.color), self.is_colored || own.is_some());
            let (pose, texture) = (self.pose.then(&part.pose), self.texture.or(look.texture));
            Self { shape: &part.shape, pose, color, is_colored, texture, deformed: None }.gather(look, list);
        }
    }
}
