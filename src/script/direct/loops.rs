//! `While` and `For`, the loops that run without Rhai.

use super::super::Outcome;
use super::super::session::Session;
use super::super::words::evaluate;
use super::code::{Code, rewind};
use super::marker::Run;
use rhai::{Array, Dynamic, EvalAltResult, EvalContext, Expr, INT, ImmutableString, Position};
use std::cell::Cell;
use std::ops::{ControlFlow, Range, RangeInclusive};
use std::rc::Rc;

/// Rhai looks for a reason to halt only when it evaluates something, so it is given a `()` at this interval.
const ROUNDS_BETWEEN_CHECKS: usize = 32;

pub struct While {
    /// `loop` has none.
    pub condition: Option<(Code, Position)>,
    pub body: Code,
    pub position: Position,
}

pub struct For {
    pub name: ImmutableString,
    pub iterable: Code,
    pub body: Rc<Code>,
    pub position: Position,
    /// The same loop for Rhai, which knows more iterables. It takes the value that is left in `handover`.
    pub fallback: Code,
    pub handover: Rc<Handover>,
}

#[derive(Default)]
pub struct Handover(Cell<Dynamic>);

impl Run for Handover {
    fn run(&self, _: &Session, _: &mut EvalContext) -> Outcome {
        Ok(self.0.take())
    }
}

/// Runs one round of a loop. A `break` comes back with the loop's value.
#[inline(always)]
fn run_round(
    body: &Code,
    (round, position): (usize, Position),
    session: &Session,
    context: &mut EvalContext,
) -> Outcome<ControlFlow<Dynamic>> {
    if round.is_multiple_of(ROUNDS_BETWEEN_CHECKS) {
        evaluate(context, &Expr::Unit(position)).map(drop)?;
    }
    match body.execute(session, context) {
        Ok(()) => Ok(ControlFlow::Continue(())),
        Err(error) => match *error {
            EvalAltResult::LoopBreak(false, ..) => Ok(ControlFlow::Continue(())),
            EvalAltResult::LoopBreak(true, value, _) => Ok(ControlFlow::Break(value)),
            _ => Err(error),
        },
    }
}

impl Run for While {
    fn run(&self, session: &Session, context: &mut EvalContext) -> Outcome {
        let mut round = 0usize;
        loop {
            if let Some((condition, position)) = &self.condition
                && !condition.holds(*position, session, context)?
            {
                return Ok(Dynamic::UNIT);
            }
            if let ControlFlow::Break(value) = run_round(&self.body, (round, self.position), session, context)? {
                return Ok(value);
            }
            round = round.wrapping_add(1);
        }
    }
}

impl Run for For {
    fn run(&self, session: &Session, context: &mut EvalContext) -> Outcome {
        let iterable = self.iterable.run(session, context)?.flatten();
        let declared = context.scope().len();
        let result = if iterable.is_array() {
            self.run_over(iterable.cast::<Array>().into_iter().map(Dynamic::flatten), session, context)
        } else if iterable.is::<Range<INT>>() {
            self.run_over(iterable.cast::<Range<INT>>().map(Dynamic::from_int), session, context)
        } else if iterable.is::<RangeInclusive<INT>>() {
            self.run_over(iterable.cast::<RangeInclusive<INT>>().map(Dynamic::from_int), session, context)
        } else if iterable.is_string() {
            self.run_over(iterable.cast::<ImmutableString>().chars().map(Dynamic::from_char), session, context)
        } else {
            self.handover.0.set(iterable);
            self.fallback.run(session, context)
        };
        rewind(context, declared);
        result
    }
}

impl For {
    #[inline(never)]
    fn run_over(&self, items: impl Iterator<Item = Dynamic>, session: &Session, context: &mut EvalContext) -> Outcome {
        let (name, declared) = (self.name.as_str(), context.scope().len());
        for (round, item) in items.enumerate() {
            let scope = context.scope_mut();
            match if round == 0 { None } else { scope.get_mut(name) } {
                Some(variable) if !variable.is_shared() => *variable = item,
                // As in Rhai, the closures that have captured the variable see its later values.
                Some(cell) => *cell.write_lock::<Dynamic>().ok_or_else(|| in_use(name, self.position))? = item,
                None => scope.rewind(declared).extend([(name, item)]),
            }
            if let ControlFlow::Break(value) = run_round(&self.body, (round, self.position), session, context)? {
                return Ok(value);
            }
        }
        Ok(Dynamic::UNIT)
    }
}

fn in_use(name: &str, position: Position) -> EvalAltResult {
    EvalAltResult::ErrorDataRace(name.into(), position)
}
