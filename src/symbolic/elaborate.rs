//! Checks the names and types of a syntax tree while it records the tree in a graph.

use super::lexer::Token;
use super::parser::{Expr, FUNCTIONS, Form};
use super::program::{Input, State};
use super::value::Value;
use super::{Checked, Remark, refuse};
use crate::expr::{Algebra, Binary, Graph, Node, Unary};
use crate::suggest::did_you_mean;
use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

const MAX_BLOCK: usize = 256;
const MAX_NODES: usize = 500_000;
const BODY_FIELDS: [&str; 4] = ["position", "velocity", "rotation", "angularVel"];
pub const AXES: [&str; 3] = ["x", "y", "z"];

/// A graph, with what its inputs stand for.
#[derive(Clone, Default)]
pub struct Sheet {
    pub graph: Graph,
    pub meanings: Vec<Input>,
    numbers: HashMap<Input, usize>,
}

impl Sheet {
    pub fn number_of(&mut self, input: Input) -> usize {
        *self.numbers.entry(input).or_insert_with(|| {
            self.meanings.push(input);
            self.meanings.len() - 1
        })
    }

    pub fn input(&mut self, input: Input) -> Node {
        let number = self.number_of(input);
        self.graph.input(number)
    }

    pub fn axes(&mut self, count: usize, body: usize, state: impl Fn(usize) -> State) -> Vec<Node> {
        (0..count).map(|axis| self.input(Input::Body(body, state(axis)))).collect()
    }

    pub fn check_size(&self, span: &Range<usize>) -> Checked<()> {
        if self.graph.node_count() > MAX_NODES {
            return refuse(
                span,
                format!("this takes more than {MAX_NODES} operations; split it into several constraints"),
            );
        }
        Ok(())
    }
}

pub struct Scope<'a> {
    pub sheet: Sheet,
    pub dimensions: usize,
    /// The last value of a name hides the others.
    names: BTreeMap<&'a str, Vec<Value>>,
}

impl<'a> Scope<'a> {
    pub fn new(dimensions: usize) -> Self {
        let mut scope = Self { sheet: Sheet::default(), dimensions, names: BTreeMap::new() };
        for (name, value) in [("inf", f64::INFINITY), ("eps", 1e-10), ("pi", std::f64::consts::PI)] {
            let value = scope.sheet.graph.constant(value);
            scope.bind(name, Value::Scalar(value));
        }
        let time = scope.sheet.input(Input::Time);
        scope.bind("time", Value::Scalar(time));
        scope
    }

    pub fn bind(&mut self, name: &'a str, value: Value) {
        self.names.entry(name).or_default().push(value);
    }

    pub fn value(&mut self, Expr { form, span }: &Expr<'a>) -> Checked<Value> {
        self.sheet.check_size(span)?;
        match form {
            Form::Number(number) => Ok(Value::Scalar(self.sheet.graph.constant(*number))),
            Form::Name(name) => self.names.get(name).and_then(|values| values.last()).cloned().ok_or_else(|| {
                let known = self.names.iter().filter(|entry| !entry.1.is_empty()).map(|entry| *entry.0);
                let guess = did_you_mean(name, known.chain(FUNCTIONS).chain(["unit", "relative"]));
                Remark { message: format!("unknown name `{name}` in the constraint{guess}"), span: span.clone() }
            }),
            Form::Fields(whole, fields) => {
                fields.iter().try_fold(self.value(whole)?, |whole, field| self.field(whole, field))
            }
            Form::Chain(first, rest) => rest.iter().try_fold(self.value(first)?, |a, (sign, b)| {
                let b = self.value(b)?;
                a.combine(sign.text, &b, &mut self.sheet.graph).map_or_else(|| misfit(sign, &[a, b]), Ok)
            }),
            Form::Apply(word, arguments) => {
                let arguments = self.values(arguments)?;
                apply(word.text, &arguments, &mut self.sheet.graph).map_or_else(|| misfit(word, &arguments), Ok)
            }
            Form::Let(bindings, body) => {
                for (name, value) in bindings {
                    let value = self.value(value)?;
                    self.bind(name, value);
                }
                let value = self.value(body);
                bindings.iter().for_each(|(name, _)| drop(self.names.entry(name).or_default().pop()));
                value
            }
            Form::Brackets(rows) => self.brackets(rows, span),
            Form::Block(items) => {
                let mut flat = Vec::new();
                for item in items {
                    match self.value(item)? {
                        Value::Block(inner) => flat.extend(inner),
                        value => flat.push(value),
                    }
                    if flat.len() > MAX_BLOCK {
                        return refuse(span, format!("a block holds at most {MAX_BLOCK} items"));
                    }
                }
                Ok(Value::Block(flat))
            }
        }
    }

    fn values(&mut self, list: &[Expr<'a>]) -> Checked<Vec<Value>> {
        list.iter().map(|item| self.value(item)).collect()
    }

    fn field(&mut self, whole: Value, field: &Token) -> Checked<Value> {
        let (count, sheet, axes) = (self.dimensions, &mut self.sheet, &AXES[..self.dimensions]);
        let missing = |known: &[&str]| {
            refuse(&field.span, format!("{} has no `.{}`; it has .{}", whole.kind(), field.text, known.join(", .")))
        };
        Ok(match (&whole, field.text) {
            (&Value::Body(body), "position") => Value::Vector(sheet.axes(count, body, State::Position)),
            (&Value::Body(body), "velocity") => Value::Vector(sheet.axes(count, body, State::Speed)),
            (&Value::Body(body), "rotation") if count == 2 => {
                Value::Scalar(sheet.input(Input::Body(body, State::Angle)))
            }
            (&Value::Body(body), "rotation") => Value::Matrix(
                (0..3).map(|row| sheet.axes(3, body, |column| State::Orientation([row, column]))).collect(),
            ),
            (&Value::Body(body), "angularVel") if count == 2 => {
                Value::Scalar(sheet.input(Input::Body(body, State::Spin(2))))
            }
            (&Value::Body(body), "angularVel") => Value::Vector(sheet.axes(3, body, State::Spin)),
            (Value::Body(_), _) => return missing(&BODY_FIELDS),
            (Value::Vector(list) | Value::Row(list), name) => match axes.iter().position(|axis| *axis == name) {
                Some(axis) => Value::Scalar(list[axis]),
                None => return missing(axes),
            },
            _ => return refuse(&field.span, format!("{} has no `.{}`", whole.kind(), field.text)),
        })
    }

    fn brackets(&mut self, rows: &[Vec<Expr<'a>>], span: &Range<usize>) -> Checked<Value> {
        let count = self.dimensions;
        if let [row] = rows
            && let [only] = &row[..]
        {
            let value = self.value(only)?;
            let message = || {
                format!(
                    "[e] is the perpendicular of a vector in the plane, and this is {}{}",
                    value.kind(),
                    if count == 3 { " in space" } else { "" }
                )
            };
            return value.perpendicular(&mut self.sheet.graph).map_or_else(|| refuse(span, message()), Ok);
        }
        let mut scalar = |item: &Expr<'a>| match self.value(item)? {
            Value::Scalar(node) => Ok(node),
            other => refuse(&item.span, format!("an entry between [ ] must be a scalar, not {}", other.kind())),
        };
        let grid = rows.iter().map(|row| row.iter().map(&mut scalar).collect()).collect::<Checked<Vec<Vec<Node>>>>()?;
        let has_shape = |height: usize, width: usize| grid.len() == height && grid.iter().all(|row| row.len() == width);
        if has_shape(1, count) {
            Ok(Value::Vector(grid.concat()))
        } else if has_shape(count, 1) {
            Ok(Value::Row(grid.concat()))
        } else if has_shape(count, count) {
            Ok(Value::Matrix(grid))
        } else {
            let advice = if count == 2 && has_shape(1, 3) { "; for three, begin with `space 3`" } else { "" };
            refuse(span, format!("a vector has {count} entries here, and a matrix {count} rows of {count}{advice}"))
        }
    }
}

fn misfit(word: &Token, found: &[Value]) -> Checked<Value> {
    let kinds: Vec<String> = found.iter().map(Value::kind).collect();
    refuse(
        &word.span,
        format!("`{}` does not work on {}", if word.text == "|" { "| |" } else { word.text }, kinds.join(" and ")),
    )
}

fn apply(word: &str, arguments: &[Value], graph: &mut Graph) -> Option<Value> {
    let op = match (word, arguments) {
        ("-", [value]) => return value.negated(graph),
        ("unit", [value]) => return value.unit(graph),
        ("|", [value]) => return value.magnitude(graph).map(Value::Scalar),
        ("relative", [angle, value]) => return value.turned(angle, graph),
        ("pow", &[Value::Scalar(a), Value::Scalar(b)]) => return Some(Value::Scalar(graph.power(a, b))),
        ("atan2", &[Value::Scalar(a), Value::Scalar(b)]) => {
            return Some(Value::Scalar(graph.binary(Binary::Atan2, a, b)));
        }
        ("sin", _) => Unary::Sin,
        ("cos", _) => Unary::Cos,
        ("tan", _) => Unary::Tan,
        ("sqrt", _) => Unary::Sqrt,
        ("exp", _) => Unary::Exp,
        ("ln", _) => Unary::Ln,
        _ => return None,
    };
    if let &[Value::Scalar(x)] = arguments { Some(Value::Scalar(graph.unary(op, x))) } else { None }
}
