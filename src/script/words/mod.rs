//! The table of functions. Each is declared once, with its forms, its help and an example that a test runs.

mod access;
mod assertions;
mod bounded;
mod call;
mod chance;
mod collisions;
mod constraints;
mod display;
mod evaluation;
mod fluids;
mod frame;
mod handles;
mod images;
mod input;
mod links;
mod look_ahead;
mod math;
mod objects;
mod operators;
mod params;
mod pictures;
mod places;
mod soft;
mod tables;
mod values;
mod volumes;

pub use access::read;
pub use chance::Chance;
pub use collisions::contact_map;
pub use fluids::Matrix;
pub use frame::{BARE_WORDS, DEFAULT_INTERACTION};
pub use math::UNARY;
pub use operators::compare;
pub use params::Params;
pub use places::{object, places};
pub use values::readable;
pub use volumes::MeshCache;

use super::Outcome;
use super::compile::written_name;
use super::session::Session;
use crate::expr::quantity::Formula;
use crate::world::End;
use call::Call;
use rhai::{Dynamic, Engine, FuncRegistration, Module, NativeCallContext, RhaiFunc};
use std::any::TypeId;
use std::f64::consts::{PI, TAU};
use std::ops::RangeInclusive;
use std::rc::Rc;

type Constant = (&'static str, fn() -> Dynamic);

pub const CONSTANTS: [Constant; 4] = [
    ("PI", || PI.into()),
    ("TAU", || TAU.into()),
    ("INF", || f64::INFINITY.into()),
    ("WORLD", || Dynamic::from(End::WORLD)),
];

pub struct Word {
    /// The ways to write it. The first starts with its name.
    pub forms: &'static [&'static str],
    arity: RangeInclusive<usize>,
    body: fn(&Call) -> Outcome,
    /// What it computes, where a closure kernel can compute that too.
    pub formula: Option<Formula>,
    pub help: &'static str,
    pub example: &'static str,
}

const fn word(
    forms: &'static [&'static str],
    arity: RangeInclusive<usize>,
    body: fn(&Call) -> Outcome,
    help: &'static str,
    example: &'static str,
) -> Word {
    Word { forms, arity, body, formula: None, help, example }
}

impl Word {
    pub fn name(&self) -> &'static str {
        self.forms[0].split('(').next().unwrap_or_default()
    }

    pub fn usage(&self) -> String {
        self.forms.iter().map(|form| format!("`{form}`")).collect::<Vec<_>>().join(" or ")
    }
}

pub struct Section {
    pub title: &'static str,
    pub words: &'static [Word],
}

pub static SECTIONS: &[Section] = &[
    Section { title: "The frame", words: frame::WORDS },
    Section { title: "Objects", words: objects::WORDS },
    Section { title: "Volumes", words: volumes::WORDS },
    Section { title: "Vertices, fields and trajectories", words: soft::WORDS },
    Section { title: "Links", words: links::WORDS },
    Section { title: "Symbolic constraints", words: constraints::WORDS },
    Section { title: "Fluids", words: fluids::WORDS },
    Section { title: "Contacts and totals", words: collisions::WORDS },
    Section { title: "Looking ahead", words: look_ahead::WORDS },
    Section { title: "Images and brushes", words: images::WORDS },
    Section { title: "Display", words: display::WORDS },
    Section { title: "Keys and the mouse", words: input::WORDS },
    Section { title: "Vectors and colours", words: values::WORDS },
    Section { title: "Numbers", words: math::WORDS },
    Section { title: "Chance", words: chance::WORDS },
    Section { title: "Parameters", words: params::WORDS },
    Section { title: "Measurements", words: tables::WORDS },
    Section { title: "Assertions", words: assertions::WORDS },
];

pub fn all() -> impl Iterator<Item = &'static Word> {
    SECTIONS.iter().flat_map(|section| section.words)
}

pub fn find(name: &str) -> Option<&'static Word> {
    all().find(|word| word.name() == name)
}

pub fn constant(name: &str) -> Option<Dynamic> {
    CONSTANTS.iter().find(|constant| constant.0 == name).map(|constant| constant.1())
}

type BareWord = (&'static str, fn(&Session) -> Dynamic);

/// A setting that can be read without parentheses.
pub fn bare_word(name: &str) -> Option<BareWord> {
    BARE_WORDS.iter().find(|(word, _)| name.starts_with(word) && written_name(name) == *word).copied()
}

/// The names that have a value without being declared.
pub fn value_names<'a>() -> impl Iterator<Item = &'a str> {
    BARE_WORDS.iter().map(|word| word.0).chain(CONSTANTS.map(|constant| constant.0))
}

/// The start of a function that only lowered code calls.
fn internal(name: &str) -> FuncRegistration {
    FuncRegistration::new(format!("{}{name}", super::lower::INTERNAL)).with_purity(true).with_volatility(true)
}

pub fn register(engine: &mut Engine, session: &Rc<Session>) {
    let mut module = Module::new();
    for word in all() {
        for arity in word.arity.clone() {
            let session = session.clone();
            // As a method taking `&mut`, it would make Rhai write back the property that it was called on.
            let function = RhaiFunc::Pure {
                func: Rc::new(
                    move |context: Option<NativeCallContext>, arguments: &mut [&mut Dynamic]| match context {
                        Some(context) => (word.body)(&Call { session: &session, context: &context, word, arguments }),
                        None => Ok(Dynamic::UNIT),
                    },
                ),
                has_context: true,
                is_pure: true,
                is_volatile: true,
            };
            FuncRegistration::new(word.name()).set_into_module_raw(
                &mut module,
                vec![TypeId::of::<Dynamic>(); arity],
                function,
            );
        }
    }
    engine.register_global_module(module.into());
    access::register(engine, session);
    evaluation::register(engine, session);
    bounded::register(engine, session);
    operators::register(engine, session);
    fluids::register(engine, session);
    frame::register(engine, session);
    handles::register(engine, session);
    input::register(engine, session);
    look_ahead::register(engine);
    math::register(engine);
    pictures::register(engine, session);
    values::register(engine);
}
