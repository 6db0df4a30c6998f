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
use std::rc::Rc;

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
    /// `&&` goes on while its operands are true, and `||` while they are false.
    ShortCircuit {
        goes_on_if: bool,
        operands: Vec<(Code, Position)>,
    },
    /// Its variables end with it.
    Block(Vec<Code>),
    Let(Box<Declaration>),
    /// A loop, or code that has two owners.
    Other(Rc<dyn Run>),
    LeaveLoop {
        is_break: bool,
        position: Position,
    },
    Return(Box<Code>, Position),
}

pub struct Attempt<T> {
    pub direct: T,
    misses: Cell<u8>,
    fallback: Code,
}

/// From outside Rhai, a variable can be added only with a new copy of its name. That is quicker, but reading a number
/// from a property must not cause an allocation, and so is left to Rhai.
pub struct Declaration {
    pub name: ImmutableString,
    pub value: Rc<Code>,
    /// The same declaration for Rhai, to be run in the present scope.
    pub block: Expr,
    /// False if it reuses the place of an earlier variable, as only Rhai can.
    pub is_new: bool,
    pub is_direct: Cell<bool>,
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

    /// Runs code whose value is not needed.
    pub fn execute(&self, session: &Session, context: &mut EvalContext) -> Outcome<()> {
        match self {
            Self::Assignment(assignment) => match assignment.attempt(|it| it.perform(session, context)) {
                Some(()) => Ok(()),
                None => assignment.fallback.execute(session, context),
            },
            Self::If(parts, position) => {
                parts[if parts[0].holds(*position, session, context)? { 1 } else { 2 }].execute(session, context)
            }
            Self::Block(codes) => {
                let declared = context.scope().len();
                let result = codes.iter().try_for_each(|code| code.execute(session, context));
                rewind(context, declared);
                result
            }
            Self::Let(declaration) => declaration.execute(session, context),
            Self::Rhai(expression) => evaluate(context, expression).map(drop),
            _ => self.run(session, context).map(drop),
        }
    }

    /// Returns the value of a term, or else the code that must be run for it.
    #[inline(always)]
    fn operand(&self, session: &Session, context: &EvalContext) -> Result<Operand, &Self> {
        let Self::Term(term) = self else { return Err(self) };
        term.attempt(|term| term.evaluate(&Environment::new(session, context))).ok_or(&term.fallback)
    }

    /// Runs the condition at this position.
    pub fn holds(&self, position: Position, session: &Session, context: &mut EvalContext) -> Outcome<bool> {
        let value = match self.operand(session, context) {
            Ok(operand) if let Some(truth) = operand.truth() => return Ok(truth),
            Ok(operand) => operand.to_dynamic(&session.registers),
            Err(code) => code.run(session, context)?,
        };
        value.as_bool().map_err(|given| not_a_condition(context, given, position))
    }
}

#[inline(always)]
pub fn rewind(context: &mut EvalContext, declared: usize) {
    if context.scope().len() > declared {
        context.scope_mut().rewind(declared);
    }
}

impl Run for Code {
    fn run(&self, session: &Session, context: &mut EvalContext) -> Outcome {
        match self {
            Self::Rhai(expression) => evaluate(context, expression),
            Self::Term(_) => match self.operand(session, context) {
                Ok(operand) => Ok(operand.to_dynamic(&session.registers)),
                Err(fallback) => fallback.run(session, context),
            },
            Self::Assignment(assignment) => match assignment.attempt(|it| it.perform(session, context)) {
                Some(()) => Ok(Dynamic::UNIT),
                None => assignment.fallback.run(session, context),
            },
            Self::Let(_) => self.execute(session, context).map(|()| Dynamic::UNIT),
            Self::Operator(operation) => operation.run(session, context),
            Self::If(parts, position) => {
                parts[if parts[0].holds(*position, session, context)? { 1 } else { 2 }].run(session, context)
            }
            Self::ShortCircuit { goes_on_if, operands } => {
                for (operand, position) in operands {
                    if operand.holds(*position, session, context)? != *goes_on_if {
                        return Ok((!goes_on_if).into());
                    }
                }
                Ok((*goes_on_if).into())
            }
            Self::Block(codes) => {
                let Some((last, earlier)) = codes.split_last() else { return Ok(Dynamic::UNIT) };
                let declared = context.scope().len();
                let result = earlier.iter().try_for_each(|code| code.execute(session, context));
                let result = result.and_then(|()| last.run(session, context));
                rewind(context, declared);
                result
            }
            Self::Other(code) => code.run(session, context),
            &Self::LeaveLoop { is_break, position } => {
                Err(EvalAltResult::LoopBreak(is_break, Dynamic::UNIT, position).into())
            }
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

impl Declaration {
    fn execute(&self, session: &Session, context: &mut EvalContext) -> Outcome<()> {
        if !self.is_direct.get() {
            #[allow(deprecated, reason = "Rhai marks its volatile API so; the version is pinned")]
            context.eval_expression_tree_raw(&(&self.block).into(), false).map(drop)?;
            // A vector needs the heap anyway.
            self.is_direct.set(self.is_new && context.scope().get(&self.name).is_some_and(Dynamic::is_variant));
            return Ok(());
        }
        let value = match self.value.operand(session, context) {
            Ok(operand) => operand.to_dynamic(&session.registers),
            Err(code) => code.run(session, context)?.flatten(),
        };
        context.scope_mut().extend([(self.name.as_str(), value)]);
        Ok(())
    }
}

impl Operation {
    #[inline(never)]
    fn run(&self, session: &Session, context: &mut EvalContext) -> Outcome {
        let mut a = self.operands[0].run(session, context)?.flatten();
        let mut b = self.operands[1].run(session, context)?.flatten();
        let registers = &session.registers;
        registers.clear();
        let result = match (Operand::of(&a, registers).zip(Operand::of(&b, registers)), self.operator) {
            (Some(operands), operator) => apply(session, operator, operands.into(), self.position),
            (None, Operator::Compare(comparison)) => compare_others(comparison, &a, &b).map(Operand::from_truth),
            _ => None,
        };
        match result {
            Some(operand) => Ok(operand.to_dynamic(registers)),
            None => context
                .call_native_fn_raw(&self.name, false, &mut [&mut a, &mut b])
                .map_err(|error| fill_position(error, self.position)),
        }
    }
}

fn compare_others(comparison: Comparison, a: &Dynamic, b: &Dynamic) -> Option<bool> {
    if let (Ok(a), Ok(b)) = (a.as_immutable_string_ref(), b.as_immutable_string_ref()) {
        return Some(comparison.holds(a.as_str(), b.as_str()));
    }
    let is_test_for_unit = comparison.is_equality() && (a.is_unit() || b.is_unit());
    (is_test_for_unit && !a.is_variant() && !b.is_variant()).then(|| comparison.holds(&a.is_unit(), &b.is_unit()))
}
