//! Makes a call such as `pop(stack)` change a shared variable, as it would a plain one. The entry is `register`.
//!
//! Rhai passes a first argument by reference only if it is a plain variable, and copies a shared cell. Lowering wraps
//! such a call in the marker `IN_PLACE`, and the code here then makes the call with the value inside the cell.

use super::super::Outcome;
use super::super::globals::written_name;
use super::super::lower::IN_PLACE;
use super::super::merge::merge;
use super::super::session::Session;
use super::internal::{evaluate, fill_position, register_marker};
use rhai::{Dynamic, Engine, EvalAltResult, EvalContext, Expr, FnCallExpr, FnPtr, Ident, Position, Stmt, StmtBlock};
use smallvec::SmallVec;
use std::rc::Rc;

pub fn register(engine: &mut Engine, session: &Rc<Session>) {
    let session = session.clone();
    register_marker(engine, IN_PLACE, move |context, marked| {
        let Expr::FnCall(call, position) = marked else { return evaluate(context, marked) };
        match &call.args[..] {
            [pointer, variable, others @ ..] if call.name == "call" => {
                let function = evaluate(context, pointer)?;
                match built_in_name(&session, context, &function, others.len() + 1) {
                    Some(name) => call_built_in(&session, context, &name, inside_block(variable), others, *position),
                    None if matches!(pointer, Expr::Variable(..)) => evaluate(context, marked),
                    None => evaluate(context, &with_first_argument(call, function, *position)),
                }
            }
            [variable, others @ ..] if !is_script_function(context, call) => {
                call_built_in(&session, context, &call.name, variable, others, *position)
            }
            _ => evaluate(context, marked),
        }
    });
}

/// A function of the script hides a built-in one, and always gets a copy.
fn is_script_function(context: &EvalContext, call: &FnCallExpr) -> bool {
    context.iter_namespaces().any(|functions| functions.contains_fn(call.hashes.native()))
}

/// Returns the name in a pointer such as `Fn("pop")`, if calling it would pass the first argument by reference.
fn built_in_name(session: &Session, context: &EvalContext, function: &Dynamic, arity: usize) -> Option<String> {
    let pointer = function.read_lock::<FnPtr>().filter(|pointer| !pointer.is_anonymous() && !pointer.is_curried())?;
    let name = pointer.fn_name();
    let is_hidden = context.iter_namespaces().any(|functions| functions.get_script_fn(name, arity).is_some());
    (!is_hidden && session.by_reference.contains(context.engine(), name, arity)).then(|| name.into())
}

/// Lowering puts a block around each shared variable that is an argument of `call`.
fn inside_block(argument: &Expr) -> &Expr {
    match argument {
        Expr::Stmt(block) if let [Stmt::Expr(variable)] = block.statements() => variable,
        _ => argument,
    }
}

/// Returns the call with a value in the place of its first argument, which must not be evaluated twice.
fn with_first_argument(call: &FnCallExpr, value: Dynamic, position: Position) -> Expr {
    let mut call = call.clone();
    call.args[0] = Expr::DynamicConstant(Box::new(value), call.args[0].position());
    call.into_fn_call_expr(position)
}

fn call_built_in(
    session: &Session,
    context: &mut EvalContext,
    name: &str,
    variable: &Expr,
    others: &[Expr],
    position: Position,
) -> Outcome {
    // As in Rhai, the other arguments come first, and so may still read or change the variable.
    let mut arguments = SmallVec::<[Dynamic; 3]>::new();
    for argument in others {
        arguments.push(evaluate(context, argument)?.flatten());
    }
    let calls_back = calls_back(session, context, name, &arguments);
    let mut call = |context: &mut EvalContext, first: &mut Dynamic| {
        let mut all: SmallVec<[&mut Dynamic; 4]> = std::iter::once(first).chain(&mut arguments).collect();
        context.call_native_fn_raw(name, true, &mut all).map_err(|error| fill_position(error, position))
    };

    let mut cell = match known_cell(session, context, variable) {
        Some(cell) => cell,
        None if let Some(mut value) = plain_variable(context, variable).map(Dynamic::take) => {
            let result = call(context, &mut value);
            plain_variable(context, variable).into_iter().for_each(|place| *place = value.take());
            return result;
        }
        None => share_constant(context, variable).and_then(|()| evaluate(context, variable))?,
    };
    let written = || written_name(variable_name(variable).unwrap_or("this"));
    let in_use = || EvalAltResult::ErrorDataRace(written().into(), variable.position());
    if cell.is_locked() {
        return Err(in_use().into());
    }
    // The cell of a function pointer is held for reading while that function runs.
    if cell.write_lock::<Dynamic>().is_none() {
        cell = cell.flatten_clone();
    }
    if !calls_back {
        return call(context, &mut cell).or_else(|error| match *error {
            // Rhai gives a function a copy of a constant. Most only read it, so the copy waits until one would write.
            EvalAltResult::ErrorNonPureMethodCallOnConstant(..) => call(context, &mut cell.flatten_clone()),
            _ => Err(error),
        });
    }

    // The script's function may use the variable too, which it could not if the built-in one held the cell.
    let (original, mut edited) = (cell.flatten_clone(), cell.flatten_clone());
    let result = call(context, &mut edited);
    if !cell.is_read_only() && !merge(&mut *cell.write_lock::<Dynamic>().ok_or_else(in_use)?, &original, edited) {
        session.warn_once("conflict", position, || {
            format!(
                "`{name}` and the function that it calls both change `{}`; the changes by `{name}` are dropped",
                written()
            )
        });
    }
    result
}

/// Whether the built-in function will call one of the script's, which Rhai also accepts as a name in a text.
fn calls_back(session: &Session, context: &EvalContext, name: &str, arguments: &[Dynamic]) -> bool {
    let names_function = |argument: &Dynamic| {
        let mut functions = context.iter_namespaces().flat_map(|namespace| namespace.iter_script_fn_info());
        argument.as_immutable_string_ref().is_ok_and(|text| functions.any(|info| info.2 == text.as_str()))
    };
    arguments.iter().any(|argument| argument.is_fnptr() || argument.is_string())
        && session.by_reference.calls_back(context.engine(), name, arguments.len() + 1)
        && arguments.iter().any(|argument| argument.is_fnptr() || names_function(argument))
}

fn variable_name(variable: &Expr) -> Option<&str> {
    if let Expr::Variable(parts, ..) = variable { Some(&parts.1) } else { None }
}

/// Finds the cell in the usual cases, which is quicker than evaluating the variable.
fn known_cell(session: &Session, context: &EvalContext, variable: &Expr) -> Option<Dynamic> {
    let name = variable_name(variable)?;
    match context.scope().get(name) {
        // A captured setting, such as `time`, is read-only, and only evaluating it brings it up to date.
        Some(local) => (local.is_shared() && !local.is_read_only()).then(|| local.clone()),
        None => session.globals.borrow().cells.get(name).cloned(),
    }
}

/// Finds `this`, or a variable that only has the name of a shared one, unless it is a cell or a constant.
fn plain_variable<'a>(context: &'a mut EvalContext, variable: &Expr) -> Option<&'a mut Dynamic> {
    let place = match variable {
        Expr::ThisPtr(_) => context.this_ptr_mut(),
        _ => context.scope_mut().get_mut(variable_name(variable)?),
    };
    place.filter(|value| !value.is_shared())
}

/// Turns a constant into a cell, as a closure's capture does, so that `len(TABLE)` does not copy the table.
fn share_constant(context: &mut EvalContext, variable: &Expr) -> Outcome<()> {
    let is_plain = |name: &&str| context.scope().get(name).is_some_and(|value| !value.is_shared());
    let Some(name) = variable_name(variable).filter(is_plain) else { return Ok(()) };
    let position = variable.position();
    let capture = [(Ident { name: name.into(), pos: position }, None)].into_iter().collect();
    evaluate(context, &Expr::Stmt(Box::new(StmtBlock::new([Stmt::Share(Box::new(capture))], position, position))))
        .map(drop)
}
