//! Implements `import`. `Resolver` finds a module beside the script or in the standard library, and runs it once.

use super::compile::compile;
use super::direct::translate_functions;
use super::globals::{module_suffix, written_name};
use super::lower::ScriptNames;
use super::module_cache::{LoadedModule, STDLIB, add_closures};
use super::session::Session;
use super::source::{Origin, Source};
use super::{Outcome, fail};
use crate::base::suggest::did_you_mean;
use rhai::{
    AST, Dynamic, Engine, EvalAltResult, EvalContext, GlobalRuntimeState, Module, ModuleResolver, Position, Scope,
};
use std::path::PathBuf;
use std::rc::Rc;

pub struct Resolver(pub Rc<Session>);

impl Resolver {
    fn find(&self, name: &str, position: Position) -> Outcome<Source> {
        let file = PathBuf::from(if name.ends_with(".rhai") { name.into() } else { format!("{name}.rhai") });
        let bare = name.trim_start_matches("stdlib/").trim_end_matches(".rhai");
        let built_in =
            STDLIB.iter().find(|module| module.0 == bare).map(|(name, text)| Source::new(Origin::Stdlib(name), text));
        let importer = self.0.locate(position).map(|location| location.source.origin.clone());
        // An import in the standard library never picks up a user's file. And a scene may have the same name as a
        // standard module that it imports, in which case it does not mean itself.
        let prefers_built_in = |path: &PathBuf| {
            built_in.is_some()
                && (matches!(importer, Some(Origin::Stdlib(_))) || importer == Some(Origin::File(path.clone())))
        };
        match self.0.find_file(&file, position).filter(|path| !prefers_built_in(path)) {
            Some(path) => Source::read(&*self.0.host.files, &path)
                .map_err(|error| fail(format!("cannot read {}: {error}", path.display()))),
            None => built_in.ok_or_else(|| {
                let files = &self.0.host.files;
                let entries = self.0.search_folders(position).into_iter().flat_map(|folder| files.list(&folder));
                let modules = entries.filter_map(|entry| Some(entry.to_str()?.strip_suffix(".rhai")?.to_string()));
                let guess = did_you_mean(name, modules.chain(STDLIB.iter().map(|module| module.0.to_string())));
                let no_file = format!("there is no {} beside the script", file.display());
                fail(match files.why_unavailable() {
                    Some(reason) => format!("no module {name:?} is in the standard library, and {reason}{guess}"),
                    None => format!("no module {name:?}: {no_file}, and none in the standard library{guess}"),
                })
            }),
        }
    }

    fn load(&self, engine: &Engine, source: Source, level: usize) -> Outcome<Rc<Module>> {
        let session = &self.0;
        let identity = match &source.origin {
            Origin::File(path) => Origin::File(session.host.files.canonical(path).unwrap_or_else(|_| path.clone())),
            other => other.clone(),
        };
        let mut modules = session.modules.borrow_mut();
        // A file that has been edited since it was loaded is run again, so that the REPL can import it anew.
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
        let mut names = ScriptNames { suffix: module_suffix(modules.compiled), ..ScriptNames::default() };
        drop(modules);

        let source = Rc::new(source);
        let result = compile(engine, session, &source, &mut names)
            .map_err(|diagnostic| EvalAltResult::ErrorSystem(String::new(), Box::new(diagnostic)).into())
            .and_then(|mut ast| {
                super::slips::warn_of_slips(session, &source);
                let mut translated = Module::new();
                translate_functions(engine, session, &ast).into_iter().for_each(|it| _ = translated.set_script_fn(it));
                ast.combine(AST::new_from_module(translated));
                add_closures(&mut ast, &names.suffix);
                let (text, functions) = (source.text.clone(), ast.shared_lib().clone());
                let module =
                    LoadedModule { identity, text, exported: functions.clone(), functions, suffix: names.suffix };
                self.run(engine, &ast, module, level).map_err(|error| match *error {
                    _ if error.is_system_exception() => error,
                    _ => EvalAltResult::ErrorInModule(source.origin.to_string(), error, Position::NONE).into(),
                })
            });
        session.modules.borrow_mut().loading.pop();
        result
    }

    /// Runs a module's top level, and returns what it exports. Its closures can be called from the start, since it may
    /// paint with them or install them.
    fn run(&self, engine: &Engine, ast: &AST, module: LoadedModule, level: usize) -> Outcome<Rc<Module>> {
        let module = Rc::new(module);
        self.0.modules.borrow_mut().unfinished.push(module.clone());
        let mut state = engine.new_global_runtime_state();
        state.level = level;
        let mut exported = Module::eval_ast_as_new_raw(engine, &mut Scope::new(), &mut state, ast)?;
        let variables: Vec<_> =
            exported.iter_var().map(|(name, value)| (written_name(name).to_string(), value.clone())).collect();
        variables.into_iter().for_each(|(name, value)| _ = exported.set_var(name, value));
        exported.build_index();

        let mut modules = self.0.modules.borrow_mut();
        modules.unfinished.retain(|other| !Rc::ptr_eq(other, &module));
        let loaded = LoadedModule { exported: Rc::new(exported), ..Rc::unwrap_or_clone(module) };
        Ok(modules.loaded.push_mut(Rc::new(loaded)).exported.clone())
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

/// Calls a closure that Rhai did not find. Rhai looks for a closure's code only among the caller's functions, and so
/// misses one that a module returned. The names of closures contain a `$`.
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
