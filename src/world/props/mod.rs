//! The table of properties, [`PROP_TABLE`]. The `declare` function of each file here adds its entries.
//!
//! Each property is declared once. Its phrase, its name on a handle, its constructor option, its checks, its help
//! and its page in the reference all come from that entry. A constructor applies its options in the order of the table.

mod appearance;
mod brush;
mod builder;
mod drivers;
mod elastic;
mod fluid;
mod image;
mod image_motion;
mod link;
mod medium;
mod optics;
mod particles;
mod prop;
mod surface;
mod target;
pub mod types;
mod value;
mod vertex;
mod volume;

pub use image::picture_of;
pub use prop::{AddMode, Change, Conversion, Drive, PerPixel, Prop};
pub use surface::FRICTION;
pub use target::{ObjectPart, PropTarget};
pub use value::{ShortNumber, Value};
pub use vertex::vertex_position;

use super::ObjectKind;
use prop::{Getter, PropFlags, Setter, VertexAccessors};
use std::collections::HashMap;
use std::sync::LazyLock;

/// Each pair is another spelling and the word that it stands for.
pub const SYNONYMS: [(&str, &str); 6] = [
    ("poi", "position"),
    ("col", "color"),
    ("colour", "color"),
    ("velocity", "speed"),
    ("acceleration", "acc"),
    ("rotation", "rota"),
];

pub struct PropTable {
    pub props: Vec<Prop>,
    by_words: HashMap<(ObjectKind, SortedWords<'static>), usize>,
}

/// The words of a phrase. No property has more, and an array lets a lookup do without the heap.
type SortedWords<'a> = [Option<&'a str>; 6];

pub static PROP_TABLE: LazyLock<PropTable> = LazyLock::new(|| {
    let mut props = Vec::new();
    for declare in [
        volume::declare,
        surface::declare,
        vertex::declare,
        elastic::declare,
        particles::declare,
        medium::declare,
        link::declare,
        image::declare,
        image_motion::declare,
        brush::declare,
        drivers::declare,
        appearance::declare,
        optics::declare,
        fluid::declare,
    ] {
        declare(&mut props);
    }
    vertex::extend_to_vertices(&mut props);
    particles::extend(&mut props);
    medium::extend(&mut props);
    let key = |prop: &Prop| (prop.kind, sorted(prop.words.split(' ')).expect("a property has at most six words"));
    let by_words = props.iter().map(key).zip(0..).collect();
    PropTable { props, by_words }
});

pub fn canonical(word: &str) -> &str {
    SYNONYMS.iter().find(|(synonym, _)| *synonym == word).map_or(word, |(_, meaning)| meaning)
}

fn sorted<'a>(words: impl Iterator<Item = &'a str>) -> Option<SortedWords<'a>> {
    let mut words = words.fuse().map(canonical);
    let mut sorted: SortedWords = std::array::from_fn(|_| words.next());
    sorted.sort_unstable();
    words.next().is_none().then_some(sorted)
}

impl PropTable {
    /// The index of the property with these words, in any order and any spelling.
    pub fn find<'a>(&'a self, kind: ObjectKind, words: impl Iterator<Item = &'a str>) -> Option<usize> {
        let by_words: &HashMap<(ObjectKind, SortedWords), usize> = &self.by_words;
        by_words.get(&(kind, sorted(words)?)).copied()
    }

    pub fn of_kind(&self, kind: ObjectKind) -> impl Iterator<Item = &Prop> {
        self.props.iter().filter(move |prop| prop.kind == kind)
    }

    /// Every word that occurs in some property, with repeats.
    pub fn vocabulary(&self) -> impl Iterator<Item = &'static str> {
        self.props.iter().flat_map(|prop| prop.words.split(' ')).chain(SYNONYMS.map(|(synonym, _)| synonym))
    }
}
