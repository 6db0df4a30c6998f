//! A dynamic [`Image`]: what it holds, and what it means to read or write each [`Layer`] of it.

use super::active_region::ActiveRegion;
use super::channel::{Channel, DeferredKick};
use super::wave::{Border, ChannelBounds, KickCoefficients};
use super::{ALPHA, Area, Picture, Plane, Size};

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

/// The properties that have a value for each channel of each pixel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layer {
    Color,
    Rest,
    /// The rest colour too, but writing it keeps the displacement, whereas writing `Rest` keeps the visible colour.
    Picture,
    Velocity,
    Acc,
    /// The force of the present frame.
    Force,
    /// The force that returns at each reset. Writing it writes the present force too.
    PersistentForce,
    /// The acceleration that the script wrote, whereas `Acc` reads the total over the last frame.
    PersistentAcc,
}

/// A grid of pixels, each tied by springs to its rest colour and to its four neighbours. `wave.rs` has the equation.
#[derive(Clone, Debug)]
pub struct Image {
    size: Size,
    pub(super) channels: [Channel; 4],
    dynamic: Channels,
    pub(super) kick_coefficients: Option<KickCoefficients>,
    /// The substeps since tiny values were last set to zero.
    pub(super) unflushed_steps: u32,
    /// One over the length of the last frame.
    pub(super) frame_rate: f32,
    pub mass: Plane,
    /// How firmly each pixel is held at rest, from 0 to 1.
    pin: Plane,
    pub stiffness: f64,
    pub damping: f64,
    pub tension: f64,
    pub border: Border,
    pub speed_limit: Option<ChannelBounds>,
    pub acc_limit: Option<ChannelBounds>,
    pub color_limit: Option<ChannelBounds>,
    pub refract: f64,
    pub opacity: f64,
    /// Whether its pixels blend into each other where it is drawn enlarged.
    pub is_smooth: bool,
}

impl Image {
    pub fn new(picture: &Picture) -> Self {
        let channel = |rest| Channel {
            rest,
            displacement: Plane::ZERO,
            velocity: Plane::ZERO,
            neg_start_velocity: Plane::ZERO,
            persistent_acc: Plane::ZERO,
            force: Plane::ZERO,
            persistent_force: Plane::ZERO,
            active_region: ActiveRegion::default(),
            deferred_kick: DeferredKick::default(),
        };
        Self {
            size: picture.size,
            channels: picture.planes().map(channel),
            dynamic: Channels::None,
            kick_coefficients: None,
            frame_rate: 1.0,
            unflushed_steps: 0,
            mass: Plane::Flat(1.0),
            pin: Plane::ZERO,
            stiffness: 10.0,
            damping: 1.0,
            tension: 3600.0,
            border: Border::Free,
            speed_limit: None,
            acc_limit: None,
            color_limit: None,
            refract: 0.0,
            opacity: 1.0,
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
                channel.sync();
                channel.velocity = Plane::ZERO;
                channel.neg_start_velocity = Plane::ZERO;
            }
        }
        self.dynamic = dynamic;
    }

    pub fn pin(&self) -> &Plane {
        &self.pin
    }

    pub fn set_pin(&mut self, area: Area, pin: Plane) {
        self.pin.write(self.size, area, &pin);
        self.reset_pinned(area);
    }

    pub fn set_mass(&mut self, area: Area, mass: Plane) {
        self.mass.write(self.size, area, &mass);
    }

    /// Puts fully pinned pixels back at rest.
    fn reset_pinned(&mut self, area: Area) {
        if self.pin.is_zero() {
            return;
        }
        self.channels.iter_mut().for_each(Channel::sync);
        for plane in self.channels.iter_mut().flat_map(|channel| [&mut channel.displacement, &mut channel.velocity]) {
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
        let channel = &self.channels[channel];
        let plane = match layer {
            Layer::Color => return [&channel.rest, &channel.displacement],
            Layer::Rest | Layer::Picture => &channel.rest,
            Layer::Velocity => &channel.synced().velocity,
            Layer::Acc => return [&channel.synced().velocity, &channel.synced().neg_start_velocity],
            Layer::PersistentAcc => &channel.persistent_acc,
            Layer::Force => &channel.force,
            Layer::PersistentForce => &channel.persistent_force,
        };
        [plane, &Plane::ZERO]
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

    pub fn sample(&self, layer: Layer, channel: usize, at: [f64; 2]) -> f64 {
        let [a, b] = self.terms(layer, channel);
        f64::from((a.sample(self.size, at) + b.sample(self.size, at)) * self.factor(layer))
    }

    /// Writes the channels that `values` gives. It must have the image's size, or be flat.
    pub fn write(&mut self, layer: Layer, area: Area, values: &Picture) {
        let (size, frame_rate) = (self.size, self.frame_rate);
        for (index, channel) in self.channels.iter_mut().enumerate() {
            let Some(new) = values.channel(index) else { continue };
            let changes_motion = !matches!(layer, Layer::Picture | Layer::Force | Layer::PersistentForce);
            if changes_motion {
                channel.sync();
            }
            let get = |plane: &Plane| match area {
                Area::Whole => plane.clone(),
                Area::Pixel(pixel) => Plane::Flat(plane.at(pixel.0)),
            };
            let put = |plane: &mut Plane, new: &Plane| plane.write(size, area, new);
            match layer {
                Layer::Color if self.dynamic.contains(index) => {
                    put(
                        &mut channel.displacement,
                        &Plane::zip([new, &get(&channel.rest)], |[color, rest]| color - rest),
                    );
                }
                Layer::Color => {
                    put(&mut channel.rest, new);
                    put(&mut channel.displacement, &Plane::ZERO);
                }
                Layer::Rest => {
                    let inputs = [&get(&channel.displacement), &get(&channel.rest), new];
                    put(
                        &mut channel.displacement,
                        &Plane::zip(inputs, |[displacement, old, new]| displacement + (old - new)),
                    );
                    put(&mut channel.rest, new);
                }
                Layer::Picture => put(&mut channel.rest, new),
                Layer::Velocity => {
                    let inputs = [&get(&channel.neg_start_velocity), &get(&channel.velocity), new];
                    put(
                        &mut channel.neg_start_velocity,
                        &Plane::zip(inputs, |[neg_start_velocity, old, new]| neg_start_velocity + (old - new)),
                    );
                    put(&mut channel.velocity, new);
                }
                Layer::Acc | Layer::PersistentAcc => {
                    put(&mut channel.persistent_acc, new);
                    put(
                        &mut channel.neg_start_velocity,
                        &Plane::zip([new, &get(&channel.velocity)], |[acc, velocity]| acc / frame_rate - velocity),
                    );
                }
                Layer::Force => put(&mut channel.force, new),
                Layer::PersistentForce => {
                    put(&mut channel.persistent_force, new);
                    put(&mut channel.force, new);
                }
            }
            match area {
                _ if !changes_motion => {}
                Area::Whole => channel.active_region.include_all(size),
                Area::Pixel(pixel) => {
                    let column = pixel.0 % size.width;
                    channel.active_region.include(size, pixel.0 / size.width, column..column + 1);
                }
            }
        }
        self.reset_pinned(area);
    }

    pub fn reset_force(&mut self) {
        self.channels.iter_mut().for_each(|channel| channel.force = channel.persistent_force.clone());
    }

    /// Whether stepping the image could change it.
    pub fn can_move(&self) -> bool {
        self.dynamic != Channels::None || self.channels.iter().any(Channel::is_coasting)
    }
}
