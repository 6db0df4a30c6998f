//! `import`: finds a module beside the script or in the standard library, and runs it once.

use super::compile::{compile, module_suffix, written_name};
use super::lower::Names;
use super::session::Session;
use super::source::{Origin, Source};
use super::{Outcome, fail};
use crate::suggest::did_you_mean;
use rhai::{Dynamic, Engine, EvalAltResult, EvalContext, GlobalRuntimeState, Module, ModuleResolver, Position, Scope};
use std::path::PathBuf;
use std::rc::Rc;

macro_rules! embed {
    ($($name:literal),*) => { &[$(($name, include_str!(concat!("../../stdlib/", $name, ".rhai")))),*] };
}

/// The name and text of each module of the standard library.
pub const STDLIB: &[(&str, &str)] = embed!("billiards", "easing", "effects", "joints", "palettes", "rigs", "soft");

pub struct Loaded {
    identity: Origin,
    text: String,
    pub exported: Rc<Module>,
    /// Private functions too.
    pub functions: Rc<Module>,
}

#[derive(Default)]
pub struct Modules {
    pub loaded: Vec<Rc<Loaded>>,
    /// The chain of imports that is under way.
    loading: Vec<Origin>,
    compiled: usize,
}

impl Modules {
    /// The module in which a closure was written.
    pub fn owner_of(&self, closure: &str, arity: usize) -> Option<Rc<Loaded>> {
        self.loaded.iter().find(|module| module.functions.get_script_fn(closure, arity).is_some()).cloned()
    }
}

pub fn exports(module: &Module) -> impl Iterator<Item = &str> {
    let variables = module.iter_var().map(|(name, _)| name).filter(|name| written_name(name) == *name);
    module.iter_script_fn_info().map(|info| info.2).filter(|name| !name.contains('$')).chain(variables)
}

pub struct Resolver(pub Rc<Session>);

impl Resolver {
    fn find(&self, name: &str, position: Position) -> Outcome<Source> {
        let file = PathBuf::from(if name.ends_with(".rhai") { name.into() } else { format!("{name}.rhai") });
        let bare = name.trim_start_matches("stdlib/").trim_end_matches(".rhai");
        let built_in =
            STDLIB.iter().find(|module| module.0 == bare).map(|(name, text)| Source::new(Origin::Stdlib(name), text));
        let importer = self.0.locate(position).map(|location| location.source.origin.clone());
        // The library's own imports never pick up a user's file, and a scene may bear the name of a module that it uses.
        let prefers_built_in = |path: &PathBuf| {
            built_in.is_some()
                && (matches!(importer, Some(Origin::Stdlib(_))) || importer == Some(Origin::File(path.clone())))
        };
        match self.0.find_file(&file, position).filter(|path| !prefers_built_in(path)) {
            Some(path) => Source::read(&path).map_err(|error| fail(format!("cannot read {}: {error}", path.display()))),
            None => built_in.ok_or_else(|| {
                let folders =
                    self.0.search_folders(position).into_iter().filter_map(|folder| folder.join(".").read_dir().ok());
                let files = folders
                    .flatten()
                    .flatten()
                    .filter_map(|entry| Some(entry.file_name().to_str()?.strip_suffix(".rhai")?.to_string()));
                let guess = did_you_mean(name, files.chain(STDLIB.iter().map(|module| module.0.to_string())));
                fail(format!(
                    "no module {name:?}: there is no {} beside the script, and none in the standard library{guess}",
                    file.display()
                ))
            }),
        }
    }

    fn load(&self, engine: &Engine, source: Source, level: usize) -> Outcome<Rc<Module>> {
        let session = &self.0;
        let identity = match &source.origin {
            Origin::File(path) => Origin::File(path.canonicalize().unwrap_or_else(|_| path.clone())),
            other => other.clone(),
        };
        let mut modules = session.modules.borrow_mut();
        // A file that was edited since is run again, which is what the REPL needs.
        if let Some(known) =
            modules.loaded.iter().rfind(|known| known.identity == identity && known.text == source.text)
        {
            return Ok(known.exported.clone());
        }
        if modules.loading.contains(&identity) {
            return Err(fail(format!("{} imports itself, directly or through other modules", source.origin)));
        }
        modules.loading.push(identity.clone());
        modules.compiled += 1;
        let mut names = Names { suffix: module_suffix(modules.compiled), ..Names::default() };
        drop(modules);

        let source = Rc::new(source);
        let compiled = compile(engine, session, &source, &mut names);
        let result: Outcome<Loaded> = compiled
            .map_err(|diagnostic| EvalAltResult::ErrorSystem(String::new(), Box::new(diagnostic)).into())
            .and_then(|ast| {
                let mut state = engine.new_global_runtime_state();
                state.level = level;
                let module = Module::eval_ast_as_new_raw(engine, &mut Scope::new(), &mut state, &ast);
                let mut module = module.map_err(|error| match *error {
                    _ if error.is_system_exception() => error,
                    _ => EvalAltResult::ErrorInModule(source.origin.to_string(), error, Position::NONE).into(),
                })?;
                let variables: Vec<_> =
                    module.iter_var().map(|(name, value)| (written_name(name).to_string(), value.clone())).collect();
                variables.into_iter().for_each(|(name, value)| _ = module.set_var(name, value));
                module.build_index();
                Ok(Loaded {
                    identity,
                    text: source.text.clone(),
                    exported: Rc::new(module),
                    functions: ast.shared_lib().clone(),
                })
            });
        let mut modules = session.modules.borrow_mut();
        modules.loading.pop();
        Ok(modules.loaded.push_mut(Rc::new(result?)).exported.clone())
    }

    fn import(&self, engine: &Engine, name: &str, position: Position, level: usize) -> Outcome<Rc<Module>> {
        self.find(name, position).and_then(|source| self.load(engine, source, level)).map_err(|mut error| {
            error.set_position(position);
            error
        })
    }
}

impl ModuleResolver for Resolver {
    fn resolve(&self, engine: &Engine, _: Option<&str>, name: &str, position: Position) -> Outcome<Rc<Module>> {
        self.import(engine, name, position, 0)
    }

    fn resolve_raw(
        &self,
        engine: &Engine,
        state: &mut GlobalRuntimeState,
        _: &mut Scope,
        name: &str,
        position: Position,
    ) -> Outcome<Rc<Module>> {
        self.import(engine, name, position, state.level)
    }
}

/// Rhai looks for a closure's code only among the caller's functions, and so misses one that a module handed back.
pub fn call_closure(
    session: &Session,
    name: &str,
    arguments: &mut [&mut Dynamic],
    is_method: bool,
    mut context: EvalContext,
) -> Outcome<Option<Dynamic>> {
    if !name.contains('$') {
        return Ok(None);
    }
    let arity = arguments.len().saturating_sub(is_method.into());
    let in_module = session.modules.borrow().owner_of(name, arity).map(|module| module.exported.clone());
    let users =
        || Some(session.functions.borrow().clone()).filter(|functions| functions.get_script_fn(name, arity).is_some());
    let Some(owner) = in_module.or_else(users) else { return Ok(None) };
    context
        .new_frame()
        .with_new_caching_layer()
        .with_namespace(owner)
        .call_fn_raw(name, is_method, is_method, arguments)
        .map(Some)
}
