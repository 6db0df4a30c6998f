//! What a frame shows besides the objects: the background, the lights, and marks that last for one display.

use super::framing::Framing;
use super::view::Dolly;
use super::{Handle, World};
use crate::canvas::Color;
use crate::math::Vec3;

#[derive(Clone, Copy, Debug)]
pub enum Backdrop {
    Color(Color),
    Image(Handle),
}

#[derive(Clone, Copy, Debug)]
pub enum Beam {
    /// The unit vector along which the light travels.
    Along(Vec3),
    From(Vec3),
}

#[derive(Clone, Copy, Debug)]
pub struct Light {
    pub beam: Beam,
    pub color: Color,
}

impl Default for Light {
    fn default() -> Self {
        Self { beam: Beam::Along(Vec3::new(0.5, -1.0, -0.45).normalize()), color: Color::grey(1.0) }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Align {
    Left,
    Center,
    Right,
}

#[derive(Clone, Debug)]
pub enum Spot {
    /// In pixels of the frame.
    Frame([f64; 2]),
    World(Vec3),
}

#[derive(Clone, Debug)]
pub enum Figure {
    Line([Vec3; 2]),
    Arrow { ends: [Vec3; 2], label: Option<String> },
    Text { text: String, spot: Spot, align: Option<Align> },
}

#[derive(Clone, Debug)]
pub struct Mark {
    pub figure: Figure,
    pub color: Option<Color>,
    /// A line's width, or a text's size, in pixels of the frame.
    pub size: Option<f64>,
}

#[derive(Clone, Debug, Default)]
pub struct Studio {
    pub backdrop: Option<Backdrop>,
    /// For the next display.
    pub pending_marks: Vec<Mark>,
    shown_marks: Vec<Mark>,
    pub(super) framing: Option<Framing>,
    pub(super) dolly: Option<Dolly>,
}

impl Studio {
    /// Between frames, the last frame's marks stay until there are new ones.
    pub fn marks(&self) -> &[Mark] {
        if self.pending_marks.is_empty() { &self.shown_marks } else { &self.pending_marks }
    }
}

impl World {
    /// The images that a frame shows, bottom first; none if it shows the volumes.
    pub fn displayed_images(&self) -> Vec<Handle> {
        let first = self.images.roster.handles().next().filter(|_| self.display.is_empty() && self.volumes.is_empty());
        self.display.iter().copied().chain(first).collect()
    }

    /// The part of stage 12 that runs whether or not the frame is drawn, so that skipping a frame changes no other.
    pub fn prepare_display(&mut self) {
        self.refresh_shapes();
        self.studio.shown_marks = std::mem::take(&mut self.studio.pending_marks);
        for (_, volume) in self.volumes.active_mut().filter(|(_, volume)| volume.look.trail_length > 0) {
            let look = &mut volume.look;
            look.trail.push_back(volume.position);
            look.trail.drain(..look.trail.len().saturating_sub(look.trail_length + 1));
        }
        self.studio.framing = self.framing().map(|framing| framing.eased(1.0 / self.settings.fps));
        self.move_dolly();
    }
}
