//! Traces `switch`, as a chain of `if` and `else if`. The entry point is `Tracer::switch`.

use super::fallback::Obstacle;
use super::lookup::is_same;
use super::switch_values::values_of;
use super::symbol::{NumberKind, Symbol};
use super::trace::{Traced, Tracer, untraceable};
use crate::expr::{Algebra, Binary, Node};
use rhai::{BinaryExpr, Dynamic, Expr, Position, RangeCase, SwitchCasesCollection};

/// Each arm that some pixels may take is traced within the one before it, so this limits the depth of the stack.
const MAX_ARMS: usize = 256;

/// An arm, with the pixels whose value matches it. Its left side is its condition, and its right side its body.
struct Arm<'a> {
    matches: Node,
    code: &'a BinaryExpr,
}

impl Tracer<'_> {
    /// Like Rhai, this tries the arms with single values first, then those with ranges, and then the default.
    pub(super) fn switch(&mut self, subject: &Expr, arms: &SwitchCasesCollection, position: Position) -> Traced {
        let cases = self.expression(subject)?.cases(&mut self.graph);
        let never = self.graph.constant(0.0);
        let values = values_of(self.session, self.caller.engine(), arms, position)
            .ok_or_else(|| untraceable(Obstacle::Statement, position))?;
        let (mut by_value, mut by_range) = (vec![never; arms.expressions.len()], vec![never; arms.expressions.len()]);
        for case in &cases {
            for &(arm, ref value) in &values {
                let is_equal = self.is_equal(&case.value, value);
                by_value[arm] = self.either(by_value[arm], case.guard, is_equal);
            }
            for range in &arms.ranges {
                let is_within = self.is_within(&case.value, range);
                by_range[range.index()] = self.either(by_range[range.index()], case.guard, is_within);
            }
        }
        let possible: Vec<Arm> = [by_value, by_range]
            .into_iter()
            .flat_map(|masks| masks.into_iter().zip(&arms.expressions))
            .filter(|&(matches, _)| matches != never)
            .map(|(matches, code)| Arm { matches, code })
            .collect();
        if possible.len() > MAX_ARMS {
            return Err(untraceable(Obstacle::LongSwitch, position));
        }
        self.first_of(&possible, arms.def_case.map(|arm| &arms.expressions[arm].rhs))
    }

    fn first_of(&mut self, arms: &[Arm], default: Option<&Expr>) -> Traced {
        let Some((Arm { matches, code }, later)) = arms.split_first() else {
            return default.map_or(Ok(Symbol::known(Dynamic::UNIT)), |default| self.expression(default));
        };
        self.count_step(code.rhs.position())?;
        let condition = |tracer: &mut Self| tracer.condition(&code.lhs).map(Symbol::Bool);
        let is_taken = self.branch(*matches, condition, |_| Ok(Symbol::known(false.into())))?;
        let is_taken = is_taken.boolean(&mut self.graph).expect("both sides give a truth value");
        self.branch(is_taken, |tracer| tracer.expression(&code.rhs), |tracer| tracer.first_of(later, default))
    }

    fn both(&mut self, a: Node, b: Node) -> Node {
        let never = self.graph.constant(0.0);
        self.graph.select(a, b, never)
    }

    /// Returns `earlier || (guard && holds)`.
    fn either(&mut self, earlier: Node, guard: Node, holds: Node) -> Node {
        let (always, now) = (self.graph.constant(1.0), self.both(guard, holds));
        self.graph.select(earlier, always, now)
    }

    /// A `switch` compares exactly: 1 is not 1.0, and 0.0 is not −0.0.
    fn is_equal(&mut self, subject: &Symbol, value: &Dynamic) -> Node {
        let never = self.graph.constant(0.0);
        match subject {
            Symbol::Known(known) => self.graph.constant(is_same(known, value).into()),
            &Symbol::Bool(truth) if let Ok(wanted) = value.as_bool() => {
                self.graph.binary_with_constant(Binary::Equal, truth, wanted.into())
            }
            &Symbol::Number(number, kind) if let Ok(wanted) = value.as_int() => {
                let is_equal = self.graph.binary_with_constant(Binary::Equal, number, wanted as f64);
                let is_int = kind.is_int(&mut self.graph);
                self.both(is_int, is_equal)
            }
            &Symbol::Number(number, kind) if let Ok(wanted) = value.as_float() => self.is_float(number, kind, wanted),
            Symbol::Array(items)
                if let Ok(wanted) = value.as_array_ref()
                    && wanted.len() == items.len() =>
            {
                let always = self.graph.constant(1.0);
                items.iter().zip(wanted.iter()).fold(always, |so_far, (item, wanted)| {
                    let is_equal = self.is_equal(item, wanted);
                    self.both(so_far, is_equal)
                })
            }
            Symbol::Either(cases) => cases.iter().fold(never, |so_far, case| {
                let is_equal = self.is_equal(&case.value, value);
                self.either(so_far, case.guard, is_equal)
            }),
            _ => never,
        }
    }

    fn is_float(&mut self, number: Node, kind: NumberKind, wanted: f64) -> Node {
        let (graph, is_zero) = (&mut self.graph, wanted == 0.0);
        let (one, never) = (graph.constant(1.0), graph.constant(0.0));
        // The two zeros have different reciprocals.
        let (telling, wanted) =
            if is_zero { (graph.binary(Binary::Div, one, number), 1.0 / wanted) } else { (number, wanted) };
        let (is_equal, is_int) = (graph.binary_with_constant(Binary::Equal, telling, wanted), kind.is_int(graph));
        graph.select(is_int, never, is_equal)
    }

    fn is_within(&mut self, subject: &Symbol, range: &RangeCase) -> Node {
        let &Symbol::Number(number, _) = subject else {
            return self.graph.constant(subject.value().is_some_and(|value| range.contains(value)).into());
        };
        let (start, end, below) = match range {
            RangeCase::ExclusiveInt(range, _) => (range.start, range.end, Binary::Less),
            RangeCase::InclusiveInt(range, _) => (*range.start(), *range.end(), Binary::LessOrEqual),
        };
        let start = self.graph.constant(start as f64);
        let is_above = self.graph.binary(Binary::LessOrEqual, start, number);
        let is_below = self.graph.binary_with_constant(below, number, end as f64);
        self.both(is_above, is_below)
    }
}
