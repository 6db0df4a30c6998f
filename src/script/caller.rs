//! `Caller` calls a script's functions from native code.

use super::Outcome;
use rhai::{Caches, Dynamic, Engine, EvalContext, FnPtr, GlobalRuntimeState, NativeCallContext, Scope};
use std::cell::RefCell;

/// Keeps Rhai's state and its cache of resolved functions from call to call, which `FnPtr::call` would rebuild.
pub struct Caller<'a> {
    engine: &'a Engine,
    state: RefCell<(GlobalRuntimeState, Caches)>,
}

impl<'a> Caller<'a> {
    pub fn new(engine: &'a Engine, state: &GlobalRuntimeState) -> Self {
        Self { engine, state: RefCell::new((state.clone(), Caches::new())) }
    }

    pub fn engine(&self) -> &Engine {
        self.engine
    }

    pub fn within(context: &'a NativeCallContext) -> Self {
        Self::new(context.engine(), context.global_runtime_state())
    }

    /// Makes `functions` the only ones that calls can find. If a module started the run, its own functions would
    /// otherwise hide the user's callbacks.
    pub fn see_only(&self, functions: std::rc::Rc<rhai::Module>) {
        self.state.borrow_mut().0.lib = [functions].into_iter().collect();
    }

    fn with_context<R>(&self, work: impl FnOnce(&mut EvalContext) -> R) -> R {
        let (state, caches) = &mut *self.state.borrow_mut();
        work(&mut EvalContext::new(self.engine, state, caches, &mut Scope::new(), None))
    }

    pub fn call(&self, function: &FnPtr, arguments: impl IntoIterator<Item = Dynamic>) -> Outcome {
        self.call_named(function.fn_name(), function.iter_curry().cloned().chain(arguments))
    }

    pub fn call_named(&self, name: &str, arguments: impl IntoIterator<Item = Dynamic>) -> Outcome {
        let mut arguments: Vec<Dynamic> = arguments.into_iter().collect();
        let mut references: Vec<&mut Dynamic> = arguments.iter_mut().collect();
        self.with_context(|context| context.call_fn_raw(name, false, false, &mut references)).map(Dynamic::flatten)
    }

    /// Calls an operator or a getter, which `call_named` would reject because its name is not an identifier.
    pub fn call_native(&self, name: &str, mut arguments: Vec<Dynamic>) -> Outcome {
        let mut references: Vec<&mut Dynamic> = arguments.iter_mut().collect();
        self.with_context(|context| context.call_native_fn_raw(name, false, &mut references))
    }

    pub fn import(&self, alias: &str) -> Option<std::rc::Rc<rhai::Module>> {
        let state = &self.state.borrow().0;
        state.get_shared_import(state.find_import(alias)?)
    }
}
