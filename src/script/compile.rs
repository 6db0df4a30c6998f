//! Compiles a text so that its functions can share its top-level variables. The entry is `compile`.
//!
//! Rhai's functions see only their parameters. A first compilation finds the other names that they use. In a second
//! one, each top-level declaration of such a name is followed by a marker, which turns the variable into a shared cell
//! and stores that in `Globals`. There `resolve_variable` finds it while the function runs.

use super::Outcome;
use super::diagnostic::Diagnostic;
use super::globals::written_name;
use super::lower::{SHARE, ScriptNames, Tokens, lower};
use super::session::Session;
use super::source::{Location, Source};
use super::syntax_errors::syntax_error;
use super::words;
use rhai::{AST, ASTNode, Dynamic, Engine, EvalAltResult, EvalContext, Expr, Module, Position, ScriptFuncDef, Stmt};
use std::collections::BTreeSet;
use std::rc::Rc;

/// No variable can have this name, so among the shared names it can record that some function calls `eval`.
const EVAL: &str = "eval";

/// Looks up a name that is not a local variable: a shared variable, a bare word such as `time`, or a constant.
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

pub fn refresh_bare_word(session: &Session, name: &str) -> Option<Dynamic> {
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
#[inline(always)]
pub fn resolve_variable(session: &Session, name: &str, index: usize, context: EvalContext) -> Outcome<Option<Dynamic>> {
    if index > 0 && !words::may_be_bare_word(name) { Ok(None) } else { resolve_by_name(session, name, index, context) }
}

#[inline(never)]
fn resolve_by_name(session: &Session, name: &str, index: usize, mut context: EvalContext) -> Outcome<Option<Dynamic>> {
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

/// Compiles `source`, and adds the functions that it defines and the variables that it shares to `names`. On success
/// the text stays among the session's sources, so that later errors can point into it.
pub fn compile(
    engine: &Engine,
    session: &Session,
    source: &Rc<Source>,
    names: &mut ScriptNames,
) -> Result<AST, Diagnostic> {
    let tokens = Tokens::new(&source.text);
    let attempt = |names: &ScriptNames| {
        let takes_reference = |name: &str, arity| session.by_reference.contains(engine, name, arity);
        let lowered = lower(&tokens, names, &takes_reference).map_err(|mistake| {
            Diagnostic::at(Location { source: source.clone(), span: mistake.span }, mistake.message)
        })?;
        let text = session.sources.borrow_mut().add(source, lowered);
        engine.compile(text).map_err(|error| {
            let diagnostic = syntax_error(session, &error);
            session.sources.borrow_mut().release(source);
            diagnostic
        })
    };
    let ast = attempt(names)?;
    let mut free = BTreeSet::new();
    ast.iter_fn_def().for_each(|function| collect_free_names(function, &mut free));
    names.functions.extend(ast.iter_functions().map(|function| function.name.to_string()));
    if !names.suffix.is_empty() {
        // A module's shared names get a suffix. A function's name that is used as a function pointer must not.
        let is_declared = |name: &str| {
            (0..tokens.list.len()).any(|at| {
                tokens.word(at) == Some(name) && matches!(tokens.before(at), rhai::Token::Let | rhai::Token::Const)
            })
        };
        free.retain(|name| !names.functions.contains(name) || is_declared(name));
    }
    // A function that calls `eval` may read any variable whose name occurs in a string.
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

/// Returns the statements of a function. Rhai does not export the type of its body, so a walk collects them.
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
    !statements_of(function).iter().all(is_free_of_eval)
}

pub fn is_free_of_eval(statement: &Stmt) -> bool {
    let mut is_not_eval = |path: &[ASTNode]| match path.last() {
        Some(ASTNode::Expr(Expr::FnCall(call, _)) | ASTNode::Stmt(Stmt::FnCall(call, _))) => call.name != EVAL,
        _ => true,
    };
    statement.walk(&mut Vec::new(), &mut is_not_eval)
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
