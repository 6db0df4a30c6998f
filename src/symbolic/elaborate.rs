//! Name resolution and type checking. [`Scope::value`] checks an expression of the syntax tree while it records the
//! expression in a graph.

use super::diagnostic::{CompileResult, ConstraintDiagnostic, error_at};
use super::inputs::{BodyQuantity, LabeledGraph, ProgramInput};
use super::lexer::Token;
use super::parser::FUNCTIONS;
use super::syntax::{Expr, ExprKind};
use super::value::SymbolicValue;
use crate::base::suggest::did_you_mean;
use crate::expr::{Algebra, Binary, Graph, Node, Unary};
use std::collections::BTreeMap;
use std::ops::Range;

const MAX_BLOCK: usize = 256;
const BODY_FIELDS: [&str; 4] = ["position", "velocity", "rotation", "angularVel"];
pub const AXES: [&str; 3] = ["x", "y", "z"];

pub struct Scope<'a> {
    pub labeled: LabeledGraph,
    pub dimensions: usize,
    /// The bindings of each name, of which the last shadows the others.
    names: BTreeMap<&'a str, Vec<SymbolicValue>>,
}

impl<'a> Scope<'a> {
    pub fn new(dimensions: usize) -> Self {
        let mut scope = Self { labeled: LabeledGraph::default(), dimensions, names: BTreeMap::new() };
        for (name, value) in [("inf", f64::INFINITY), ("eps", 1e-10), ("pi", std::f64::consts::PI)] {
            let value = scope.labeled.graph.constant(value);
            scope.bind(name, SymbolicValue::Scalar(value));
        }
        let time = scope.labeled.input(ProgramInput::Time);
        scope.bind("time", SymbolicValue::Scalar(time));
        scope
    }

    pub fn bind(&mut self, name: &'a str, value: SymbolicValue) {
        self.names.entry(name).or_default().push(value);
    }

    pub fn value(&mut self, Expr { kind, span }: &Expr<'a>) -> CompileResult<SymbolicValue> {
        self.labeled.check_size(span)?;
        match kind {
            ExprKind::Number(number) => Ok(SymbolicValue::Scalar(self.labeled.graph.constant(*number))),
            ExprKind::Name(name) => self.names.get(name).and_then(|values| values.last()).cloned().ok_or_else(|| {
                let known = self.names.iter().filter(|entry| !entry.1.is_empty()).map(|entry| *entry.0);
                let guess = did_you_mean(name, known.chain(FUNCTIONS).chain(["unit", "relative"]));
                ConstraintDiagnostic {
                    message: format!("unknown name `{name}` in the constraint{guess}"),
                    span: span.clone(),
                }
            }),
            ExprKind::Fields(whole, fields) => {
                fields.iter().try_fold(self.value(whole)?, |whole, field| self.field(whole, field))
            }
            ExprKind::Chain(first, rest) => rest.iter().try_fold(self.value(first)?, |a, (operator, b)| {
                let b = self.value(b)?;
                a.combine(operator.text, &b, &mut self.labeled.graph)
                    .map_or_else(|| type_mismatch(operator, &[a, b]), Ok)
            }),
            ExprKind::Apply(word, arguments) => {
                let arguments = self.values(arguments)?;
                apply(word.text, &arguments, &mut self.labeled.graph)
                    .map_or_else(|| type_mismatch(word, &arguments), Ok)
            }
            ExprKind::Let(bindings, body) => {
                for (name, value) in bindings {
                    let value = self.value(value)?;
                    self.bind(name, value);
                }
                let value = self.value(body);
                bindings.iter().for_each(|(name, _)| drop(self.names.entry(name).or_default().pop()));
                value
            }
            ExprKind::Brackets(rows) => self.brackets(rows, span),
            ExprKind::Block(items) => {
                let mut flat = Vec::new();
                for item in items {
                    match self.value(item)? {
                        SymbolicValue::Block(inner) => flat.extend(inner),
                        value => flat.push(value),
                    }
                    if flat.len() > MAX_BLOCK {
                        return error_at(span, format!("a block holds at most {MAX_BLOCK} items"));
                    }
                }
                Ok(SymbolicValue::Block(flat))
            }
        }
    }

    fn values(&mut self, list: &[Expr<'a>]) -> CompileResult<Vec<SymbolicValue>> {
        list.iter().map(|item| self.value(item)).collect()
    }

    fn field(&mut self, whole: SymbolicValue, field: &Token) -> CompileResult<SymbolicValue> {
        let (count, labeled, axes) = (self.dimensions, &mut self.labeled, &AXES[..self.dimensions]);
        let missing = |known: &[&str]| {
            error_at(
                &field.span,
                format!("{} has no `.{}`; it has .{}", whole.type_name(), field.text, known.join(", .")),
            )
        };
        Ok(match (&whole, field.text) {
            (&SymbolicValue::Body(body), "position") => {
                SymbolicValue::Vector(labeled.axes(count, body, BodyQuantity::Position))
            }
            (&SymbolicValue::Body(body), "velocity") => {
                SymbolicValue::Vector(labeled.axes(count, body, BodyQuantity::Velocity))
            }
            (&SymbolicValue::Body(body), "rotation") if count == 2 => {
                SymbolicValue::Scalar(labeled.input(ProgramInput::Body(body, BodyQuantity::Angle)))
            }
            (&SymbolicValue::Body(body), "rotation") => SymbolicValue::Matrix(
                (0..3).map(|row| labeled.axes(3, body, |column| BodyQuantity::Orientation([row, column]))).collect(),
            ),
            (&SymbolicValue::Body(body), "angularVel") if count == 2 => {
                SymbolicValue::Scalar(labeled.input(ProgramInput::Body(body, BodyQuantity::AngularVelocity(2))))
            }
            (&SymbolicValue::Body(body), "angularVel") => {
                SymbolicValue::Vector(labeled.axes(3, body, BodyQuantity::AngularVelocity))
            }
            (SymbolicValue::Body(_), _) => return missing(&BODY_FIELDS),
            (SymbolicValue::Vector(list) | SymbolicValue::Row(list), name) => {
                match axes.iter().position(|axis| *axis == name) {
                    Some(axis) => SymbolicValue::Scalar(list[axis]),
                    None => return missing(axes),
                }
            }
            _ => return error_at(&field.span, format!("{} has no `.{}`", whole.type_name(), field.text)),
        })
    }

    fn brackets(&mut self, rows: &[Vec<Expr<'a>>], span: &Range<usize>) -> CompileResult<SymbolicValue> {
        let count = self.dimensions;
        if let [row] = rows
            && let [only] = &row[..]
        {
            let value = self.value(only)?;
            let message = || {
                format!(
                    "[e] is the perpendicular of a vector in the plane, and this is {}{}",
                    value.type_name(),
                    if count == 3 { " in space" } else { "" }
                )
            };
            return value.perpendicular(&mut self.labeled.graph).map_or_else(|| error_at(span, message()), Ok);
        }
        let mut scalar = |item: &Expr<'a>| match self.value(item)? {
            SymbolicValue::Scalar(node) => Ok(node),
            other => error_at(&item.span, format!("an entry between [ ] must be a scalar, not {}", other.type_name())),
        };
        let grid =
            rows.iter().map(|row| row.iter().map(&mut scalar).collect()).collect::<CompileResult<Vec<Vec<Node>>>>()?;
        let has_shape = |height: usize, width: usize| grid.len() == height && grid.iter().all(|row| row.len() == width);
        if has_shape(1, count) {
            Ok(SymbolicValue::Vector(grid.concat()))
        } else if has_shape(count, 1) {
            Ok(SymbolicValue::Row(grid.concat()))
        } else if has_shape(count, count) {
            Ok(SymbolicValue::Matrix(grid))
        } else {
            let advice = if count == 2 && has_shape(1, 3) { "; for three, begin with `space 3`" } else { "" };
            error_at(span, format!("a vector has {count} entries here, and a matrix {count} rows of {count}{advice}"))
        }
    }
}

fn type_mismatch(word: &Token, found: &[SymbolicValue]) -> CompileResult<SymbolicValue> {
    let kinds: Vec<String> = found.iter().map(SymbolicValue::type_name).collect();
    error_at(
        &word.span,
        format!("`{}` does not work on {}", if word.text == "|" { "| |" } else { word.text }, kinds.join(" and ")),
    )
}

fn apply(word: &str, arguments: &[SymbolicValue], graph: &mut Graph) -> Option<SymbolicValue> {
    let op = match (word, arguments) {
        ("+", [value]) => return value.entries().map(|_| value.clone()),
        ("-", [value]) => return value.negated(graph),
        ("unit", [value]) => return value.unit(graph),
        ("|", [value]) => return value.magnitude(graph).map(SymbolicValue::Scalar),
        ("relative", [angle, value]) => return value.rotated(angle, graph),
        ("pow", &[SymbolicValue::Scalar(a), SymbolicValue::Scalar(b)]) => {
            return Some(SymbolicValue::Scalar(graph.power(a, b)));
        }
        ("atan2", &[SymbolicValue::Scalar(a), SymbolicValue::Scalar(b)]) => {
            return Some(SymbolicValue::Scalar(graph.binary(Binary::Atan2, a, b)));
        }
        ("sin", _) => Unary::Sin,
        ("cos", _) => Unary::Cos,
        ("tan", _) => Unary::Tan,
        ("sqrt", _) => Unary::Sqrt,
        ("exp", _) => Unary::Exp,
        ("ln", _) => Unary::Ln,
        _ => return None,
    };
    if let &[SymbolicValue::Scalar(x)] = arguments { Some(SymbolicValue::Scalar(graph.unary(op, x))) } else { None }
}
