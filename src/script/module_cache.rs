//! The texts of the standard library, and `Modules`, the modules that a session has loaded.

use super::globals::written_name;
use super::source::Origin;
use rhai::{AST, FnAccess, FnPtr, Module, NativeCallContext, ScriptFuncDef};
use std::rc::Rc;

macro_rules! embed {
    ($($name:literal),*) => { &[$(($name, include_str!(concat!("../../stdlib/", $name, ".rhai")))),*] };
}

/// The name and text of each module of the standard library.
pub const STDLIB: &[(&str, &str)] =
    embed!("billiards", "easing", "effects", "games", "joints", "palettes", "rigs", "soft", "solids");

#[derive(Clone)]
pub struct LoadedModule {
    pub identity: Origin,
    pub text: String,
    pub exported: Rc<Module>,
    /// All of the module's functions, including the private ones.
    pub functions: Rc<Module>,
    /// What sets the module's names apart from those of other files.
    pub suffix: String,
}

#[derive(Default)]
pub struct Modules {
    pub loaded: Vec<Rc<LoadedModule>>,
    /// The modules that have not run to their end, because they are still running or have failed. They cannot be
    /// imported, but the closures that they have made can be called.
    pub unfinished: Vec<Rc<LoadedModule>>,
    /// The chain of imports that is under way.
    pub loading: Vec<Origin>,
    /// The number of modules compiled so far, which gives each its own suffix.
    pub compiled: usize,
}

impl Modules {
    fn all(&self) -> impl Iterator<Item = &Rc<LoadedModule>> {
        self.loaded.iter().chain(&self.unfinished)
    }

    /// Finds the module in which a closure was written.
    pub fn owner_of(&self, closure: &str, arity: usize) -> Option<Rc<LoadedModule>> {
        self.all().find(|module| module.functions.get_script_fn(closure, arity).is_some()).cloned()
    }

    /// Returns a pointer that can be kept, and called from outside the code that gave it. A pointer holds only a name,
    /// so one to a module's function is replaced by one to that function's closure; see `add_closures`.
    pub fn lasting_pointer(&self, context: &NativeCallContext, pointer: &FnPtr) -> FnPtr {
        let closure = context.iter_namespaces().find_map(|namespace| {
            let (.., name, arity, _) = namespace.iter_script_fn_info().find(|info| info.2 == pointer.fn_name())?;
            let is_owner = |module: &&Rc<LoadedModule>| {
                std::ptr::eq(namespace, &*module.functions) || std::ptr::eq(namespace, &*module.exported)
            };
            let owner = self.all().find(is_owner);
            Some(owner.and_then(|module| module.functions.get_script_fn(closure_name(name, &module.suffix), arity)))
        });
        let Some(closure) = closure.flatten() else { return pointer.clone() };
        let mut lasting = FnPtr::from(closure.clone());
        lasting.set_curry(pointer.iter_curry().cloned());
        lasting
    }
}

/// Rhai takes a function for a closure if its name has this form.
fn closure_name(function: &str, suffix: &str) -> String {
    format!("anon${function}{suffix}")
}

/// Adds a copy of each of a module's functions as a closure, which unlike the function can be found from anywhere.
pub fn add_closures(ast: &mut AST, suffix: &str) {
    let mut closures = Module::new();
    for function in ast.iter_fn_def().filter(|function| !function.name.contains('$')) {
        let name = closure_name(&function.name, suffix).into();
        closures.set_script_fn(ScriptFuncDef { name, access: FnAccess::Public, ..(**function).clone() });
    }
    ast.combine(AST::new_from_module(closures));
}

/// Lists the functions and constants that a module offers, without closures and renamed variables.
pub fn exports(module: &Module) -> impl Iterator<Item = &str> {
    let variables = module.iter_var().map(|(name, _)| name).filter(|name| written_name(name) == *name);
    module.iter_script_fn_info().map(|info| info.2).filter(|name| !name.contains('$')).chain(variables)
}
