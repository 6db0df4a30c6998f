//! The table of properties.
//!
//! Each property is declared once. Its phrase, its name on a handle, its constructor option, its checks, its help
//! and its page in the reference all come from that entry. A constructor applies its options in the order of the table.

mod brush;
mod builder;
mod drivers;
mod fluid;
mod image;
mod link;
mod look;
mod surface;
pub mod types;
mod value;
mod vertex;
mod volume;

pub use image::picture_of;
pub use surface::FRICTION;
pub use value::{Short, Value};

use super::{Handle, Kind, Refusal, World};
use crate::canvas::Layer;
use std::collections::HashMap;
use std::sync::LazyLock;

/// Other spellings, each with the word that it stands for.
pub const SYNONYMS: [(&str, &str); 6] = [
    ("poi", "position"),
    ("col", "color"),
    ("colour", "color"),
    ("velocity", "speed"),
    ("acceleration", "acc"),
    ("rotation", "rota"),
];

/// An object, or a part of one.
#[derive(Clone, Copy, Debug)]
pub struct Place {
    pub object: Handle,
    pub part: Part,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Part {
    Whole,
    Pixel([f64; 2]),
    Vertex(i64),
}

impl std::fmt::Display for Part {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match *self {
            Self::Whole => Ok(()),
            Self::Pixel([x, y]) => write!(f, "pixel({}, {})", Short(x), Short(y)),
            Self::Vertex(index) => write!(f, "vertex({index})"),
        }
    }
}

impl Place {
    pub fn pixel(self) -> Option<[f64; 2]> {
        if let Part::Pixel(at) = self.part { Some(at) } else { None }
    }
}

impl From<Handle> for Place {
    fn from(object: Handle) -> Self {
        Self { object, part: Part::Whole }
    }
}

/// A write that has passed its checks. Several can be gathered, so that either all happen or none.
pub type Change = Box<dyn FnOnce(&mut World)>;

type Getter = Box<dyn Fn(&World, Place) -> Result<Value, Refusal> + Send + Sync>;
type Setter = Box<dyn Fn(&Prop, &World, Place, &Value) -> Result<Change, Refusal> + Send + Sync>;

/// What the script layer must do to a value before the property can take it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Holds {
    /// A plain value, which any script value may follow.
    WithContext,
    Plain,
    /// One value per pixel: a closure is evaluated to a picture, and `pixel(x, y)` picks one.
    Pixels(Option<Layer>),
    /// Any script value, kept as it is.
    Script,
    /// A closure is kept as it is, and any other value is plain.
    Closure,
}

/// What the right side of `+=` means.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Addend {
    Same,
    /// One number is a turn about z.
    AboutZ,
    /// The property is two numbers, which change one by one and do not grow into a longer array.
    Pair,
}

pub struct Prop {
    pub kind: Kind,
    /// The words of its phrase, without the kind: "limit speed".
    pub words: &'static str,
    pub help: &'static str,
    pub unit: &'static str,
    pub default: &'static str,
    pub example: &'static str,
    pub expects: String,
    pub holds: Holds,
    /// Reset at stage 2, so that of all callbacks only F2 can write it to any effect.
    pub is_reset_early: bool,
    pub addend: Addend,
    get: Getter,
    /// What `+=` and `.x =` start from, where that is not what a read gives.
    get_written: Option<Getter>,
    set: Option<Setter>,
    of_vertex: Option<vertex::OfVertex>,
}

impl Prop {
    /// As a property of a handle, or an option: "limit_speed".
    pub fn name(&self) -> String {
        self.words.replace(' ', "_")
    }

    /// As a script would write it for this place.
    pub fn phrase(&self, place: Place) -> String {
        format!("{} {}{}{}", self.words, place.part, if place.part == Part::Whole { "" } else { " " }, place.object)
    }

    pub fn is_per_vertex(&self) -> bool {
        self.of_vertex.is_some()
    }

    /// `None` unless the place is a vertex.
    fn at_vertex(&self, place: Place) -> Result<Option<&vertex::OfVertex>, Refusal> {
        let missing = || Refusal::Unfit(format!("`{}` is not a property of single vertices", self.words));
        matches!(place.part, Part::Vertex(_)).then(|| self.of_vertex.as_ref().ok_or_else(missing)).transpose()
    }

    pub fn is_writable(&self) -> bool {
        self.set.is_some()
    }

    pub fn reads_other_than_written(&self) -> bool {
        self.get_written.is_some()
    }

    pub fn read(&self, world: &World, place: Place) -> Result<Value, Refusal> {
        self.at_vertex(place)?.map_or(&self.get, |of| &of.get)(world, place)
    }

    pub fn read_for_update(&self, world: &World, place: Place) -> Result<Value, Refusal> {
        let (written, get) =
            self.at_vertex(place)?.map_or((&self.get_written, &self.get), |of| (&of.get_written, &of.get));
        written.as_ref().unwrap_or(get)(world, place)
    }

    pub fn prepare(&self, world: &World, place: Place, value: &Value) -> Result<Change, Refusal> {
        let set =
            self.set.as_ref().ok_or_else(|| Refusal::Unfit(format!("{} can only be read", self.phrase(place))))?;
        world.check(place.object)?;
        self.at_vertex(place)?.map_or(set, |of| &of.set)(self, world, place, value)
    }
}

pub struct Table {
    pub props: Vec<Prop>,
    by_words: HashMap<(Kind, Vec<&'static str>), usize>,
}

pub static TABLE: LazyLock<Table> = LazyLock::new(|| {
    let mut props = Vec::new();
    for declare in [
        volume::declare,
        surface::declare,
        vertex::declare,
        link::declare,
        image::declare,
        brush::declare,
        drivers::declare,
        look::declare,
        fluid::declare,
    ] {
        declare(&mut props);
    }
    vertex::extend_to_vertices(&mut props);
    let by_words =
        props.iter().enumerate().map(|(index, prop)| ((prop.kind, sorted(prop.words.split(' '))), index)).collect();
    Table { props, by_words }
});

pub fn canonical(word: &str) -> &str {
    SYNONYMS.iter().find(|(synonym, _)| *synonym == word).map_or(word, |(_, meaning)| meaning)
}

fn sorted<'a>(words: impl Iterator<Item = &'a str>) -> Vec<&'a str> {
    let mut words: Vec<_> = words.map(canonical).collect();
    words.sort_unstable();
    words
}

impl Table {
    /// The index of the property with these words, in any order and any spelling.
    pub fn find<'a>(&'a self, kind: Kind, words: impl Iterator<Item = &'a str>) -> Option<usize> {
        let by_words: &HashMap<(Kind, Vec<&str>), usize> = &self.by_words;
        by_words.get(&(kind, sorted(words))).copied()
    }

    pub fn of_kind(&self, kind: Kind) -> impl Iterator<Item = &Prop> {
        self.props.iter().filter(move |prop| prop.kind == kind)
    }

    /// Every word that occurs in some property, with repeats.
    pub fn vocabulary(&self) -> impl Iterator<Item = &'static str> {
        self.props.iter().flat_map(|prop| prop.words.split(' ')).chain(SYNONYMS.map(|(synonym, _)| synonym))
    }
}
