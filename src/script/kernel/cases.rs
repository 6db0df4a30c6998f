//! Computes with values whose kind differs from pixel to pixel, such as a colour that has an alpha only in one branch
//! of an `if`. The entry point is `Tracer::for_each_case`.
//!
//! The operation is traced once for each kind, and the results are merged again. Results of one kind become one value,
//! so the number of cases does not grow with the number of operations.

use super::fallback::Obstacle;
use super::symbol::{Case, NumberKind, Symbol};
use super::trace::{Stop, Traced, Tracer, untraceable};
use crate::expr::{Algebra, Graph, Node};
use rhai::Position;

/// An array is split by the kinds of its items only if it is short enough to be a point or a colour.
const MAX_ITEMS_TO_SPLIT: usize = 4;

/// Returns the cases of a value, unless it is of one kind everywhere.
fn cases_of(value: &Symbol) -> Option<Vec<Case>> {
    match value {
        Symbol::Either(cases) => Some(cases.to_vec()),
        Symbol::Array(items) if items.len() <= MAX_ITEMS_TO_SPLIT => items.iter().enumerate().find_map(|(at, item)| {
            let Symbol::Either(cases) = item else { return None };
            let with = |case: &Case| Case { guard: case.guard, value: Symbol::array(replaced(items, at, &case.value)) };
            Some(cases.iter().map(with).collect())
        }),
        _ => None,
    }
}

fn replaced(values: &[Symbol], at: usize, value: &Symbol) -> Vec<Symbol> {
    [&values[..at], std::slice::from_ref(value), &values[at + 1..]].concat()
}

impl Tracer<'_> {
    /// Traces `operation` for each combination of the kinds of the `values`. It must not change any variable.
    ///
    /// A combination that cannot be traced may be one that no pixel has, as when two values come from the same
    /// condition. It therefore causes a fallback only if a pixel does reach it.
    pub(super) fn for_each_case(
        &mut self,
        values: &[Symbol],
        operation: &mut dyn FnMut(&mut Self, &[Symbol]) -> Traced,
    ) -> Traced {
        let Some((at, cases)) = values.iter().enumerate().find_map(|(at, value)| Some((at, cases_of(value)?))) else {
            return operation(self, values);
        };
        let (mask, never) = (self.mask, self.graph.constant(0.0));
        let mut merged = Err(Stop::Exited);
        for Case { guard, value } in cases {
            self.count_step(self.position)?;
            self.mask = self.graph.select(guard, mask, never);
            let result = self.for_each_case(&replaced(values, at, &value), operation);
            self.mask = mask;
            if let Err(Stop::Untraceable(fallback)) = &result {
                let reached = self.graph.select(guard, mask, never);
                self.fall_back_where(reached, fallback.clone());
            }
            merged = match (result, merged) {
                (Ok(value), Ok(others)) => Ok(Symbol::select(&mut self.graph, guard, &value, &others)),
                (Err(_), Ok(others)) => Ok(others),
                (result, Err(_)) => result,
            };
        }
        merged
    }

    /// Converts a closure's result to the outputs of the graph. `expected` says what `convert` accepts.
    pub(super) fn outputs_of<const N: usize>(
        &mut self,
        result: Symbol,
        expected: &'static str,
        mut convert: impl FnMut(&Symbol, &mut Graph) -> Option<[Node; N]>,
    ) -> Traced<[Node; N]> {
        let merged = self.for_each_case(&[result], &mut |tracer, case| {
            let nodes = convert(&case[0], &mut tracer.graph)
                .ok_or_else(|| untraceable(Obstacle::Result(expected), Position::NONE))?;
            Ok(Symbol::Array(nodes.map(|node| Symbol::Number(node, NumberKind::Float)).into()))
        })?;
        let items = merged.items().expect("arrays of one length merge into an array");
        Ok(std::array::from_fn(|at| items[at].number(&mut self.graph).expect("numbers merge into a number").0))
    }
}
