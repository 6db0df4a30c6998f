//! The only module that knows Rhai: it compiles and runs scripts, and gives them the words of the language.

mod advice;
mod caller;
mod compile;
mod convert;
mod diagnostic;
mod explain;
mod frames;
pub mod help;
mod kernel;
pub mod live;
mod lower;
mod modules;
mod outputs;
mod play;
mod session;
mod source;
mod stack;
pub mod syntax;
mod traces;
mod watch;
mod words;

pub use diagnostic::{Diagnostic, Failure};
pub use outputs::{Outputs, Shared};
pub use session::{Config, Console, Display, Session, StandardStreams};
pub use source::{Origin, Source};
pub use watch::Watch;

use crate::interrupt::Interrupt;
use caller::Caller;
use frames::Halt;
use lower::Names;
use rhai::{
    AST, Caches, Dynamic, Engine, EvalAltResult, EvalContext, Expr, GlobalRuntimeState, Position, Scope, StmtBlock,
};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::rc::Rc;

type Outcome<T = Dynamic> = Result<T, Box<EvalAltResult>>;

/// What must be left of the stack for native code at the deepest call.
const STACK_RESERVE: usize = 16 << 20;
const MAX_CALL_DEPTH: usize = 10_000;
const MAX_EXPRESSION_DEPTH: usize = 2_000;

/// An error that a script can catch, and that Rhai gives the position of the call.
fn fail(message: impl ToString) -> Box<EvalAltResult> {
    EvalAltResult::ErrorRuntime(message.to_string().into(), Position::NONE).into()
}

/// An engine with the variables, functions and imports that all its input has left so far.
pub struct Runtime {
    engine: Engine,
    scope: Scope<'static>,
    state: GlobalRuntimeState,
    pub session: Rc<Session>,
    /// After a run-time error: the byte of the input in the statement that failed.
    pub failed_at: Option<usize>,
}

impl Runtime {
    pub fn new(config: Config, console: Rc<dyn Console>, interrupt: Interrupt) -> Self {
        let session = Rc::new(Session::new(config, console, interrupt));
        let engine = new_engine(&session);
        let mut state = engine.new_global_runtime_state();
        state.lib.push(session.functions.borrow().clone());
        Self { engine, scope: Scope::new(), state, session, failed_at: None }
    }

    /// Compiles without running.
    pub fn check(&mut self, source: Source) -> Result<(), Failure> {
        self.guarded(|runtime| {
            let source = Rc::new(source);
            compile::compile(&runtime.engine, &runtime.session, &source, &mut runtime.names())?;
            runtime.session.sources.borrow_mut().release(&source);
            Ok(())
        })
    }

    /// Returns the value of the last statement as the REPL shows it, if it has one.
    pub fn eval(&mut self, source: Source) -> Result<Option<String>, Failure> {
        self.guarded(|runtime| {
            runtime.failed_at = None;
            let (source, mut names) = (Rc::new(source), runtime.names());
            let ast = compile::compile(&runtime.engine, &runtime.session, &source, &mut names)?;
            runtime.adopt(&ast, names);
            let result = runtime.execute(&ast).map_err(|error| explain::failure(runtime, *error));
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

    /// Gives a turn to the window that plays beside the prompt.
    pub fn play_on(&mut self, live: &live::Live) -> Result<(), Failure> {
        self.with_caller(|session, caller| play::play_on(session, caller, live))
    }

    fn with_caller(&mut self, work: impl FnOnce(&Session, &Caller) -> Outcome<()>) -> Result<(), Failure> {
        self.guarded(|runtime| {
            let caller = Caller::new(&runtime.engine, &runtime.state);
            work(&runtime.session, &caller).map_err(|error| explain::failure(runtime, *error))
        })
    }

    /// The script's variables and functions, for completion.
    pub fn own_names(&self) -> Vec<String> {
        let Names { variables, functions, .. } = self.names();
        let modules = self
            .state
            .iter_imports()
            .flat_map(|(alias, module)| modules::exports(module).map(move |name| format!("{alias}::{name}")));
        variables.into_iter().chain(functions).chain(modules).filter(|name| !name.contains('$')).collect()
    }

    fn names(&self) -> Names {
        Names {
            shared: self.session.globals.borrow().wanted.clone(),
            suffix: String::new(),
            is_local: false,
            functions: self.session.functions.borrow().iter_script_fn_info().map(|info| info.2.to_string()).collect(),
            variables: self.scope.iter_raw().map(|(name, ..)| name.to_string()).collect(),
        }
    }

    /// Takes over the functions of new input, and shares the older variables that they use.
    fn adopt(&mut self, ast: &AST, names: Names) {
        let mut globals = self.session.globals.borrow_mut();
        names.shared.iter().for_each(|name| globals.share(&mut self.scope, name));
        globals.wanted = names.shared;
        let mut functions = self.session.functions.borrow_mut();
        for function in ast.iter_fn_def() {
            Rc::make_mut(&mut functions).set_script_fn(function.clone());
            frames::note_definition(&self.session, function);
        }
        self.state.lib[0] = functions.clone();
    }

    /// Evaluates in place, so that variables and imports outlive the input, also after an error.
    fn execute(&mut self, ast: &AST) -> Outcome {
        let mut caches = Caches::new();
        let mut context = EvalContext::new(&self.engine, &mut self.state, &mut caches, &mut self.scope, None);
        let result = ast.statements().iter().try_fold(Dynamic::UNIT, |_, statement| {
            let block = Expr::Stmt(Box::new(StmtBlock::new([statement.clone()], Position::NONE, Position::NONE)));
            #[allow(deprecated, reason = "Rhai marks its volatile API so; the version is pinned")]
            context.eval_expression_tree_raw(&(&block).into(), false).map_err(|mut error| {
                self.failed_at = self.session.locate(statement.position()).map(|location| location.span.start);
                if error.position().is_none() {
                    error.set_position(statement.position());
                }
                error
            })
        });
        result.or_else(|error| if let EvalAltResult::Return(value, _) = *error { Ok(value) } else { Err(error) })
    }

    /// Runs on the large stack. A panic inside Rhai, which some uses of a locked variable reach, becomes an error.
    fn guarded<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T, Failure>) -> Result<T, Failure> {
        let outcome = stacker::grow(stack::size_for(self.session.config.memory), || {
            catch_unwind(AssertUnwindSafe(|| work(self)))
        });
        outcome.unwrap_or_else(|panic| {
            self.session.playback.recover(&self.session);
            self.state.lib.truncate(1);
            Err(explain::panic(panic.as_ref()).into())
        })
    }
}

/// The script's values are dropped on the large stack too.
impl Drop for Runtime {
    fn drop(&mut self) {
        stacker::grow(stack::size_for(self.session.config.memory), || {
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

    let shared = session.clone();
    engine.on_var(move |name, index, context| compile::resolve_variable(&shared, name, index, context));
    let shared = session.clone();
    engine.on_missing_function(move |name, arguments, is_method, context| {
        modules::call_closure(&shared, name, arguments, is_method, context)
    });
    let shared = session.clone();
    engine.on_print(move |line| shared.print(line));
    let shared = session.clone();
    engine.on_debug(move |line, _, _| shared.print(line));
    let shared = session.clone();
    engine.on_progress(move |operations| {
        let halt = match shared.print_error.get() {
            Some(kind) => Halt::CannotPrint(kind),
            None if shared.interrupt.check().is_err() => Halt::Interrupted,
            None if operations % 64 == 0 && stacker::remaining_stack().is_some_and(|left| left < STACK_RESERVE) => {
                Halt::TooDeep
            }
            None if operations % 65_536 == 0 && shared.has_stale_files() => Halt::Restart,
            None => return None,
        };
        Some(Dynamic::from(halt))
    });
    engine
}
