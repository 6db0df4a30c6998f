//! [`Program`], a compiled constraint, which [`Program::compile`] makes from a text.
//!
//! A constraint is a list of rows, each a scalar C that is kept between two bounds. A row that depends only on
//! positions changes at the rate dC/dt = J·v + b, where v holds the bodies' linear and angular velocities, J is the
//! row's Jacobian, and b comes from time and from variables that change. A row that depends on velocities is itself
//! treated as such a rate. In both cases, J is the derivative of the rate with respect to v.

use super::diagnostic::{CompileResult, ConstraintDiagnostic, error_at};
use super::elaborate::Scope;
use super::inputs::{BodyQuantity, LabeledGraph, ProgramInput};
use super::parser::parse;
use super::syntax::{Declaration, Expr, VariableKind};
use super::value::{SymbolicValue, cross_3d};
use crate::expr::{Algebra, Node, Routine};
use std::mem::discriminant;
use std::ops::Range;

/// For each row, [`Program::row_routine`] first outputs these four numbers: the value, the lower and upper bounds, and
/// the rate.
pub const ROW_HEAD: usize = 4;
/// It then outputs a block of the Jacobian for each body: three linear entries and three angular ones.
pub const JACOBIAN_BLOCK: usize = 6;
const MAX_JACOBIAN: usize = 100_000;

#[derive(Clone, Debug)]
pub struct Variable {
    pub name: String,
    pub kind: VariableKind,
    pub slots: Range<usize>,
}

/// One row for the solver. A component of the constraint takes two rows if its bounds move and are not equal.
#[derive(Clone, Debug)]
pub struct ProgramRow {
    pub component: usize,
    pub is_velocity_level: bool,
    pub(super) head: [Node; ROW_HEAD],
    pub(super) jacobian: Vec<[Node; JACOBIAN_BLOCK]>,
}

pub struct Program {
    pub dimensions: usize,
    pub bodies: Vec<String>,
    pub variables: Vec<Variable>,
    pub defaults: Vec<f64>,
    pub components: usize,
    pub rows: Vec<ProgramRow>,
    pub row_routine: Routine<ProgramInput>,
    /// Outputs, for each row and body, the squared Frobenius norm of the row's second derivative with respect to the
    /// body's position. It is `None` if all are zero.
    pub curvatures: Option<Routine<ProgramInput>>,
    /// Outputs the rate of change of each slot. It is `None` if all are zero.
    pub rates: Option<Routine<ProgramInput>>,
    /// For each component of each `limit` statement, a name for use in messages.
    pub limits: Vec<String>,
    /// Outputs the value and the two bounds of each of those components.
    pub limit_routine: Routine<ProgramInput>,
    pub warnings: Vec<ConstraintDiagnostic>,
    pub(super) limit_nodes: Vec<Node>,
    pub(super) labeled: LabeledGraph,
}

impl std::fmt::Debug for Program {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "a constraint of {} rows on {:?}", self.components, self.bodies)
    }
}

/// What a pair of bounds applies to.
#[derive(Clone, Copy, PartialEq)]
enum Subject {
    Constraint,
    /// The expression of a `limit` statement, which may also be a row vector or a matrix.
    Limit,
}

fn components<'a>(scope: &mut Scope<'a>, expr: &Expr<'a>, role: Subject) -> CompileResult<(SymbolicValue, Vec<Node>)> {
    let value = scope.value(expr)?;
    match value.entries().filter(|_| role == Subject::Limit || value.is_column()) {
        Some(list) => Ok((value, list)),
        None => error_at(
            &expr.span,
            format!("expected a scalar, a vector or a block of those, but found {}", value.type_name()),
        ),
    }
}

/// Returns each component of a value with its lower and upper bound, which are zero unless given. A scalar bound
/// applies to all components.
fn bounded<'a>(
    scope: &mut Scope<'a>,
    subject: &Expr<'a>,
    role: Subject,
    bounds: Option<[&Expr<'a>; 2]>,
) -> CompileResult<Vec<[Node; 3]>> {
    let ((value, list), zero) = (components(scope, subject, role)?, scope.labeled.graph.constant(0.0));
    let mut entries: Vec<_> = list.iter().map(|&node| [node, zero, zero]).collect();
    for (side, expr) in bounds.into_iter().flatten().enumerate() {
        let (bound, own) = components(scope, expr, role)?;
        if own.len() != list.len() && !matches!(bound, SymbolicValue::Scalar(_)) {
            return error_at(
                &expr.span,
                format!("this bound is {}, but what it limits is {}", bound.type_name(), value.type_name()),
            );
        }
        entries.iter_mut().zip(own.iter().cycle()).for_each(|(row, &node)| row[side + 1] = node);
    }
    Ok(entries)
}

/// Returns the default or the rate of a variable, which is zero unless given.
fn of_variable<'a>(scope: &mut Scope<'a>, variable: &Declaration, expr: &Option<Expr<'a>>) -> CompileResult<Vec<Node>> {
    let zeros = vec![scope.labeled.graph.constant(0.0); variable.kind.slot_count(scope.dimensions)];
    let Some(expr) = expr else { return Ok(zeros) };
    let (wanted, found) = (SymbolicValue::of_variable(variable.kind, zeros), scope.value(expr)?);
    match found.entries().filter(|_| discriminant(&found) == discriminant(&wanted)) {
        Some(entries) => Ok(entries),
        None => error_at(
            &expr.span,
            format!("`{}` is {}, but this is {}", variable.name.text, wanted.type_name(), found.type_name()),
        ),
    }
}

impl LabeledGraph {
    /// Differentiates the nodes with respect to time, at constant velocities. `rates` holds the rate of each slot.
    fn time_derivatives(&mut self, nodes: &[Node], rates: &[Node]) -> Vec<Node> {
        let mut known = std::collections::HashMap::new();
        for number in self.graph.inputs_of(nodes) {
            let rate = match self.input_labels[number] {
                ProgramInput::Time => self.graph.constant(1.0),
                ProgramInput::Slot(slot) => rates[slot],
                ProgramInput::Body(body, BodyQuantity::Position(axis)) => {
                    self.input(ProgramInput::Body(body, BodyQuantity::Velocity(axis)))
                }
                ProgramInput::Body(body, BodyQuantity::Angle) => {
                    self.input(ProgramInput::Body(body, BodyQuantity::AngularVelocity(2)))
                }
                ProgramInput::Body(body, BodyQuantity::Orientation([row, column])) => {
                    let (angular_velocity, axis) = (
                        self.axes(3, body, BodyQuantity::AngularVelocity),
                        self.axes(3, body, |row| BodyQuantity::Orientation([row, column])),
                    );
                    cross_3d(&mut self.graph, &angular_velocity, &axis)[row]
                }
                ProgramInput::Body(_, BodyQuantity::Velocity(_) | BodyQuantity::AngularVelocity(_)) => continue,
            };
            known.insert(number, rate);
        }
        self.graph.derivatives(nodes, |_, number| known.get(&number).copied())
    }

    fn is_velocity_level(&self, nodes: &[Node]) -> bool {
        self.graph.inputs_of(nodes).into_iter().any(|number| {
            matches!(
                self.input_labels[number],
                ProgramInput::Body(_, BodyQuantity::Velocity(_) | BodyQuantity::AngularVelocity(_))
            )
        })
    }

    /// Turns a component into rows with constant bounds. A bound that moves is subtracted from the value, so that the
    /// Jacobian and the rate include its motion.
    fn split(&mut self, [value, low, high]: [Node; 3], rates: &[Node]) -> Vec<[Node; 3]> {
        let has_moving_bounds =
            self.time_derivatives(&[low, high], rates).iter().any(|&rate| !self.graph.is_zero(rate))
                || self.is_velocity_level(&[low, high]);
        let [zero, below, above] = [0.0, f64::NEG_INFINITY, f64::INFINITY].map(|number| self.graph.constant(number));
        let sides = match () {
            () if !has_moving_bounds => return vec![[value, low, high]],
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
    ) -> CompileResult<ProgramRow> {
        let is_velocity_level = self.is_velocity_level(&[value]);
        let rate = if is_velocity_level { value } else { self.time_derivatives(&[value], rates)[0] };
        let mut jacobian = vec![[self.graph.constant(0.0); JACOBIAN_BLOCK]; bodies];
        for number in self.graph.inputs_of(&[rate]) {
            if let ProgramInput::Body(body, state) = self.input_labels[number]
                && let Some(freedom) = BodyQuantity::VELOCITIES.iter().position(|&freedom| freedom == state)
            {
                jacobian[body][freedom] = self.graph.partials(&[rate], number)[0];
                self.check_size(span)?;
            }
        }
        Ok(ProgramRow { component, is_velocity_level, head: [value, low, high, rate], jacobian })
    }

    fn curvature(&mut self, body: usize, term: &[Node; JACOBIAN_BLOCK]) -> Node {
        let numbers = [0, 1, 2].map(|axis| self.index_of(ProgramInput::Body(body, BodyQuantity::Position(axis))));
        let slopes = numbers.map(|number| self.graph.partials(&term[..3], number)).concat();
        self.graph.dot(&slopes, &slopes)
    }

    fn routine(&self, outputs: &[Node]) -> Routine<ProgramInput> {
        Routine::new(&self.graph, outputs, &self.input_labels)
    }

    fn routine_unless_zero(&self, outputs: &[Node]) -> Option<Routine<ProgramInput>> {
        outputs.iter().any(|&node| !self.graph.is_zero(node)).then(|| self.routine(outputs))
    }
}

impl Program {
    pub fn compile(text: &str) -> CompileResult<Self> {
        let tree = parse(text)?;
        let (mut scope, mut variables, mut count) = (Scope::new(tree.dimensions()), Vec::new(), 0);
        tree.bodies.iter().enumerate().for_each(|(index, name)| scope.bind(name.text, SymbolicValue::Body(index)));
        for &Declaration { ref name, kind, .. } in &tree.variables {
            let slots = count..count + kind.slot_count(scope.dimensions);
            let nodes: Vec<Node> = slots.clone().map(|slot| scope.labeled.input(ProgramInput::Slot(slot))).collect();
            scope.bind(name.text, SymbolicValue::of_variable(kind, nodes));
            count = variables.push_mut(Variable { name: name.text.into(), kind, slots }).slots.end;
        }
        let (mut defaults, mut rates) = (Vec::new(), Vec::new());
        for variable in &tree.variables {
            for node in of_variable(&mut scope, variable, &variable.default)? {
                let Some(value) = scope.labeled.graph.value_of(node).filter(|value| !value.is_nan()) else {
                    return error_at(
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
            let list = bounded(&mut scope, subject, Subject::Limit, Some([low, high]))?;
            let label = text[subject.span.clone()].split_whitespace().collect::<Vec<_>>().join(" ");
            let name = |index: usize| {
                if list.len() == 1 { format!("`{label}`") } else { format!("component {} of `{label}`", index + 1) }
            };
            limits.extend((0..list.len()).map(name));
            limit_nodes.extend(list.into_iter().flatten());
        }

        let Some(constraint) = &tree.constraint else {
            return error_at(&(0..0), "this text has no `constraint` statement");
        };
        let list =
            bounded(&mut scope, constraint, Subject::Constraint, tree.bounds.as_ref().map(<[Expr; 2]>::each_ref))?;
        if list.len() * tree.bodies.len() > MAX_JACOBIAN {
            return error_at(
                &constraint.span,
                format!("the rows times the bodies of one constraint are at most {MAX_JACOBIAN}"),
            );
        }
        let (Scope { mut labeled, dimensions, .. }, mut rows, mut curvatures) = (scope, Vec::new(), Vec::new());
        for (component, &entry) in list.iter().enumerate() {
            for part in labeled.split(entry, &rates) {
                let row = rows.push_mut(labeled.row(component, part, tree.bodies.len(), &rates, &constraint.span)?);
                for (body, term) in row.jacobian.iter().enumerate() {
                    curvatures.push(labeled.curvature(body, term));
                    labeled.check_size(&constraint.span)?;
                }
            }
        }
        let row_outputs: Vec<Node> =
            rows.iter().flat_map(|row| row.head.iter().chain(row.jacobian.as_flattened())).copied().collect();
        Ok(Self {
            dimensions,
            bodies: tree.bodies.iter().map(|name| name.text.into()).collect(),
            variables,
            defaults,
            components: list.len(),
            rows,
            row_routine: labeled.routine(&row_outputs),
            curvatures: labeled.routine_unless_zero(&curvatures),
            rates: labeled.routine_unless_zero(&rates),
            limits,
            limit_routine: labeled.routine(&limit_nodes),
            warnings: tree.warnings,
            limit_nodes,
            labeled,
        })
    }

    /// Returns the number of outputs of `row_routine` for each row.
    pub fn stride(&self) -> usize {
        ROW_HEAD + JACOBIAN_BLOCK * self.bodies.len()
    }

    /// Whether it changes while its bodies are still.
    pub fn is_time_dependent(&self) -> bool {
        self.rates.is_some() || self.row_routine.inputs().contains(&ProgramInput::Time)
    }
}
