//! Compiles a text so that its functions can share its top-level variables.
//!
//! Rhai's functions see only their parameters. The names that they use beyond those are found in a first compilation.
//! In a second one, each top-level declaration of such a name is followed by a marker that turns the variable into a
//! shared cell and files it here, where the variable resolver finds it.

use super::diagnostic::Diagnostic;
use super::lower::{Names, SHARE, Tokens, lower};
use super::session::Session;
use super::source::{Location, Source};
use super::words;
use super::{Outcome, explain};
use rhai::{
    AST, ASTNode, Dynamic, Engine, EvalAltResult, EvalContext, Expr, Module, Position, Scope, ScriptFuncDef, Stmt,
};
use std::collections::{BTreeSet, HashMap};
use std::rc::Rc;

/// Follows a module's shared names, with the module's number.
const MODULE_MARK: &str = "__in_module_";

/// No variable can have this name.
const EVAL: &str = "eval";

pub fn module_suffix(number: usize) -> String {
    format!("{MODULE_MARK}{number}")
}

/// A variable's name as the user wrote it.
pub fn written_name(name: &str) -> &str {
    name.split_once(MODULE_MARK).map_or(name, |(written, _)| written)
}

#[derive(Default)]
pub struct Globals {
    /// The names that the user's functions use and do not declare.
    pub wanted: BTreeSet<String>,
    cells: HashMap<String, Dynamic>,
    /// Closures capture `time` like any variable, so each bare word is a cell that is refreshed before every read.
    bare_words: HashMap<&'static str, Dynamic>,
}

impl Globals {
    pub fn share(&mut self, scope: &mut Scope, name: &str) {
        let cell = match scope.get_mut(name) {
            Some(variable) => {
                *variable = variable.take().into_shared();
                variable.clone()
            }
            None => match scope.get(name) {
                Some(constant) => constant.flatten_clone().into_read_only().into_shared(),
                None => return,
            },
        };
        self.cells.insert(name.into(), cell);
    }
}

/// The value of a name that is no local variable.
pub fn global_value(session: &Session, name: &str) -> Outcome<Option<Dynamic>> {
    if let Some(cell) = session.globals.borrow().cells.get(name) {
        return if cell.is_locked() {
            Err(EvalAltResult::ErrorDataRace(name.into(), Position::NONE).into())
        } else {
            Ok(Some(cell.clone()))
        };
    }
    Ok(refresh_bare_word(session, name).or_else(|| words::constant(written_name(name))))
}

fn refresh_bare_word(session: &Session, name: &str) -> Option<Dynamic> {
    let (word, read) = words::bare_word(name)?;
    let value = read(session).into_read_only();
    let mut globals = session.globals.borrow_mut();
    let cell = globals.bare_words.entry(word).or_insert_with(|| Dynamic::UNIT.into_shared());
    if let Some(mut inside) = cell.write_lock::<Dynamic>() {
        *inside = value;
    }
    Some(cell.clone())
}

/// Brings all bare words up to date, for code that reads captured values without going through the resolver.
pub fn refresh_bare_words(session: &Session) {
    words::BARE_WORDS.iter().for_each(|(word, _)| drop(refresh_bare_word(session, word)));
}

/// Rhai calls this for every variable that it reads or writes. `index` is 0 unless the parser saw the declaration.
pub fn resolve_variable(
    session: &Session,
    name: &str,
    index: usize,
    mut context: EvalContext,
) -> Outcome<Option<Dynamic>> {
    if index > 0 || context.scope().contains(name) {
        refresh_bare_word(session, name);
        return Ok(None);
    }
    if let Some(name) = name.strip_prefix(SHARE) {
        session.globals.borrow_mut().share(context.scope_mut(), name);
        return Ok(Some(Dynamic::UNIT));
    }
    global_value(session, name)
}

/// Adds to `names` what the text defines and shares. On success the text stays among the session's sources.
pub fn compile(engine: &Engine, session: &Session, source: &Rc<Source>, names: &mut Names) -> Result<AST, Diagnostic> {
    let tokens = Tokens::new(&source.text);
    let attempt = |names: &Names| {
        let lowered = lower(&tokens, names).map_err(|mistake| {
            Diagnostic::at(Location { source: source.clone(), span: mistake.span }, mistake.message)
        })?;
        let text = session.sources.borrow_mut().add(source, lowered);
        engine.compile(text).map_err(|error| {
            let diagnostic = explain::syntax_error(session, &error);
            session.sources.borrow_mut().release(source);
            diagnostic
        })
    };
    let ast = attempt(names)?;
    let mut free = BTreeSet::new();
    ast.iter_fn_def().for_each(|function| collect_free_names(function, &mut free));
    names.functions.extend(ast.iter_functions().map(|function| function.name.to_string()));
    if !names.suffix.is_empty() {
        // A function's own name, used as a pointer, must keep it.
        let is_declared = |name: &str| {
            (0..tokens.list.len()).any(|at| {
                tokens.word(at) == Some(name) && matches!(tokens.before(at), rhai::Token::Let | rhai::Token::Const)
            })
        };
        free.retain(|name| !names.functions.contains(name) || is_declared(name));
    }
    // Once a function has an `eval`, it may read any variable that a text names.
    if names.suffix.is_empty() && (names.shared.contains(EVAL) || ast.iter_fn_def().any(calls_eval)) {
        let texts = tokens.list.iter().filter_map(|lexeme| match &lexeme.token {
            rhai::Token::StringConstant(text) | rhai::Token::InterpolatedString(text) => Some(text.as_str()),
            _ => None,
        });
        let words = texts.flat_map(|text| text.split(|letter: char| !letter.is_alphanumeric() && letter != '_'));
        free.extend(words.chain([EVAL]).map(String::from));
    }
    if free.is_subset(&names.shared) {
        return Ok(ast);
    }
    names.shared.append(&mut free);
    session.sources.borrow_mut().release(source);
    attempt(names)
}

/// Rhai does not export the type of a function's body, so it is gathered by a walk.
pub fn statements_of(function: &Rc<ScriptFuncDef>) -> Vec<Stmt> {
    let (mut module, mut statements) = (Module::new(), Vec::new());
    module.set_script_fn(function.clone());
    AST::new_from_module(module).walk(&mut |path: &[ASTNode]| {
        if let [ASTNode::Stmt(statement)] = path {
            statements.push((*statement).clone());
        }
        true
    });
    statements
}

fn calls_eval(function: &Rc<ScriptFuncDef>) -> bool {
    let mut goes_on = |path: &[ASTNode]| match path.last() {
        Some(ASTNode::Expr(Expr::FnCall(call, _)) | ASTNode::Stmt(Stmt::FnCall(call, _))) => call.name != EVAL,
        _ => true,
    };
    statements_of(function).iter().any(|statement| !statement.walk(&mut Vec::new(), &mut goes_on))
}

fn collect_free_names(function: &Rc<ScriptFuncDef>, free: &mut BTreeSet<String>) {
    fn visit(path: &[ASTNode], free: &mut BTreeSet<String>) -> bool {
        match path.last() {
            Some(ASTNode::Expr(Expr::Variable(variable, None, _))) if variable.0.is_none() && variable.2.is_empty() => {
                free.insert(variable.1.to_string());
            }
            // Rhai's own walk skips the value of a `break`.
            Some(ASTNode::Stmt(Stmt::BreakLoop(Some(value), ..))) => {
                _ = value.walk(&mut Vec::new(), &mut |path: &[ASTNode]| visit(path, free));
            }
            _ => {}
        }
        true
    }
    for statement in statements_of(function) {
        statement.walk(&mut Vec::new(), &mut |path: &[ASTNode]| visit(path, free));
    }
}
