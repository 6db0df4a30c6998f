//! A compiled constraint.
//!
//! A row C of positions changes at C′ = J·v + drift, where v are the bodies' speeds and spins. A row that holds speeds is
//! such a rate itself. Either way J is the rate's derivative by v.

use super::elaborate::{Scope, Sheet};
use super::parser::{Declaration, Expr, parse};
use super::value::{Value, cross_in_space};
use super::{Checked, Remark, refuse};
use crate::expr::{Algebra, Node, Routine};
use crate::math::{Quat, Vec3};
use std::ops::Range;

/// The outputs of [`Program::motion`] for each row: its value, its bounds and its rate; then for each body its
/// Jacobian, linear and angular.
pub const ROW_HEAD: usize = 4;
pub const TERM: usize = 6;
const MAX_JACOBIAN: usize = 100_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Input {
    Time,
    /// A component of a variable.
    Slot(usize),
    Body(usize, State),
}

/// With the number of an axis, or a row and a column.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum State {
    Position(usize),
    Speed(usize),
    Spin(usize),
    Angle,
    Orientation([usize; 2]),
}

impl State {
    /// The speeds that a term of the Jacobian goes with.
    pub const FREEDOMS: [Self; TERM] =
        [Self::Speed(0), Self::Speed(1), Self::Speed(2), Self::Spin(0), Self::Spin(1), Self::Spin(2)];

    /// For a point of a body. `turned` is the body's angle about z to within half a turn.
    #[inline(always)]
    pub fn of(self, [position, speed, spin]: [&Vec3; 3], rotation: &Quat, turned: f64) -> f64 {
        match self {
            Self::Position(axis) => position[axis],
            Self::Speed(axis) => speed[axis],
            Self::Spin(axis) => spin[axis],
            Self::Angle => crate::math::unwrap_near(2.0 * libm::atan2(rotation.k, rotation.w), turned),
            Self::Orientation([row, column]) => (rotation * Vec3::ith(column, 1.0))[row],
        }
    }
}

#[derive(Clone, Debug)]
pub struct Variable {
    pub name: String,
    pub slots: Range<usize>,
}

/// One row for the solver. A component whose two bounds move apart takes two.
#[derive(Clone, Debug)]
pub struct Row {
    pub component: usize,
    pub holds_speeds: bool,
    pub(super) head: [Node; ROW_HEAD],
    pub(super) jacobian: Vec<[Node; TERM]>,
}

pub struct Program {
    pub dimensions: usize,
    pub bodies: Vec<String>,
    pub variables: Vec<Variable>,
    pub defaults: Vec<f64>,
    pub components: usize,
    pub rows: Vec<Row>,
    pub motion: Routine<Input>,
    /// For each row and body: the square of the size of its second derivative by that body's position. `None` if all are zero.
    pub bends: Option<Routine<Input>>,
    /// For each slot. `None` if all are zero.
    pub rates: Option<Routine<Input>>,
    /// For each component of each `limit`: its text; and its value and bounds.
    pub limits: Vec<String>,
    pub checks: Routine<Input>,
    pub warnings: Vec<Remark>,
    pub(super) limit_nodes: Vec<Node>,
    pub(super) sheet: Sheet,
}

impl std::fmt::Debug for Program {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "a constraint of {} rows on {:?}", self.components, self.bodies)
    }
}

fn components<'a>(scope: &mut Scope<'a>, expr: &Expr<'a>) -> Checked<(Value, Vec<Node>)> {
    let value = scope.value(expr)?;
    match value.components() {
        Some(list) => Ok((value, list)),
        None => {
            refuse(&expr.span, format!("expected a scalar, a vector or a block of those, but found {}", value.kind()))
        }
    }
}

/// Each component of a value with its two bounds. A scalar bounds all components.
fn bounded<'a>(scope: &mut Scope<'a>, subject: &Expr<'a>, bounds: Option<[&Expr<'a>; 2]>) -> Checked<Vec<[Node; 3]>> {
    let ((value, list), zero) = (components(scope, subject)?, scope.sheet.graph.constant(0.0));
    let mut made: Vec<_> = list.iter().map(|&node| [node, zero, zero]).collect();
    for (side, expr) in bounds.into_iter().flatten().enumerate() {
        let (bound, own) = components(scope, expr)?;
        if own.len() != list.len() && !matches!(bound, Value::Scalar(_)) {
            return refuse(
                &expr.span,
                format!("this bound is {}, but what it limits is {}", bound.kind(), value.kind()),
            );
        }
        made.iter_mut().zip(own.iter().cycle()).for_each(|(row, &node)| row[side + 1] = node);
    }
    Ok(made)
}

/// The default or the rate of a variable, which is zero unless given.
fn of_variable<'a>(scope: &mut Scope<'a>, variable: &Declaration, expr: &Option<Expr<'a>>) -> Checked<Vec<Node>> {
    let Some(expr) = expr else {
        return Ok(vec![scope.sheet.graph.constant(0.0); if variable.is_vector { scope.dimensions } else { 1 }]);
    };
    match (scope.value(expr)?, variable.is_vector) {
        (Value::Scalar(node), false) => Ok(vec![node]),
        (Value::Vector(list), true) => Ok(list),
        (found, is_vector) => {
            let kind = if is_vector { "a vector" } else { "a scalar" };
            refuse(&expr.span, format!("`{}` is {kind}, but this is {}", variable.name.text, found.kind()))
        }
    }
}

impl Sheet {
    /// `rates` are those of the slots.
    fn in_time(&mut self, nodes: &[Node], rates: &[Node]) -> Vec<Node> {
        let mut known = std::collections::HashMap::new();
        for number in self.graph.inputs_of(nodes) {
            let rate = match self.meanings[number] {
                Input::Time => self.graph.constant(1.0),
                Input::Slot(slot) => rates[slot],
                Input::Body(body, State::Position(axis)) => self.input(Input::Body(body, State::Speed(axis))),
                Input::Body(body, State::Angle) => self.input(Input::Body(body, State::Spin(2))),
                Input::Body(body, State::Orientation([row, column])) => {
                    let (spin, axis) =
                        (self.axes(3, body, State::Spin), self.axes(3, body, |row| State::Orientation([row, column])));
                    cross_in_space(&mut self.graph, &spin, &axis)[row]
                }
                Input::Body(_, State::Speed(_) | State::Spin(_)) => continue,
            };
            known.insert(number, rate);
        }
        self.graph.rates(nodes, |_, number| known.get(&number).copied())
    }

    fn holds_speeds(&self, nodes: &[Node]) -> bool {
        self.graph
            .inputs_of(nodes)
            .into_iter()
            .any(|number| matches!(self.meanings[number], Input::Body(_, State::Speed(_) | State::Spin(_))))
    }

    /// A bound that moves is taken into the value, so that the Jacobian knows of it.
    fn split(&mut self, [value, low, high]: [Node; 3], rates: &[Node]) -> Vec<[Node; 3]> {
        let moves = self.in_time(&[low, high], rates).iter().any(|&rate| !self.graph.is_zero(rate))
            || self.holds_speeds(&[low, high]);
        let [zero, below, above] = [0.0, f64::NEG_INFINITY, f64::INFINITY].map(|number| self.graph.constant(number));
        let sides = match () {
            () if !moves => return vec![[value, low, high]],
            () if low == high => vec![[low, zero, zero]],
            () => vec![[low, zero, above], [high, below, zero]],
        };
        let finite = sides.into_iter().filter(|side| side[0] != below && side[0] != above);
        finite.map(|[bound, low, high]| [self.graph.sub(value, bound), low, high]).collect()
    }

    fn row(
        &mut self,
        component: usize,
        [value, low, high]: [Node; 3],
        bodies: usize,
        rates: &[Node],
        span: &Range<usize>,
    ) -> Checked<Row> {
        let holds_speeds = self.holds_speeds(&[value]);
        let rate = if holds_speeds { value } else { self.in_time(&[value], rates)[0] };
        let mut jacobian = vec![[self.graph.constant(0.0); TERM]; bodies];
        for number in self.graph.inputs_of(&[rate]) {
            if let Input::Body(body, state) = self.meanings[number]
                && let Some(freedom) = State::FREEDOMS.iter().position(|&freedom| freedom == state)
            {
                jacobian[body][freedom] = self.graph.partials(&[rate], number)[0];
                self.check_size(span)?;
            }
        }
        Ok(Row { component, holds_speeds, head: [value, low, high, rate], jacobian })
    }

    fn bend(&mut self, body: usize, term: &[Node; TERM]) -> Node {
        let numbers = [0, 1, 2].map(|axis| self.number_of(Input::Body(body, State::Position(axis))));
        let slopes = numbers.map(|number| self.graph.partials(&term[..3], number)).concat();
        self.graph.dot(&slopes, &slopes)
    }

    fn routine(&self, outputs: &[Node]) -> Routine<Input> {
        Routine::new(&self.graph, outputs, &self.meanings)
    }

    fn unless_zero(&self, outputs: &[Node]) -> Option<Routine<Input>> {
        outputs.iter().any(|&node| !self.graph.is_zero(node)).then(|| self.routine(outputs))
    }
}

impl Program {
    pub fn compile(text: &str) -> Checked<Self> {
        let tree = parse(text)?;
        let (mut scope, mut variables, mut count) = (Scope::new(2 + usize::from(tree.is_spatial)), Vec::new(), 0);
        tree.bodies.iter().enumerate().for_each(|(index, name)| scope.bind(name.text, Value::Body(index)));
        for Declaration { name, is_vector, .. } in &tree.variables {
            let slots = count..count + if *is_vector { scope.dimensions } else { 1 };
            let nodes: Vec<Node> = slots.clone().map(|slot| scope.sheet.input(Input::Slot(slot))).collect();
            scope.bind(name.text, if *is_vector { Value::Vector(nodes) } else { Value::Scalar(nodes[0]) });
            count = variables.push_mut(Variable { name: name.text.into(), slots }).slots.end;
        }
        let (mut defaults, mut rates) = (Vec::new(), Vec::new());
        for variable in &tree.variables {
            for node in of_variable(&mut scope, variable, &variable.default)? {
                let Some(value) = scope.sheet.graph.value_of(node).filter(|value| !value.is_nan()) else {
                    return refuse(
                        &variable.name.span,
                        format!("the default of `{}` must be a constant number", variable.name.text),
                    );
                };
                defaults.push(value);
            }
            rates.extend(of_variable(&mut scope, variable, &variable.rate)?);
        }
        let (mut limits, mut limit_nodes) = (Vec::new(), Vec::new());
        for [subject, low, high] in &tree.limits {
            let list = bounded(&mut scope, subject, Some([low, high]))?;
            let label = text[subject.span.clone()].split_whitespace().collect::<Vec<_>>().join(" ");
            let name = |index: usize| {
                if list.len() == 1 { format!("`{label}`") } else { format!("component {} of `{label}`", index + 1) }
            };
            limits.extend((0..list.len()).map(name));
            limit_nodes.extend(list.into_iter().flatten());
        }

        let Some(constraint) = &tree.constraint else {
            return refuse(&(0..0), "this text has no `constraint` statement");
        };
        let list = bounded(&mut scope, constraint, tree.bounds.as_ref().map(<[Expr; 2]>::each_ref))?;
        if list.len() * tree.bodies.len() > MAX_JACOBIAN {
            return refuse(
                &constraint.span,
                format!("the rows times the bodies of one constraint are at most {MAX_JACOBIAN}"),
            );
        }
        let (Scope { mut sheet, dimensions, .. }, mut rows, mut bends) = (scope, Vec::new(), Vec::new());
        for (component, &entry) in list.iter().enumerate() {
            for part in sheet.split(entry, &rates) {
                let row = rows.push_mut(sheet.row(component, part, tree.bodies.len(), &rates, &constraint.span)?);
                for (body, term) in row.jacobian.iter().enumerate() {
                    bends.push(sheet.bend(body, term));
                    sheet.check_size(&constraint.span)?;
                }
            }
        }
        let motion: Vec<Node> =
            rows.iter().flat_map(|row| row.head.iter().chain(row.jacobian.as_flattened())).copied().collect();
        Ok(Self {
            dimensions,
            bodies: tree.bodies.iter().map(|name| name.text.into()).collect(),
            variables,
            defaults,
            components: list.len(),
            rows,
            motion: sheet.routine(&motion),
            bends: sheet.unless_zero(&bends),
            rates: sheet.unless_zero(&rates),
            limits,
            checks: sheet.routine(&limit_nodes),
            warnings: tree.warnings,
            limit_nodes,
            sheet,
        })
    }

    /// The number of outputs of `motion` for each row.
    pub fn stride(&self) -> usize {
        ROW_HEAD + TERM * self.bodies.len()
    }

    /// Whether it changes while its bodies are still.
    pub fn is_restless(&self) -> bool {
        self.rates.is_some() || self.motion.inputs().contains(&Input::Time)
    }
}
