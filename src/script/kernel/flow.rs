//! Branches and loops during a trace.
//!
//! Both sides of an `if` on the pixel are traced, and each variable becomes a choice between its two values. Loops are
//! unrolled; pixels that leave one early keep the variables that they had then.

use super::symbol::Symbol;
use super::trace::{Local, Stop, Traced, Tracer, untraceable};
use crate::expr::{Algebra, Binary, Node};
use rhai::{Dynamic, Expr, FlowControl, INT, ImmutableString, Position, Stmt, StmtBlock};
use std::ops::{Range, RangeInclusive};

/// A `break` or a `continue`: the pixels that take it, and their variables.
pub struct Exit {
    path: Node,
    locals: Vec<Local>,
}

impl Tracer<'_> {
    pub(super) fn condition(&mut self, expression: &Expr) -> Traced<Node> {
        self.expression(expression)?
            .truth(&mut self.graph)
            .ok_or_else(|| untraceable("a condition that is not true or false", expression.position()))
    }

    pub(super) fn branch(
        &mut self,
        condition: Node,
        yes: impl FnOnce(&mut Self) -> Traced,
        no: impl FnOnce(&mut Self) -> Traced,
    ) -> Traced {
        if let Some(value) = self.graph.value_of(condition) {
            return if value != 0.0 { yes(self) } else { no(self) };
        }
        let (path, before, never) = (self.path, self.frame.locals.clone(), self.graph.constant(0.0));
        let entries = [self.graph.select(condition, path, never), self.graph.select(condition, never, path)];
        self.path = entries[0];
        let yes = match yes(self) {
            Err(stop @ Stop::Untraceable(..)) => return Err(stop),
            other => other,
        };
        let after_yes = std::mem::replace(&mut self.frame.locals, before);
        let path_of_yes = std::mem::replace(&mut self.path, entries[1]);
        match (yes, no(self)) {
            (Err(_), no) | (_, no @ Err(Stop::Untraceable(..))) => no,
            (yes, Err(Stop::Left)) => {
                (self.frame.locals, self.path) = (after_yes, path_of_yes);
                yes
            }
            (Ok(yes), Ok(no)) => {
                let is_whole = [path_of_yes, self.path] == entries;
                self.path = if is_whole { path } else { self.graph.select(condition, path_of_yes, self.path) };
                self.merge_locals(condition, &after_yes);
                Ok(Symbol::choose(&mut self.graph, condition, &yes, &no))
            }
        }
    }

    fn merge_locals(&mut self, condition: Node, others: &[Local]) {
        for (local, other) in self.frame.locals.iter_mut().zip(others) {
            local.value = Symbol::choose(&mut self.graph, condition, &other.value, &local.value);
        }
    }

    pub(super) fn leave_loop(&mut self, is_break: bool) -> Traced {
        let exit = Exit { path: self.path, locals: self.frame.locals.clone() };
        if is_break { &mut self.frame.breaks } else { &mut self.frame.continues }.push(exit);
        Err(Stop::Left)
    }

    /// Goes on with the pixels that got through, as `outcome` tells, and those that took the exits.
    fn rejoin(&mut self, mut outcome: Traced<()>, exits: Vec<Exit>) -> Traced<()> {
        for Exit { path, mut locals } in exits {
            match outcome {
                Err(Stop::Untraceable(..)) => break,
                Err(Stop::Left) => {
                    locals.truncate(self.frame.locals.len());
                    (self.frame.locals, self.path, outcome) = (locals, path, Ok(()));
                }
                Ok(()) => {
                    self.merge_locals(path, &locals);
                    self.path = self.graph.binary(Binary::Max, self.path, path);
                }
            }
        }
        outcome
    }

    fn loop_body(&mut self, body: &StmtBlock, position: Position) -> Traced<()> {
        self.statement(&Stmt::Noop(position))?;
        let known = self.frame.continues.len();
        let outcome = self.block(body.statements()).map(drop);
        let exits = self.frame.continues.split_off(known);
        self.rejoin(outcome, exits)
    }

    fn in_loop(&mut self, rounds: impl FnOnce(&mut Self) -> Traced<()>) -> Traced<()> {
        let (known, path, returns) = (self.frame.breaks.len(), self.path, self.frame.returns.len());
        let outcome = rounds(self);
        let exits = self.frame.breaks.split_off(known);
        self.rejoin(outcome, exits)?;
        if self.frame.returns.len() == returns {
            self.path = path;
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
        let (over, position) = (self.expression(&flow.expr)?, flow.expr.position());
        let range = over.value().and_then(|value| {
            value
                .read_lock::<Range<INT>>()
                .map(|range| range.start..=range.end.saturating_sub(1))
                .or_else(|| value.read_lock::<RangeInclusive<INT>>().map(|range| range.clone()))
        });
        let items: Box<dyn Iterator<Item = Symbol>> = match range {
            Some(range) => Box::new(range.map(|number| Symbol::known(number.into()))),
            None => Box::new(
                over.items()
                    .ok_or_else(|| untraceable("a loop over something other than a range or an array", position))?
                    .into_iter(),
            ),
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
