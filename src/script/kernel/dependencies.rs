//! `Dependency`: something outside a closure that its trace has read. A trace holds for as long as each of them reads
//! the same again.

use super::super::caller::Caller;
use super::super::compile::global_value;
use super::super::convert::from_handle;
use super::super::session::Session;
use super::super::words;
use super::lookup::{is_same, weight_of};
use crate::base::math::Vec3;
use crate::canvas::{Color, Image, Plane, Tap};
use crate::expr::{Node, Opaque, opaque_for_points};
use crate::world::Handle;
use crate::world::props::{PerPixel, Prop};
use rhai::{Dynamic, ImmutableString, Module};
use std::rc::Rc;

/// A way to read a value that may change.
pub enum Query {
    /// A shared variable, a bare word or a constant.
    Global(ImmutableString),
    /// A variable that some closure has captured.
    Cell(Dynamic),
    /// A native function, a getter or a lowered phrase.
    Call(String, Vec<Rc<Dynamic>>),
    /// The object of the property's kind that a handle or an id names.
    Object(&'static Prop, Dynamic),
    Seed,
}

pub enum Dependency {
    /// The answer is `None` if the query failed.
    Answer(Query, Option<Rc<Dynamic>>),
    Import(String, Option<Rc<Module>>),
    Pixels(PixelRead),
}

/// A read of an image at places that vary. The trace depends only on which channels are flat, so that it outlives
/// changes to the others.
pub struct PixelRead {
    pub image: Handle,
    pub per_pixel: PerPixel,
    pub channels: Vec<TracedChannel>,
}

pub enum TracedChannel {
    Flat(f64),
    /// The node that calls the channel's opaque function.
    Sampled(Node),
}

pub enum Channel {
    Flat(f64),
    Sampled(Opaque),
}

impl Query {
    pub fn ask(&self, session: &Session, caller: &Caller) -> Option<Dynamic> {
        match self {
            Self::Global(name) => global_value(session, name).ok()?,
            Self::Cell(cell) => Some(cell.clone()).filter(|cell| !cell.is_locked()),
            Self::Call(name, arguments) => {
                caller.call_native(name, arguments.iter().map(|argument| (**argument).clone()).collect()).ok()
            }
            Self::Object(prop, id) => words::resolve_object(session, prop.kind, id).ok().map(from_handle),
            Self::Seed => Some(session.random.borrow().seed().into()),
        }
    }
}

/// Whether a value is all in itself, unlike a handle or a sound, through which a function can see more.
pub fn is_self_contained(value: &Dynamic) -> bool {
    !value.is_variant() || value.is::<Vec3>() || value.is::<Color>()
}

impl Dependency {
    /// Whether it is as it was. If so, this has given `bind` the present function of each channel that is sampled.
    pub fn holds(&self, session: &Session, caller: &Caller, bind: &mut dyn FnMut(Node, Opaque)) -> bool {
        match self {
            Self::Answer(query, before) => match (query.ask(session, caller), before) {
                (Some(now), Some(before)) => is_same(&now, before),
                (now, before) => now.is_none() && before.is_none(),
            },
            Self::Import(alias, before) => {
                caller.import(alias).as_ref().map(Rc::as_ptr) == before.as_ref().map(Rc::as_ptr)
            }
            Self::Pixels(read) => channels_of(session, read.image, read.per_pixel).is_some_and(|channels| {
                channels.into_iter().zip(&read.channels).all(|pair| match pair {
                    (Channel::Flat(now), TracedChannel::Flat(before)) => now.to_bits() == before.to_bits(),
                    (Channel::Sampled(function), &TracedChannel::Sampled(node)) => {
                        bind(node, function);
                        true
                    }
                    _ => false,
                })
            }),
        }
    }

    /// Returns the nodes whose functions hold the pixels of an image.
    pub fn sampled_nodes(&self) -> impl Iterator<Item = Node> {
        let channels = if let Self::Pixels(read) = self { &read.channels[..] } else { &[] };
        channels
            .iter()
            .filter_map(|channel| if let TracedChannel::Sampled(node) = channel { Some(*node) } else { None })
    }

    pub fn weight(&self) -> usize {
        if let Self::Answer(_, Some(answer)) = self { weight_of(answer) } else { 1 }
    }
}

/// Returns the channels that a property of an image has at this moment.
pub fn channels_of(session: &Session, image: Handle, per_pixel: PerPixel) -> Option<Vec<Channel>> {
    let world = session.world();
    let image: &Image = world.get(image).ok()?;
    let size = image.size();
    let channel = |terms: [&Plane; 2], factor: f32| match terms.map(Clone::clone) {
        [Plane::Flat(first), Plane::Flat(second)] => Channel::Flat(((first + second) * factor).into()),
        [first, second] => Channel::Sampled(opaque_for_points(move |[x, y, _]| {
            let tap = Tap::new(size, [x as f32, y as f32]);
            f64::from((first.tap(&tap) + second.tap(&tap)) * factor)
        })),
    };
    Some(match per_pixel {
        PerPixel::Color(layer) => (0..4).map(|at| channel(image.terms(layer, at), image.factor(layer))).collect(),
        PerPixel::Vector(layer) => (0..2).map(|axis| channel(image.vector_terms(layer, axis), 1.0)).collect(),
        PerPixel::Number(get) => vec![channel([get(image), &Plane::ZERO], 1.0)],
        PerPixel::Mask => return None,
    })
}
