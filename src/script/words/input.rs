//! The words `key` and `mouse`, and the properties of the value that `mouse` returns.

use super::super::convert::from_handle;
use super::super::live::{self, KEY_NAMES, Mouse};
use super::super::session::Session;
use super::super::{Outcome, fail};
use super::{Call, Word, word};
use crate::base::suggest::did_you_mean;
use crate::render;
use crate::world::props::ShortNumber;
use crate::world::props::types::TEXT;
use rhai::{Dynamic, Engine, ImmutableString};
use std::rc::Rc;

pub const WORDS: &[Word] = &[
    word(
        &["key(name)"],
        1..=1,
        key,
        "Returns whether a key is held down in the window. The name is a character such as \"a\", or \"left\", \
         \"right\", \"up\", \"down\", \"space\", \"enter\", \"shift\" and the like. If the script defines \
         `on_key(name)`, it is called between two frames for each key that was pressed.",
        "fn F2() { if key(\"left\") { print(\"left\"); } }",
    ),
    word(
        &["mouse"],
        0..=0,
        super::frame::read_setting,
        "The state of the mouse in the window. .x and .y are its position in pixels of the frame. .down is true while \
         the button is held, and .pressed and .released are true for one frame when that changes. .vol is the volume \
         under the pointer, or () if there is none, and .world is the point of the world under it. With no window, the \
         mouse stays at 0, 0.",
        "fn F2() { if mouse.pressed { ball(0.1, #{ mass: 1, position: mouse.world }); } }",
    ),
];

fn key(call: &Call) -> Outcome {
    let name = call.get(0, "name", TEXT)?.to_lowercase().replace("ctrl", "control").replace(' ', "space");
    if name.chars().count() != 1 && !KEY_NAMES.contains(&name.as_str()) {
        return Err(fail(format!(
            "there is no key {name:?}; expected one character, or a name such as \"left\"{}",
            did_you_mean(&name, KEY_NAMES)
        )));
    }
    Ok(call.session.config.live.as_ref().is_some_and(|live| live.state.borrow_mut().keys.query(name)).into())
}

/// Returns the pointer's position in pixels of the frame.
fn pixel(session: &Session, mouse: &Mouse) -> [f64; 2] {
    let size = render::frame_size(&session.world(), session.config.size);
    // Without this rounding, floating-point error could put a pointer that is exactly on a pixel's edge into the
    // previous pixel.
    [mouse.at.x * size.width as f64, mouse.at.y * size.height as f64].map(|at| (at * 1024.0).round() / 1024.0)
}

fn property(session: &Session, mouse: &Mouse, name: &str) -> Outcome {
    let orbit = session.config.live.as_ref().map(|live| live.state.borrow().orbit).unwrap_or_default();
    Ok(match name {
        "x" => pixel(session, mouse)[0].into(),
        "y" => pixel(session, mouse)[1].into(),
        "down" => mouse.down.into(),
        "pressed" => mouse.pressed.into(),
        "released" => mouse.released.into(),
        "vol" => live::pick_at(session, mouse.at, &orbit).volume.map_or(Dynamic::UNIT, from_handle),
        "world" => Dynamic::from(live::pick_at(session, mouse.at, &orbit).point),
        _ => {
            let guess = did_you_mean(name, ["x", "y", "down", "pressed", "released", "vol", "world"]);
            return Err(fail(format!("`mouse` has no property `{name}`{guess}")));
        }
    })
}

pub fn register(engine: &mut Engine, session: &Rc<Session>) {
    engine.register_type_with_name::<Mouse>("mouse");
    let s = session.clone();
    engine.register_indexer_get(move |mouse: &mut Mouse, name: ImmutableString| property(&s, mouse, &name));
    for name in ["to_string", "to_debug"] {
        let s = session.clone();
        engine.register_fn(name, move |mouse: Mouse| {
            let [x, y] = pixel(&s, &mouse).map(ShortNumber);
            format!("mouse({x}, {y}{})", if mouse.down { ", down" } else { "" })
        });
    }
}
