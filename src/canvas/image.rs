//! A dynamic [`Image`]: what it holds, and how each [`Layer`] of its colours is read and written.

use super::channel::{Channel, Layer};
use super::wave::{Border, ChannelBounds, Springs};
use super::{ALPHA, Area, Flow, Picture, Plane, Shift, Size};

/// Which channels obey the springs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Channels {
    None,
    Color,
    Alpha,
    All,
}

impl Channels {
    pub fn contains(self, channel: usize) -> bool {
        self == Self::All || self == if channel == ALPHA { Self::Alpha } else { Self::Color }
    }
}

/// How an image is combined with the layers under it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Blend {
    Over,
    Add,
    Multiply,
}

/// A grid of pixels, each tied by springs to its rest colour and to its four neighbours. `wave.rs` has the equation.
/// The pixels may also be shifted from their homes, and their colours may be carried by a flow.
#[derive(Clone, Debug)]
pub struct Image {
    size: Size,
    pub(super) channels: [Channel; 4],
    dynamic: Channels,
    pub springs: Springs,
    pub shift: Shift,
    pub flow: Flow,
    /// One over the length of the last frame.
    pub(super) frame_rate: f32,
    pub mass: Plane,
    /// How firmly each pixel is held at rest, from 0 to 1.
    pin: Plane,
    pub border: Border,
    pub speed_limit: Option<ChannelBounds>,
    pub acc_limit: Option<ChannelBounds>,
    pub color_limit: Option<ChannelBounds>,
    pub refract: f64,
    pub opacity: f64,
    pub blend: Blend,
    /// Whether its pixels blend into each other where it is drawn enlarged.
    pub is_smooth: bool,
}

impl Image {
    pub fn new(picture: &Picture) -> Self {
        Self {
            size: picture.size,
            channels: picture.planes().map(Channel::new),
            dynamic: Channels::None,
            springs: Springs::default(),
            shift: Shift::default(),
            flow: Flow::default(),
            frame_rate: 1.0,
            mass: Plane::Flat(1.0),
            pin: Plane::ZERO,
            border: Border::Free,
            speed_limit: None,
            acc_limit: None,
            color_limit: None,
            refract: 0.0,
            opacity: 1.0,
            blend: Blend::Over,
            is_smooth: true,
        }
    }

    pub fn size(&self) -> Size {
        self.size
    }

    pub fn dynamic(&self) -> Channels {
        self.dynamic
    }

    pub fn set_dynamic(&mut self, dynamic: Channels) {
        for (index, channel) in self.channels.iter_mut().enumerate() {
            if self.dynamic.contains(index) && !dynamic.contains(index) {
                channel.stop();
            }
        }
        self.dynamic = dynamic;
    }

    pub fn pin(&self) -> &Plane {
        &self.pin
    }

    pub fn set_pin(&mut self, area: Area, pin: Plane) {
        if !self.pin.has(area, &pin) {
            self.flow.note_pins_changed();
        }
        self.pin.write(self.size, area, &pin);
        self.reset_pinned(area);
    }

    pub fn set_mass(&mut self, area: Area, mass: Plane) {
        self.mass.write(self.size, area, &mass);
    }

    /// Puts fully pinned pixels back at rest.
    pub(super) fn reset_pinned(&mut self, area: Area) {
        if self.pin.is_zero() {
            return;
        }
        let channels = self.channels.iter_mut().chain(&mut self.shift.channels);
        for plane in channels.flat_map(Channel::motion_mut) {
            match area {
                Area::Whole if !plane.is_zero() => {
                    *plane = Plane::zip([plane, &self.pin], |[value, pin]| if pin < 1.0 { value } else { 0.0 });
                }
                Area::Pixel(pixel) if self.pin.at(pixel.0) >= 1.0 => plane.set(self.size, pixel.0, 0.0),
                _ => {}
            }
        }
    }

    pub fn factor(&self, layer: Layer) -> f32 {
        if layer == Layer::Acc { self.frame_rate } else { 1.0 }
    }

    /// Returns the two planes whose sum, times [`Self::factor`], is one channel of a layer.
    pub fn terms(&self, layer: Layer, channel: usize) -> [&Plane; 2] {
        self.channels[channel].terms(layer)
    }

    pub fn read(&self, layer: Layer) -> Picture {
        Picture::rgba(
            self.size,
            [0, 1, 2, 3].map(|channel| self.terms(layer, channel)).map(|[a, b]| match self.factor(layer) {
                1.0 => a.plus(b),
                factor => Plane::zip([a, b], |[a, b]| (a + b) * factor),
            }),
        )
    }

    /// Returns the colours as the shifts show them.
    pub fn look(&self) -> Picture {
        self.shifted([0, 1, 2, 3].map(|channel| self.terms(Layer::Color, channel)))
    }

    pub fn sample(&self, layer: Layer, channel: usize, at: [f64; 2]) -> f64 {
        let [a, b] = self.terms(layer, channel);
        f64::from((a.sample(self.size, at) + b.sample(self.size, at)) * self.factor(layer))
    }

    /// Writes the channels that `values` gives. It must have the image's size, or be flat.
    pub fn write(&mut self, layer: Layer, area: Area, values: &Picture) {
        for (index, channel) in self.channels.iter_mut().enumerate() {
            let Some(new) = values.channel(index) else { continue };
            channel.write(layer, self.size, area, new, self.dynamic.contains(index), self.frame_rate);
        }
        self.reset_pinned(area);
    }

    pub fn reset_force(&mut self) {
        for channel in self.channels.iter_mut().chain(&mut self.shift.channels) {
            channel.force = channel.persistent_force.clone();
        }
        self.flow.force = self.flow.persistent_force.clone();
    }
}
