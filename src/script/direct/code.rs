//! `Code`, a translated piece of a script. It runs the terms and assignments, and hands the rest to Rhai.

use super::super::Outcome;
use super::super::session::Session;
use super::super::words::{evaluate, fill_position};
use super::assignment::Assignment;
use super::marker::{Run, marker};
use super::operand::{Comparison, Operand, Operator};
use super::term::{Environment, Term, apply};
use rhai::{Dynamic, EvalAltResult, EvalContext, Expr, ImmutableString, Position};
use std::cell::Cell;

/// After giving up this many times in a row, a term or an assignment is left to Rhai for good.
const MAX_MISSES: u8 = 16;

pub enum Code {
    Rhai(Expr),
    Term(Box<Attempt<Term>>),
    Assignment(Box<Attempt<Assignment>>),
    /// A lowered comparison or division, whose operands need not be terms.
    Operator(Box<Operation>),
    /// The position is the condition's.
    If(Box<[Code; 3]>, Position),
    /// Statements that declare nothing.
    Sequence(Vec<Code>),
    Return(Box<Code>, Position),
}

pub struct Attempt<T> {
    direct: T,
    misses: Cell<u8>,
    fallback: Code,
}

pub struct Operation {
    pub operator: Operator,
    /// The function that Rhai would call.
    pub name: ImmutableString,
    pub operands: [Code; 2],
    pub position: Position,
}

impl<T> Attempt<T> {
    pub fn new(direct: T, fallback: Code) -> Box<Self> {
        Box::new(Self { direct, misses: Cell::new(0), fallback })
    }

    #[inline(always)]
    fn attempt<R>(&self, run: impl FnOnce(&T) -> Option<R>) -> Option<R> {
        if self.misses.get() == MAX_MISSES {
            return None;
        }
        let result = run(&self.direct);
        self.misses.update(|misses| if result.is_some() { 0 } else { misses + 1 });
        result
    }
}

impl Code {
    /// Returns an expression that runs this code.
    pub fn into_expression(self, position: Position) -> Expr {
        if let Self::Rhai(expression) = self { expression } else { marker(self, position) }
    }
}

impl Run for Code {
    fn run(&self, session: &Session, context: &mut EvalContext) -> Outcome {
        match self {
            Self::Rhai(expression) => evaluate(context, expression),
            Self::Term(term) => match term.attempt(|term| term.evaluate(&Environment::new(session, context))) {
                Some(operand) => Ok(operand.to_dynamic()),
                None => term.fallback.run(session, context),
            },
            Self::Assignment(assignment) => match assignment.attempt(|it| it.perform(session, context)) {
                Some(()) => Ok(Dynamic::UNIT),
                None => assignment.fallback.run(session, context),
            },
            Self::Operator(operation) => operation.run(session, context),
            Self::If(parts, position) => match parts[0].run(session, context)?.as_bool() {
                Ok(holds) => parts[if holds { 1 } else { 2 }].run(session, context),
                Err(given) => Err(not_a_condition(context, given, *position)),
            },
            Self::Sequence(codes) => codes.iter().try_fold(Dynamic::UNIT, |_, code| code.run(session, context)),
            Self::Return(value, position) => {
                Err(EvalAltResult::Return(value.run(session, context)?.flatten(), *position).into())
            }
        }
    }
}

#[cold]
fn not_a_condition(context: &EvalContext, given: &str, position: Position) -> Box<EvalAltResult> {
    EvalAltResult::ErrorMismatchDataType("bool".into(), context.engine().map_type_name(given).into(), position).into()
}

impl Operation {
    #[inline(never)]
    fn run(&self, session: &Session, context: &mut EvalContext) -> Outcome {
        let mut a = self.operands[0].run(session, context)?.flatten();
        let mut b = self.operands[1].run(session, context)?.flatten();
        let result = match (Operand::of(&a).zip(Operand::of(&b)), self.operator) {
            (Some(operands), operator) => apply(session, operator, operands.into(), self.position),
            (None, Operator::Compare(comparison)) => compare_others(comparison, &a, &b).map(Operand::Bool),
            _ => None,
        };
        match result {
            Some(operand) => Ok(operand.to_dynamic()),
            None => context
                .call_native_fn_raw(&self.name, false, &mut [&mut a, &mut b])
                .map_err(|error| fill_position(error, self.position)),
        }
    }
}

fn compare_others(comparison: Comparison, a: &Dynamic, b: &Dynamic) -> Option<bool> {
    if let (Ok(a), Ok(b)) = (a.as_char(), b.as_char()) {
        return Some(comparison.holds(&a, &b));
    }
    if let (Ok(a), Ok(b)) = (a.as_immutable_string_ref(), b.as_immutable_string_ref()) {
        return Some(comparison.holds(a.as_str(), b.as_str()));
    }
    let is_test_for_unit = comparison.is_equality() && (a.is_unit() || b.is_unit());
    (is_test_for_unit && !a.is_variant() && !b.is_variant()).then(|| comparison.holds(&a.is_unit(), &b.is_unit()))
}
