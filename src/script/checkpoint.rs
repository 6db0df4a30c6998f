//! `Checkpoint`: the world and the script's variables at one moment, by which the REPL takes back an input that failed.

use super::playback::CallbackSlot;
use super::random::RandomSource;
use super::session::Session;
use crate::frame::Sim;
use crate::world::Handle;
use indexmap::IndexMap;
use rhai::{Dynamic, GlobalRuntimeState, Position, Scope};
use std::collections::BTreeMap;

pub struct Checkpoint {
    sim: Sim,
    random: RandomSource,
    slots: [CallbackSlot; 5],
    scope: Scope<'static>,
    state: GlobalRuntimeState,
    cells: IndexMap<String, Dynamic>,
    /// Each shared cell with a copy of its value, which a copy of the scope does not include.
    shared_values: Vec<(Dynamic, Dynamic)>,
    sized_fluids: BTreeMap<Handle, Option<Position>>,
    modules_loaded: usize,
    frames_shown: u64,
}

impl Checkpoint {
    /// Returns `None` if the copy might pass the limit on memory. At worst it doubles what is in use.
    pub fn take(session: &Session, scope: &Scope<'static>, state: &GlobalRuntimeState) -> Option<Self> {
        if session.host.system.memory_in_use() > session.memory.limit() / 3 {
            return None;
        }
        let cells = session.globals.borrow().cells.clone();
        let variables = scope.iter_raw().map(|(.., value)| value).chain(cells.values());
        let shared = variables.filter(|value| value.is_shared() && !value.is_read_only());
        let shared_values = shared.map(|cell| (cell.clone(), cell.flatten_clone())).collect();
        Some(Self {
            sim: session.sim.borrow().clone(),
            random: session.random.borrow().clone(),
            slots: session.playback.slots.borrow().clone(),
            scope: scope.clone(),
            state: state.clone(),
            cells,
            shared_values,
            sized_fluids: session.sized_fluids.borrow().clone(),
            modules_loaded: session.modules.borrow().loaded.len(),
            frames_shown: session.playback.shown.get(),
        })
    }

    /// Frames that were shown or written cannot be taken back, and may have taken long to compute.
    pub fn can_be_restored(&self, session: &Session) -> bool {
        session.playback.shown.get() == self.frames_shown
    }

    /// Unlike the word `restore`, this gives the ids back too, since no variable keeps a handle of the undone objects.
    pub fn restore(self, session: &Session, scope: &mut Scope<'static>, state: &mut GlobalRuntimeState) {
        session.sim.replace(self.sim);
        session.random.replace(self.random);
        session.playback.slots.replace(self.slots);
        session.sized_fluids.replace(self.sized_fluids);
        session.globals.borrow_mut().cells = self.cells;
        // A module may have made objects, so it must run again when it is next imported.
        session.modules.borrow_mut().loaded.truncate(self.modules_loaded);
        (*scope, *state) = (self.scope, self.state);
        for (mut cell, value) in self.shared_values {
            if let Some(mut inside) = cell.write_lock::<Dynamic>() {
                *inside = value;
            }
        }
    }
}
