//! The table of the language's functions, which are called words.
//!
//! Each word is declared once, in the `WORDS` of the file for its topic, with its forms, its code, its help and an
//! example that a test runs. `SECTIONS` lists those tables for `help` and the reference, `find` looks a word up, and
//! `register` installs everything in a Rhai engine. `call.rs` defines an entry of the table and how it reads its
//! arguments. Properties are declared in `world/props/` instead, and `access.rs` reads and writes them.

mod access;
mod actions;
mod assertions;
mod bare;
mod bounded;
mod call;
mod clock;
mod collisions;
mod constraints;
mod display;
mod eval;
mod extrusions;
mod fit;
mod fluids;
mod frame;
mod graphs;
mod handles;
mod images;
mod in_place;
mod input;
mod internal;
mod links;
mod liquids;
mod look_ahead;
mod marks;
mod math;
mod media;
mod objects;
mod operators;
mod params;
mod pictures;
mod property_methods;
mod queries;
mod random;
mod soft;
mod statistics;
mod table_file;
mod tables;
mod targets;
mod text;
mod values;
mod volumes;

pub use access::{flush_vertex_edits, futile_callback};
pub use bare::{BARE_WORDS, CONSTANTS, bare_word, constant, may_be_bare_word, value_names};
pub use call::Word;
pub use collisions::contact_map;
pub use fluids::PartTransform;
pub use frame::DEFAULT_INTERACTION;
pub use internal::{evaluate, fill_position};
pub use math::UNARY;
pub use operators::{compare, warn_of_remainder};
pub use targets::resolve_object;
pub use values::readable;

use super::session::Session;
use call::{Call, word};
use rhai::{Dynamic, Engine, EvalAltResult, FuncRegistration, Module, NativeCallContext, RhaiFunc};
use std::any::TypeId;
use std::rc::Rc;

/// The words of one topic, as `help` and the reference group them.
pub struct Section {
    pub title: &'static str,
    pub words: &'static [Word],
}

/// This is not a `static`, which would be compiled into the unit tests together with every word.
pub const SECTIONS: &[Section] = &[
    Section { title: "The frame", words: frame::WORDS },
    Section { title: "Objects", words: objects::WORDS },
    Section { title: "Volumes", words: volumes::WORDS },
    Section { title: "Letters and outlines", words: extrusions::WORDS },
    Section { title: "Vertices, fields and trajectories", words: soft::WORDS },
    Section { title: "Links", words: links::WORDS },
    Section { title: "Symbolic constraints", words: constraints::WORDS },
    Section { title: "Fluids", words: fluids::WORDS },
    Section { title: "Liquids and sand", words: liquids::WORDS },
    Section { title: "Contacts and totals", words: collisions::WORDS },
    Section { title: "Queries", words: queries::WORDS },
    Section { title: "Moving and breaking", words: actions::WORDS },
    Section { title: "Looking ahead", words: look_ahead::WORDS },
    Section { title: "Images and brushes", words: images::WORDS },
    Section { title: "Films and sound", words: media::WORDS },
    Section { title: "Display", words: display::WORDS },
    Section { title: "Keys and the mouse", words: input::WORDS },
    Section { title: "Vectors and colours", words: values::WORDS },
    Section { title: "Numbers", words: math::WORDS },
    Section { title: "Chance", words: random::WORDS },
    Section { title: "Parameters", words: params::WORDS },
    Section { title: "Measurements", words: tables::WORDS },
    Section { title: "Graphs", words: graphs::WORDS },
    Section { title: "Statistics", words: statistics::WORDS },
    Section { title: "Fitting", words: fit::WORDS },
    Section { title: "Assertions", words: assertions::WORDS },
];

pub fn all() -> impl Iterator<Item = &'static Word> {
    SECTIONS.iter().flat_map(|section| section.words)
}

pub fn find(name: &str) -> Option<&'static Word> {
    all().find(|word| word.name() == name)
}

/// The words whose names scripts often give to functions of their own.
const COMMON_NAMES: [&str; 14] = [
    "sum",
    "mean",
    "deviation",
    "random_normal",
    "scientific",
    "table",
    "fit",
    "plot",
    "histogram",
    "letters",
    "outlines",
    "liquid",
    "sand",
    "pour",
];

/// Whether the script has a function that this call may be meant for. `rows.map(sum)` first tries `row.sum()`, which
/// finds the word. Only if that is missing does Rhai go on to the script's `sum(row)`, and then to `sum(row, index)`.
fn is_hidden(context: &NativeCallContext, name: &str, arity: usize) -> bool {
    context.iter_namespaces().any(|functions| (arity..=arity + 1).any(|it| functions.get_script_fn(name, it).is_some()))
}

/// Installs all words, operators and value types in the engine.
pub fn register(engine: &mut Engine, session: &Rc<Session>) {
    let mut module = Module::new();
    for word in all() {
        for arity in word.arity.clone() {
            let (session, can_be_hidden) = (session.clone(), COMMON_NAMES.contains(&word.name()));
            // The function is registered as pure. If it took its first argument as `&mut`, Rhai would write that
            // argument back after a call such as `b.speed.length()`.
            let function = RhaiFunc::Pure {
                func: Rc::new(
                    move |context: Option<NativeCallContext>, arguments: &mut [&mut Dynamic]| match context {
                        Some(context) if can_be_hidden && is_hidden(&context, word.name(), arity) => {
                            Err(EvalAltResult::ErrorFunctionNotFound(word.name().into(), context.call_position())
                                .into())
                        }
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
    eval::register(engine, session);
    bounded::register(engine, session);
    if cfg!(all(target_family = "wasm", target_os = "unknown")) {
        clock::register(engine, session);
    }
    operators::register(engine, session);
    fluids::register(engine, session);
    frame::register(engine, session);
    handles::register(engine, session);
    in_place::register(engine, session);
    input::register(engine, session);
    look_ahead::register(engine);
    math::register(engine);
    media::register(engine);
    pictures::register(engine, session);
    property_methods::register(engine, session);
    values::register(engine);
}
