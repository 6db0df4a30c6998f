//! The words with which a script tries out the future and then undoes it: `snapshot`, `simulate` and `restore`.

use super::super::caller::Caller;
use super::super::{Outcome, fail, frames, play};
use super::{Call, Word, word};
use crate::frame::Sim;
use crate::world::props::types::COUNT;
use rhai::{Dynamic, Engine};
use std::rc::Rc;

#[derive(Clone)]
struct Snapshot(Rc<Sim>);

pub const WORDS: &[Word] = &[
    word(
        &["snapshot()"],
        0..=0,
        |call| {
            frames::allow_in_f1_only(call.session, "snapshot")
                .map(|()| Dynamic::from(Snapshot(Rc::new(call.session.sim.borrow().clone()))))
        },
        "Returns a copy of the whole world as it is now, which `restore` can bring back. Like `restore` and \
         `simulate`, it can be called only while no frame is running, or in F1 or `on_key`.",
        "let before = snapshot();",
    ),
    word(
        &["restore(snapshot)"],
        1..=1,
        restore,
        "Puts the world and its time back exactly as they were in the snapshot, which can be restored any number of \
         times. Objects that were removed since then exist again, and newer ones are gone. Variables, callbacks, \
         random numbers and outputs are not rewound.",
        "let before = snapshot(); simulate(60); restore(before); assert(time == 0);",
    ),
    word(
        &["simulate(n)"],
        1..=1,
        |call| {
            play::simulate(
                call.session,
                &Caller::within(call.context),
                call.get(0, "number of frames", COUNT)?,
                call.context.call_position(),
            )
            .map(Dynamic::from)
        },
        "Runs n frames unseen, to find out what would happen. F1 and F5 are not called, nothing is displayed, and the \
         frames are not counted: `time` advances, but `frame` does not.",
        "simulate(120);",
    ),
    word(
        &["simulating"],
        0..=0,
        super::frame::read_setting,
        "Whether the current frame is being run by `simulate`, or by the closure of `fit`.",
        "fn F3() { if !simulating { print(time); } }",
    ),
];

fn restore(call: &Call) -> Outcome {
    frames::allow_in_f1_only(call.session, "restore")?;
    let snapshot = call.arguments[0]
        .read_lock::<Snapshot>()
        .ok_or_else(|| fail(format!("`restore` needs what `snapshot()` gave, not {}", call.value(0))))?;
    call.session.sim.borrow_mut().restore(&snapshot.0);
    Ok(Dynamic::UNIT)
}

pub fn register(engine: &mut Engine) {
    engine.register_type_with_name::<Snapshot>("snapshot");
    for name in ["to_string", "to_debug"] {
        engine.register_fn(name, |snapshot: Snapshot| format!("snapshot(frame {})", snapshot.0.world.settings.frame));
    }
}
