//! `Runtime`, the entry to the interpreter: it evaluates sources, runs frames, and lets a host step them one by one.

use super::caller::Caller;
use super::checkpoint::Checkpoint;
use super::diagnostic::Failure;
use super::error::{Halt, MAX_CALL_DEPTH, MAX_EXPRESSION_DEPTH, Outcome};
use super::explain::ErrorContext;
use super::host::Host;
use super::live::Step;
use super::lower::ScriptNames;
use super::module_cache::exports;
use super::session::{Config, Session};
use super::source::Source;
use super::suspension::SuspendedScript;
use super::syntax_errors::without_closure_names;
use super::{advice, compile, direct, explain, frames, help, modules, play, slips, syntax, words};
use crate::base::interrupt::Interrupt;
use rhai::{
    AST, Caches, Dynamic, Engine, EvalAltResult, EvalContext, Expr, GlobalRuntimeState, Position, Scope, Stmt,
    StmtBlock,
};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::rc::Rc;
use std::time::Duration;

/// A Rhai engine, with the variables, functions and imports of all the input that it has evaluated.
pub struct Runtime {
    engine: Engine,
    scope: Scope<'static>,
    state: GlobalRuntimeState,
    pub session: Rc<Session>,
    /// After a run-time error, the byte offset in the input of the first statement that has had no effect
    /// or not all of it.
    pub failed_at: Option<usize>,
    suspended: Option<SuspendedScript>,
}

impl Runtime {
    pub fn new(config: Config, host: Host, interrupt: Interrupt) -> Self {
        let session = Rc::new(Session::new(config, host, interrupt, help::about));
        let engine = new_engine(&session);
        let mut state = engine.new_global_runtime_state();
        state.lib.push(session.functions.borrow().clone());
        Self { engine, scope: Scope::new(), state, session, failed_at: None, suspended: None }
    }

    /// Compiles without running.
    pub fn check(&mut self, source: Source) -> Result<(), Failure> {
        let source = Rc::new(source);
        self.compile_only(&source)?;
        slips::warn_of_scene(&self.session, &source);
        self.session.give_held_warnings();
        Ok(())
    }

    /// Whether a source compiles. Nothing is reported.
    pub fn parses(&mut self, source: Source) -> bool {
        self.compile_only(&Rc::new(source)).is_ok()
    }

    fn compile_only(&mut self, source: &Rc<Source>) -> Result<(), Failure> {
        self.guarded(|runtime| {
            runtime.compile(source, &mut runtime.names())?;
            runtime.session.sources.borrow_mut().release(source);
            Ok(())
        })
    }

    fn compile(&self, source: &Rc<Source>, names: &mut ScriptNames) -> Result<AST, Failure> {
        compile::compile(&self.engine, &self.session, source, names)
            .map_err(|diagnostic| self.error_context().explain_syntax(diagnostic).into())
    }

    /// Runs a source, and returns the value of its last statement as the REPL shows it, if it has one.
    pub fn eval(&mut self, source: Source) -> Result<Option<String>, Failure> {
        self.eval_with(source, |runtime, ast| {
            runtime.execute(ast.statements()).map_err(|error| runtime.explain(*error))
        })
    }

    /// Runs a source as `eval` does, but takes it back if it fails for an unknown name, since the user will mend it and
    /// run all of it again. What can be repeated without harm stays: its functions, and the plain values that it starts
    /// by declaring.
    pub fn eval_or_undo(&mut self, source: Source) -> Result<Option<String>, Failure> {
        let kept_bytes = syntax::end_of_plain_declarations(&source.text);
        self.eval_with(source, |runtime, ast| {
            let is_kept = |statement: &&Stmt| {
                runtime.session.locate(statement.position()).is_some_and(|place| place.span.start < kept_bytes)
            };
            let (kept, rest) = ast.statements().split_at(ast.statements().iter().take_while(is_kept).count());
            runtime.execute(kept).map(drop).map_err(|error| runtime.explain(*error))?;
            let checkpoint = Checkpoint::take(&runtime.session, &runtime.scope, &runtime.state);
            runtime.execute(rest).map_err(|error| {
                let is_unknown_name = runtime.error_context().is_unknown_name(&error);
                let mut failure = runtime.explain(*error);
                if let Some(checkpoint) =
                    checkpoint.filter(|it| is_unknown_name && it.can_be_restored(&runtime.session))
                {
                    checkpoint.restore(&runtime.session, &mut runtime.scope, &mut runtime.state);
                    let first = rest.first().and_then(|statement| runtime.session.locate(statement.position()));
                    let was_first = runtime.failed_at.replace(kept_bytes) == first.map(|place| place.span.start);
                    if let (Failure::Error(diagnostic), false) = (&mut failure, was_first) {
                        diagnostic.notes.push("the earlier statements of this input were undone too".into());
                    }
                }
                failure
            })
        })
    }

    fn eval_with(
        &mut self,
        source: Source,
        run: impl FnOnce(&mut Self, &AST) -> Result<Dynamic, Failure>,
    ) -> Result<Option<String>, Failure> {
        self.guarded(|runtime| {
            runtime.failed_at = None;
            let (source, mut names) = (Rc::new(source), runtime.names());
            let ast = runtime.compile(&source, &mut names)?;
            slips::warn_of_scene(&runtime.session, &source);
            runtime.adopt(&ast, names);
            let result = run(runtime, &ast);
            runtime.session.give_held_warnings();
            if let (Ok(_), Some(last)) = (&result, ast.statements().last()) {
                advice::advise_on_fluids(&runtime.session, last.position());
            }
            if !ast.has_functions() {
                runtime.session.sources.borrow_mut().release(&source);
                runtime.session.forget_released_warnings();
            }
            result.map(|value| (!value.is_unit()).then(|| words::readable(&value)))
        })
    }

    /// Runs frames as `run(count)` does.
    pub fn run_frames(&mut self, count: u64) -> Result<(), Failure> {
        self.with_caller(|session, caller| play::run(session, caller, count, Position::NONE))
    }

    /// Plays as `interaction` does.
    pub fn interact(&mut self) -> Result<(), Failure> {
        self.with_caller(|session, caller| play::interact(session, caller, words::DEFAULT_INTERACTION, Position::NONE))
    }

    /// Advances an `interaction` that the host drives (see `WindowMode::HostDriven`) by at most one frame.
    ///
    /// It handles the pending input, and runs and presents the next frame if that is due. To pace the frames it waits
    /// for input for at most `max_wait`, so with zero it never blocks. An error or `stop()` pauses the interaction.
    pub fn step(&mut self, max_wait: Duration) -> Result<Step, Failure> {
        self.with_caller(|session, caller| play::step(session, caller, max_wait))
    }

    /// Runs a source for a web page, until it waits at a `run` or an `interaction`. `advance` carries it on from there.
    pub fn start(&mut self, source: Source) -> Result<(), Failure> {
        self.guarded(|runtime| {
            let (source, mut names) = (Rc::new(source), runtime.names());
            let ast = runtime.compile(&source, &mut names)?;
            slips::warn_of_scene(&runtime.session, &source);
            runtime.adopt(&ast, names);
            runtime.suspended = Some(SuspendedScript::new(ast));
            runtime.resume()
        })
    }

    /// Runs the next frame of a web page if it is due, and then the statements that were waiting for it. It never waits.
    pub fn advance(&mut self) -> Result<Step, Failure> {
        let step = self.with_caller(play::step_page)?;
        if self.session.playback.pending_run.get().is_none() {
            self.guarded(Self::resume)?;
        }
        Ok(step)
    }

    /// Whether the source that was given to `start` has yet to end.
    pub fn is_suspended(&self) -> bool {
        self.suspended.is_some()
    }

    pub fn has_statements_after_interaction(&self) -> bool {
        self.session.playback.pending_run.get().is_some_and(|run| run.end.is_none())
            && self.suspended.as_ref().is_some_and(|script| script.next < script.ast.statements().len())
    }

    /// Makes the next `advance` end the run at which the script waits, as `stop()` would.
    pub fn end_pending_run(&self) {
        self.session.playback.is_stopping.set(true);
    }

    fn resume(&mut self) -> Result<(), Failure> {
        let Some(mut script) = self.suspended.take() else { return Ok(()) };
        let session = self.session.clone();
        while script.next < script.ast.statements().len() {
            session.playback.suspension_points.replace(Some(script.tail_calls()));
            let result = match self.execute_until_return(&script.ast.statements()[script.next..][..1]) {
                Err(error) if matches!(*error, EvalAltResult::Return(..)) => Err(Failure::Finished),
                result => result.map(drop).map_err(|error| self.explain(*error)),
            };
            session.playback.suspension_points.take();
            session.give_held_warnings();
            result?;
            script.next += 1;
            if session.playback.pending_run.get().is_some() {
                self.suspended = Some(script);
                return Ok(());
            }
        }
        script.ast.statements().last().into_iter().for_each(|last| advice::advise_on_fluids(&session, last.position()));
        Ok(())
    }

    fn error_context(&self) -> ErrorContext<'_> {
        let Self { engine, scope, state, session, .. } = self;
        ErrorContext { engine, scope, state, session }
    }

    fn explain(&self, error: EvalAltResult) -> Failure {
        explain::failure(&self.error_context(), error)
    }

    fn with_caller<T>(&mut self, work: impl FnOnce(&Session, &Caller) -> Outcome<T>) -> Result<T, Failure> {
        self.guarded(|runtime| {
            let caller = Caller::new(&runtime.engine, &runtime.state);
            work(&runtime.session, &caller).map_err(|error| runtime.explain(*error))
        })
    }

    /// Lists the script's variables and functions, for completion in the REPL.
    pub fn user_names(&self) -> Vec<String> {
        let ScriptNames { variables, functions, .. } = self.names();
        let modules = self
            .state
            .iter_imports()
            .flat_map(|(alias, module)| exports(module).map(move |name| format!("{alias}::{name}")));
        variables.into_iter().chain(functions).chain(modules).filter(|name| !name.contains('$')).collect()
    }

    fn names(&self) -> ScriptNames {
        ScriptNames {
            shared: self.session.globals.borrow().free_names.clone(),
            suffix: String::new(),
            is_local: false,
            functions: self.session.functions.borrow().iter_script_fn_info().map(|info| info.2.to_string()).collect(),
            variables: self.scope.iter_raw().map(|(name, ..)| name.to_string()).collect(),
        }
    }

    /// Adds the functions of new input to the session, and shares the existing variables that they use.
    fn adopt(&mut self, ast: &AST, names: ScriptNames) {
        let mut globals = self.session.globals.borrow_mut();
        names.shared.iter().for_each(|name| globals.share(&mut self.scope, name));
        globals.free_names = names.shared;
        let mut functions = self.session.functions.borrow_mut();
        for function in direct::translate_functions(&self.engine, &self.session, ast) {
            Rc::make_mut(&mut functions).set_script_fn(function);
        }
        ast.iter_fn_def().for_each(|function| frames::note_definition(&self.session, function));
        self.state.lib[0] = functions.clone();
    }

    /// Evaluates each statement in the runtime's own scope, so that variables and imports outlive the input, even after
    /// an error.
    fn execute(&mut self, statements: &[Stmt]) -> Outcome {
        let result = self.execute_until_return(statements);
        result.or_else(|error| if let EvalAltResult::Return(value, _) = *error { Ok(value) } else { Err(error) })
    }

    /// A `return` comes back as the error by which Rhai signals it.
    fn execute_until_return(&mut self, statements: &[Stmt]) -> Outcome {
        let mut caches = Caches::new();
        let mut context = EvalContext::new(&self.engine, &mut self.state, &mut caches, &mut self.scope, None);
        statements.iter().try_fold(Dynamic::UNIT, |_, statement| {
            let translated = direct::translate_statement(statement);
            let block = Expr::Stmt(Box::new(StmtBlock::new([translated], Position::NONE, Position::NONE)));
            #[allow(deprecated, reason = "Rhai marks its volatile API so; the version is pinned")]
            context.eval_expression_tree_raw(&(&block).into(), false).map_err(|mut error| {
                self.failed_at = self.session.locate(statement.position()).map(|location| location.span.start);
                if error.position().is_none() {
                    error.set_position(statement.position());
                }
                error
            })
        })
    }

    /// Runs `work` on the host's stack for scripts. Rhai panics on some uses of a locked variable; that becomes an
    /// error.
    fn guarded<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T, Failure>) -> Result<T, Failure> {
        let outcome = self.session.clone().on_script_stack(|| catch_unwind(AssertUnwindSafe(|| work(self))));
        outcome.unwrap_or_else(|panic| {
            self.session.playback.recover(&mut self.session.world_mut());
            self.state.lib.truncate(1);
            Err(explain::panic(panic.as_ref()).into())
        })
    }
}

/// Dropping a deeply nested value recurses, so that too happens on the stack for scripts.
impl Drop for Runtime {
    fn drop(&mut self) {
        self.session.on_script_stack(|| {
            self.scope.clear();
            self.state = self.engine.new_global_runtime_state();
            self.session.drop_values();
        });
    }
}

#[allow(deprecated, reason = "Rhai marks its volatile API so; the version is pinned")]
fn new_engine(session: &Rc<Session>) -> Engine {
    let mut engine = Engine::new();
    engine.set_max_call_levels(MAX_CALL_DEPTH).set_max_expr_depths(MAX_EXPRESSION_DEPTH, MAX_EXPRESSION_DEPTH);
    // The optimiser would drop a statement that is only a misspelt word, and so hide the mistake.
    engine.set_optimization_level(rhai::OptimizationLevel::None);
    engine.set_module_resolver(modules::Resolver(session.clone()));
    words::register(&mut engine, session);
    direct::register(&mut engine, session);

    let shared = session.clone();
    engine.on_var(move |name, index, context| compile::resolve_variable(&shared, name, index, context));
    let shared = session.clone();
    engine.on_missing_function(move |name, arguments, is_method, context| {
        modules::call_closure(&shared, name, arguments, is_method, context)
    });
    let shared = session.clone();
    engine.on_print(move |line| shared.print(&without_closure_names(line)));
    let shared = session.clone();
    engine.on_debug(move |line, _, _| shared.print(&without_closure_names(line)));
    let shared = session.clone();
    engine.on_progress(move |operations| {
        let is_calm = operations % 64 != 0 && shared.print_error.get().is_none() && shared.interrupt.check().is_ok();
        if is_calm { None } else { reason_to_halt(&shared, operations) }
    });
    engine
}

/// This is kept out of line, because Rhai asks for progress at each of its operations.
#[inline(never)]
fn reason_to_halt(session: &Session, operations: u64) -> Option<Dynamic> {
    let halt = match session.print_error.get() {
        Some(kind) => Halt::CannotPrint(kind),
        None if session.interrupt.check().is_err() => Halt::Interrupted,
        None if session.host.system.is_stack_low() => Halt::TooDeep,
        None if operations.is_multiple_of(65_536) && session.has_stale_files() => Halt::Restart,
        None => return None,
    };
    Some(Dynamic::from(halt))
}
