//! A dynamic image: what it holds, and what reading and writing each of its layers means.

use super::closing::Closing;
use super::sweep::Activity;
use super::wave::MassCache;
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

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Border {
    Free,
    Fixed,
    Wrap,
}

/// A least and a greatest value for each channel.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds {
    pub low: [f64; 4],
    pub high: [f64; 4],
}

/// The properties that have a value for each channel of each pixel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layer {
    Color,
    Rest,
    /// The rest colour, written so that the displacement is kept.
    Picture,
    Speed,
    Acc,
    /// The force of the present frame.
    Force,
    /// The force that returns at each reset. Writing it writes the present force too.
    StandingForce,
    /// The acceleration that was written, as against the whole of it.
    StandingAcc,
}

#[derive(Clone, Debug)]
pub(super) struct Channel {
    pub rest: Plane,
    /// u, the colour less the rest colour.
    pub offset: Plane,
    pub speed: Plane,
    /// Minus the speed at the start of the last frame, so that speed + recoil is what that frame added.
    pub recoil: Plane,
    pub standing_acc: Plane,
    pub force: Plane,
    pub standing_force: Plane,
    /// Where `offset`, `speed` or `recoil` may be other than zero.
    pub activity: Activity,
    /// Until it is closed, `speed` may be half a kick behind, and `recoil` stale.
    pub closing: Closing,
}

#[derive(Clone, Debug)]
pub struct Image {
    size: Size,
    pub(super) channels: [Channel; 4],
    dynamic: Channels,
    pub(super) mass_cache: Option<MassCache>,
    pub(super) unflushed_steps: u32,
    /// One over the length of the last frame.
    pub(super) frame_rate: f32,
    pub mass: Plane,
    pin: Plane,
    pub stiffness: f64,
    pub damping: f64,
    pub tension: f64,
    pub border: Border,
    pub speed_limit: Option<Bounds>,
    pub acc_limit: Option<Bounds>,
    pub color_limit: Option<Bounds>,
    pub refract: f64,
    pub opacity: f64,
}

impl Image {
    pub fn new(picture: &Picture) -> Self {
        let channel = |rest| Channel {
            rest,
            offset: Plane::ZERO,
            speed: Plane::ZERO,
            recoil: Plane::ZERO,
            standing_acc: Plane::ZERO,
            force: Plane::ZERO,
            standing_force: Plane::ZERO,
            activity: Activity::default(),
            closing: Closing::default(),
        };
        Self {
            size: picture.size,
            channels: picture.planes().map(channel),
            dynamic: Channels::None,
            mass_cache: None,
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
                channel.close();
                channel.speed = Plane::ZERO;
                channel.recoil = Plane::ZERO;
            }
        }
        self.dynamic = dynamic;
    }

    pub fn pin(&self) -> &Plane {
        &self.pin
    }

    pub fn set_pin(&mut self, area: Area, pin: Plane) {
        self.pin.write(self.size, area, &pin);
        self.hold_pinned(area);
    }

    pub fn set_mass(&mut self, area: Area, mass: Plane) {
        self.mass.write(self.size, area, &mass);
    }

    /// Puts fully pinned pixels back at rest.
    fn hold_pinned(&mut self, area: Area) {
        if self.pin.is_zero() {
            return;
        }
        self.channels.iter_mut().for_each(Channel::close);
        for plane in self.channels.iter_mut().flat_map(|channel| [&mut channel.offset, &mut channel.speed]) {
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

    /// The two planes whose sum, times [`Self::factor`], is one channel of a layer.
    pub fn terms(&self, layer: Layer, channel: usize) -> [&Plane; 2] {
        let channel = &self.channels[channel];
        let plane = match layer {
            Layer::Color => return [&channel.rest, &channel.offset],
            Layer::Rest | Layer::Picture => &channel.rest,
            Layer::Speed => &channel.closed().speed,
            Layer::Acc => return [&channel.closed().speed, &channel.closed().recoil],
            Layer::StandingAcc => &channel.standing_acc,
            Layer::Force => &channel.force,
            Layer::StandingForce => &channel.standing_force,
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

    /// `values` has the image's size, or is flat.
    pub fn write(&mut self, layer: Layer, area: Area, values: &Picture) {
        let (size, frame_rate) = (self.size, self.frame_rate);
        for (index, channel) in self.channels.iter_mut().enumerate() {
            let Some(new) = values.channel(index) else { continue };
            let changes_motion = !matches!(layer, Layer::Picture | Layer::Force | Layer::StandingForce);
            if changes_motion {
                channel.close();
            }
            let get = |plane: &Plane| match area {
                Area::Whole => plane.clone(),
                Area::Pixel(pixel) => Plane::Flat(plane.at(pixel.0)),
            };
            let put = |plane: &mut Plane, new: &Plane| plane.write(size, area, new);
            match layer {
                Layer::Color if self.dynamic.contains(index) => {
                    put(&mut channel.offset, &Plane::zip([new, &get(&channel.rest)], |[color, rest]| color - rest));
                }
                Layer::Color => {
                    put(&mut channel.rest, new);
                    put(&mut channel.offset, &Plane::ZERO);
                }
                Layer::Rest => {
                    let inputs = [&get(&channel.offset), &get(&channel.rest), new];
                    put(&mut channel.offset, &Plane::zip(inputs, |[offset, old, new]| offset + (old - new)));
                    put(&mut channel.rest, new);
                }
                Layer::Picture => put(&mut channel.rest, new),
                Layer::Speed => {
                    let inputs = [&get(&channel.recoil), &get(&channel.speed), new];
                    put(&mut channel.recoil, &Plane::zip(inputs, |[recoil, old, new]| recoil + (old - new)));
                    put(&mut channel.speed, new);
                }
                Layer::Acc | Layer::StandingAcc => {
                    put(&mut channel.standing_acc, new);
                    put(
                        &mut channel.recoil,
                        &Plane::zip([new, &get(&channel.speed)], |[acc, speed]| acc / frame_rate - speed),
                    );
                }
                Layer::Force => put(&mut channel.force, new),
                Layer::StandingForce => {
                    put(&mut channel.standing_force, new);
                    put(&mut channel.force, new);
                }
            }
            match area {
                _ if !changes_motion => {}
                Area::Whole => channel.activity.include_all(size),
                Area::Pixel(pixel) => {
                    let column = pixel.0 % size.width;
                    channel.activity.include(size, pixel.0 / size.width, column..column + 1);
                }
            }
        }
        self.hold_pinned(area);
    }

    pub fn reset_force(&mut self) {
        self.channels.iter_mut().for_each(|channel| channel.force = channel.standing_force.clone());
    }

    /// Whether stepping the image could change it.
    pub fn can_move(&self) -> bool {
        self.dynamic != Channels::None || self.channels.iter().any(Channel::drifts)
    }
}

impl Channel {
    pub fn drifts(&self) -> bool {
        !(self.speed.is_zero() && self.standing_acc.is_zero())
    }
}
