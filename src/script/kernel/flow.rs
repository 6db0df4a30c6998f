//! Traces branches and loops, through `Tracer::branch`, `Tracer::unroll_while` and `Tracer::unroll_for`.
//!
//! Control flow is turned into data flow, as in a GPU shader. Both sides of an `if` whose condition varies by pixel are
//! traced under a mask, and each variable then becomes a select between its two values. Loops are unrolled, and pixels
//! that leave a loop early keep the values that their variables had at that moment.

use super::fallback::{Fallback, Obstacle};
use super::symbol::{Case, Symbol};
use super::trace::{Local, LoopExit, Stop, Traced, Tracer, untraceable};
use crate::expr::{Algebra, Binary, Node};
use rhai::{Dynamic, Expr, FlowControl, INT, ImmutableString, Position, StmtBlock};
use std::ops::{Range, RangeInclusive};

impl Tracer<'_> {
    pub(super) fn condition(&mut self, expression: &Expr) -> Traced<Node> {
        let unsupported = || untraceable(Obstacle::Condition, expression.position());
        let value = self.expression(expression)?;
        let truth = self.for_each_case(&[value], &mut |tracer, case| {
            case[0].boolean(&mut tracer.graph).map(Symbol::Bool).ok_or_else(unsupported)
        })?;
        truth.boolean(&mut self.graph).ok_or_else(unsupported)
    }

    /// Traces `yes` for the pixels where the condition holds and `no` for the others, and merges the results and the
    /// variables. If the condition is a constant, only one side is traced.
    pub(super) fn branch(
        &mut self,
        condition: Node,
        yes: impl FnOnce(&mut Self) -> Traced,
        no: impl FnOnce(&mut Self) -> Traced,
    ) -> Traced {
        if let Some(value) = self.graph.value_of(condition) {
            return if value != 0.0 { yes(self) } else { no(self) };
        }
        let (mask, before, never) = (self.mask, self.frame.locals.clone(), self.graph.constant(0.0));
        let entry_masks = [self.graph.select(condition, mask, never), self.graph.select(condition, never, mask)];
        self.mask = entry_masks[0];
        let yes = match yes(self) {
            Err(stop @ Stop::Untraceable(..)) => return Err(stop),
            other => other,
        };
        let after_yes = std::mem::replace(&mut self.frame.locals, before);
        let mask_of_yes = std::mem::replace(&mut self.mask, entry_masks[1]);
        match (yes, no(self)) {
            (Err(_), no) | (_, no @ Err(Stop::Untraceable(..))) => no,
            (yes, Err(Stop::Exited)) => {
                (self.frame.locals, self.mask) = (after_yes, mask_of_yes);
                yes
            }
            (Ok(yes), Ok(no)) => {
                let has_no_exit = [mask_of_yes, self.mask] == entry_masks;
                self.mask = if has_no_exit { mask } else { self.graph.select(condition, mask_of_yes, self.mask) };
                self.merge_locals(condition, &after_yes);
                Ok(Symbol::select(&mut self.graph, condition, &yes, &no))
            }
        }
    }

    /// Traces `&&`, which continues while its operands are true, or `||`, which continues while they are false.
    pub(super) fn short_circuit(&mut self, operands: &[Expr], continues_if: bool) -> Traced {
        let Some((first, rest)) = operands.split_first() else { return Ok(Symbol::known(continues_if.into())) };
        let condition = self.condition(first)?;
        let arm = |value: bool| {
            move |tracer: &mut Self| {
                if value == continues_if {
                    tracer.short_circuit(rest, continues_if)
                } else {
                    Ok(Symbol::known(value.into()))
                }
            }
        };
        self.branch(condition, arm(true), arm(false))
    }

    /// Traces `??`, which gives the first of its operands that is not `()`.
    pub(super) fn coalesce(&mut self, operands: &[Expr]) -> Traced {
        let Some((first, rest)) = operands.split_first() else { return Ok(Symbol::known(Dynamic::UNIT)) };
        let cases = self.expression(first)?.cases(&mut self.graph);
        self.branch_by_case(&cases, &|tracer, value| {
            if value.is_unit() { tracer.coalesce(rest) } else { Ok(value.clone()) }
        })
    }

    /// Gives each variable its value from `others` where the condition holds.
    fn merge_locals(&mut self, condition: Node, others: &[Local]) {
        for (local, other) in self.frame.locals.iter_mut().zip(others) {
            local.value = Symbol::select(&mut self.graph, condition, &other.value, &local.value);
        }
    }

    /// Records a `break` or a `continue` for the pixels of the current mask.
    pub(super) fn leave_loop(&mut self, is_break: bool) -> Traced {
        let exit = LoopExit { mask: self.mask, locals: self.frame.locals.clone() };
        if is_break { &mut self.frame.breaks } else { &mut self.frame.continues }.push(exit);
        Err(Stop::Exited)
    }

    /// Merges the pixels that took the `exits` back into those that ran to the end. `outcome` says whether any did run
    /// to the end.
    fn rejoin(&mut self, mut outcome: Traced<()>, exits: Vec<LoopExit>) -> Traced<()> {
        for LoopExit { mask, mut locals } in exits {
            match outcome {
                Err(Stop::Untraceable(..)) => break,
                Err(Stop::Exited) => {
                    locals.truncate(self.frame.locals.len());
                    (self.frame.locals, self.mask, outcome) = (locals, mask, Ok(()));
                }
                Ok(()) => {
                    self.merge_locals(mask, &locals);
                    self.mask = self.graph.binary(Binary::Max, self.mask, mask);
                }
            }
        }
        outcome
    }

    /// Traces one iteration, after which the pixels that took a `continue` rejoin.
    fn loop_body(&mut self, body: &StmtBlock, position: Position) -> Traced<()> {
        self.count_step(position)?;
        let known = self.frame.continues.len();
        let outcome = self.block(body.statements()).map(drop);
        let exits = self.frame.continues.split_off(known);
        self.rejoin(outcome, exits)
    }

    /// Traces a whole loop, after which the pixels that took a `break` rejoin.
    fn in_loop(&mut self, iterations: impl FnOnce(&mut Self) -> Traced<()>) -> Traced<()> {
        let (known, mask, returns) = (self.frame.breaks.len(), self.mask, self.frame.returns.len());
        let outcome = iterations(self);
        let exits = self.frame.breaks.split_off(known);
        self.rejoin(outcome, exits)?;
        if self.frame.returns.len() == returns {
            self.mask = mask;
        }
        Ok(())
    }

    pub(super) fn unroll_while(&mut self, flow: &FlowControl, position: Position) -> Traced<()> {
        self.in_loop(|tracer| {
            loop {
                if !matches!(flow.expr, Expr::Unit(_)) {
                    let condition = tracer.condition(&flow.expr)?;
                    tracer.branch(condition, |_| Ok(Symbol::known(Dynamic::UNIT)), |tracer| tracer.leave_loop(true))?;
                }
                tracer.loop_body(&flow.body, position)?;
            }
        })
    }

    pub(super) fn unroll_for(
        &mut self,
        name: &ImmutableString,
        counter: Option<&ImmutableString>,
        flow: &FlowControl,
    ) -> Traced<()> {
        let cases = self.expression(&flow.expr)?.cases(&mut self.graph);
        let unroll = |tracer: &mut Self, iterable: &Symbol| {
            tracer.unroll_over(iterable, name, counter, flow).map(|()| Symbol::known(Dynamic::UNIT))
        };
        self.branch_by_case(&cases, &unroll).map(drop)
    }

    /// Traces `body` for the value of each case, as a chain of `if` and `else if` would.
    fn branch_by_case(&mut self, cases: &[Case], body: &dyn Fn(&mut Self, &Symbol) -> Traced) -> Traced {
        let (Case { guard, value }, others) = (&cases[0], &cases[1..]);
        if others.is_empty() {
            return body(self, value);
        }
        self.branch(*guard, |tracer| body(tracer, value), |tracer| tracer.branch_by_case(others, body))
    }

    fn unroll_over(
        &mut self,
        iterable: &Symbol,
        name: &ImmutableString,
        counter: Option<&ImmutableString>,
        flow: &FlowControl,
    ) -> Traced<()> {
        let position = flow.expr.position();
        let range = iterable.value().and_then(|value| {
            value
                .read_lock::<Range<INT>>()
                .map(|range| range.start..=range.end.saturating_sub(1))
                .or_else(|| value.read_lock::<RangeInclusive<INT>>().map(|range| range.clone()))
        });
        let items: Box<dyn Iterator<Item = Symbol>> = match range {
            Some(range) => Box::new(range.map(|number| Symbol::known(number.into()))),
            None if let Some(items) = iterable.items() => Box::new(items.into_iter()),
            None => {
                // This may be a case that no pixel has, as in `if list != () { for item in list { … } }`.
                self.fall_back_where(self.mask, Fallback { obstacle: Obstacle::Iterable, position });
                return Ok(());
            }
        };
        let declared = self.frame.locals.len();
        self.in_loop(|tracer| {
            items.enumerate().try_for_each(|(index, value)| {
                let count = counter.map(|counter| (counter.clone(), Symbol::known((index as INT).into())));
                let variables = count.into_iter().chain([(name.clone(), value)]);
                tracer.frame.locals.extend(variables.map(|(name, value)| Local { name, value, is_captured: false }));
                let outcome = tracer.loop_body(&flow.body, position);
                tracer.frame.locals.truncate(declared);
                outcome
            })
        })
    }
}
