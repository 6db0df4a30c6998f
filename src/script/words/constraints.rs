//! The words that create and inspect symbolic constraints.
//!
//! The module `symbolic` compiles a constraint's text. This file binds the names that the text declares to the script's
//! values, and points compile errors at the right part of the script.

use super::super::convert::{from_value, to_value};
use super::super::session::Session;
use super::super::source::{Location, line_and_column};
use super::super::{Outcome, fail};
use super::{Call, Word, word};
use crate::base::math::Vec3;
use crate::base::suggest::did_you_mean;
use crate::symbolic::{ConstraintDiagnostic, Program, Variable, VariableKind};
use crate::world::props::Value;
use crate::world::props::types::{ANCHOR, BasicType, TEXT, VECTOR, ValueType, bad_value, finite_numbers};
use crate::world::{Anchor, Constraint, Handle, Link, LinkKind, World, WorldError};
use rhai::{Dynamic, Map};
use std::ops::Range;
use std::sync::Arc;

const CONSTRAINT: BasicType<Handle> = BasicType::new(
    "a link made by `constraint`",
    |value, world| if let Value::Handle(link) = value { world.constraint(*link).map(|_| *link) } else { None },
    Value::Handle,
);
const SCALAR: BasicType<f64> = BasicType::new("a number", |value, _| value.number(), Value::Number);

/// Builds the table of words, with a `set_…` and a `get_…` word for each kind of binding.
macro_rules! accessors {
    ($($word:literal: $kind:expr, $text:literal, $name:literal = $value:literal;)*) => { &[
        word(
            &["constraint(text, bindings)"],
            1..=2,
            constraint,
            "Makes a link that moves its bodies so that the equation in the text stays true. The map gives a value to \
             the names that the text declares, and may also hold any property of a link. Later, `c[\"name\"]` reads or \
             changes the value of a name.",
            "constraint(\"body b  constraint |b.position| - 1\", #{ b: ball(0.1, #{ mass: 1, position: [1, 0] }) });",
        ),
        word(
            &["describe(c)"],
            1..=1,
            |call| Ok(describe(&call.session.world(), call.get(0, "subject", CONSTRAINT)?).into()),
            "Returns a description of a constraint as text: its rows (one for each equation), its limits, and the time \
             derivative, Jacobian and effective mass that were derived from them. `debug(c)` prints the same text.",
            "print(describe(constraint(\"body b  constraint b.position\", #{ b: WORLD })));",
        ),
        $(word(
            &[concat!("set_", $word, "(c, name, value)")],
            3..=3,
            |call| set(call, $kind),
            concat!("Gives a new value to the ", $word, " that a constraint declares under this name."),
            concat!("constraint(\"", $text, "\", #{ b: WORLD }).set_", $word, "(\"", $name, "\", ", $value, ");"),
        ),
        word(
            &[concat!("get_", $word, "(c, name)")],
            2..=2,
            |call| link_and_name(call, $kind).and_then(|(link, name)| read_binding(call.session, link, &name).unwrap_or(Ok(Dynamic::UNIT))),
            concat!("Returns the value of the ", $word, " that a constraint declares under this name."),
            concat!("print(constraint(\"", $text, "\", #{ b: WORLD }).get_", $word, "(\"", $name, "\"));"),
        ),)*
    ] };
}

pub const WORDS: &[Word] = accessors! {
    "body": BindingKind::Body, "body b  constraint b.position", "b" = "cube(1)";
    "scalar": BindingKind::Variable(VariableKind::Scalar), "body b  scalar k  constraint b.position.x - k", "k" = "2";
    "vector": BindingKind::Variable(VariableKind::Vector), "body b  vector v  constraint b.position - v", "v" = "[1, 0]";
    "rowvector": BindingKind::Variable(VariableKind::RowVector),
        "body b  rowvector r  constraint r * b.position", "r" = "[1, 0]";
    "matrix": BindingKind::Variable(VariableKind::Matrix),
        "body b  matrix m  constraint m * b.position", "m" = "[[2, 0], [0, 1]]";
};

#[derive(Clone, Copy, Debug, PartialEq)]
enum BindingKind {
    Body,
    Variable(VariableKind),
}

impl BindingKind {
    fn keyword(self) -> &'static str {
        match self {
            Self::Body => "body",
            Self::Variable(kind) => kind.keyword(),
        }
    }
}

/// Returns the kind of a declared name, and its indices: into the constraint's bodies for a body, else into its values.
fn find_name(program: &Program, name: &str) -> Option<(BindingKind, Range<usize>)> {
    let of_variable = |Variable { kind, slots, .. }: &Variable| (BindingKind::Variable(*kind), slots.clone());
    let body = program.bodies.iter().position(|body| body == name).map(|index| (BindingKind::Body, index..index + 1));
    body.or_else(|| program.variables.iter().find(|variable| variable.name == name).map(of_variable))
}

pub fn declared_names(program: &Program) -> impl Iterator<Item = String> {
    program.bodies.iter().chain(program.variables.iter().map(|variable| &variable.name)).cloned()
}

pub fn describe(world: &World, link: Handle) -> String {
    world.constraint(link).map_or_else(|| link.to_string(), |constraint| constraint.program.describe())
}

/// Checks that a value is an array of `size` rows of `size` numbers, and returns the numbers row by row.
fn accept_matrix(value: &Value, size: usize, world: &World, target: String) -> Result<Vec<f64>, WorldError> {
    let row = |row: &Value| match row {
        Value::Vector(_) => finite_numbers(row).map(|numbers| numbers[..size].to_vec()),
        _ => finite_numbers(row).filter(|numbers| numbers.len() == size),
    };
    let rows: Option<Vec<_>> = value.items().iter().map(row).collect();
    rows.filter(|rows| rows.len() == size).map(|rows| rows.concat()).ok_or_else(|| {
        bad_value(target, value, world, &format!("an array of {size} rows, each of {size} numbers"), Vec::new())
    })
}

/// A checked value for a declared name, with the index at which the constraint stores it.
enum Binding {
    Body(usize, Anchor),
    Values(usize, Vec<f64>),
}

impl Binding {
    /// Checks `value` for the name. Returns `None` if the program does not declare that name.
    fn new(program: &Program, name: &str, value: &Dynamic, world: &World) -> Option<Outcome<Self>> {
        let ((kind, slots), value) = (find_name(program, name)?, to_value(value));
        let description = || format!("the {} `{name}` of the constraint", kind.keyword());
        let binding = match kind {
            BindingKind::Body => ANCHOR.accept(&value, world, description).map(|end| Self::Body(slots.start, end)),
            BindingKind::Variable(VariableKind::Scalar) => {
                SCALAR.accept(&value, world, description).map(|number| Self::Values(slots.start, vec![number]))
            }
            BindingKind::Variable(VariableKind::Matrix) => {
                accept_matrix(&value, program.dimensions, world, description())
                    .map(|entries| Self::Values(slots.start, entries))
            }
            BindingKind::Variable(VariableKind::Vector | VariableKind::RowVector) => VECTOR
                .accept(&value, world, description)
                .map(|vector| Self::Values(slots.start, vector.as_slice()[..slots.len()].to_vec())),
        };
        Some(binding.map_err(fail).and_then(|binding| match &binding {
            Self::Body(_, end) => super::links::check_not_emitter(world, end).map(|()| binding),
            Self::Values(..) => Ok(binding),
        }))
    }

    fn apply(self, constraint: &mut Constraint) {
        match self {
            Self::Body(index, end) => constraint.bodies[index] = Some(end),
            Self::Values(first, values) => constraint.set_values(first, &values),
        }
    }
}

/// Reads what a name is bound to. Returns `None` unless `link` is a constraint that declares the name.
pub fn read_binding(session: &Session, link: Handle, name: &str) -> Option<Outcome> {
    let value = {
        let world = session.world();
        let constraint = world.constraint(link)?;
        match find_name(&constraint.program, name)? {
            (BindingKind::Body, at) => match constraint.bodies[at.start] {
                Some(end @ Anchor { volume: Some(volume), .. }) if end == Anchor::on(volume, Vec3::zeros()) => {
                    Value::Handle(volume)
                }
                end => end.map_or(Value::None, Value::Anchor),
            },
            (BindingKind::Variable(VariableKind::Scalar), slots) => Value::Number(constraint.values[slots.start]),
            (BindingKind::Variable(VariableKind::Matrix), slots) => {
                let rows = constraint.values[slots].chunks(constraint.program.dimensions);
                Value::List(rows.map(|row| Value::list(row.iter().copied())).collect())
            }
            (BindingKind::Variable(VariableKind::Vector | VariableKind::RowVector), slots) => {
                Value::Vector(Vec3::from_fn(|axis, _| {
                    constraint.values[slots.clone()].get(axis).copied().unwrap_or(0.0)
                }))
            }
        }
    };
    Some(Ok(from_value(session, value)))
}

/// Binds a name to a value. Returns `None` unless `link` is a constraint that declares the name.
pub fn write_binding(session: &Session, link: Handle, name: &str, value: &Dynamic) -> Option<Outcome<()>> {
    let binding = Binding::new(&session.world().constraint(link)?.program, name, value, &session.world())?;
    Some(binding.map(|binding| session.world_mut().edit_constraint(link, |constraint| binding.apply(constraint))))
}

/// Returns the first two arguments of a `get_…` or `set_…` word, after checking that the name is of the wanted kind.
fn link_and_name(call: &Call, wanted: BindingKind) -> Outcome<(Handle, String)> {
    let (link, name, world) = (call.get(0, "subject", CONSTRAINT)?, call.get(1, "name", TEXT)?, call.session.world());
    let program = world.constraint(link).map(|constraint| &constraint.program);
    match program.and_then(|program| find_name(program, &name)) {
        Some((kind, _)) if kind == wanted => Ok((link, name)),
        Some((kind, _)) => Err(fail(format!("`{name}` is a {} of {link}, not a {}", kind.keyword(), wanted.keyword()))),
        None => {
            let guess = did_you_mean(&name, program.into_iter().flat_map(|program| declared_names(program)));
            Err(fail(format!("{link} declares no {} `{name}`{guess}", wanted.keyword())))
        }
    }
}

fn set(call: &Call, kind: BindingKind) -> Outcome {
    let (link, name) = link_and_name(call, kind)?;
    write_binding(call.session, link, &name, call.arguments[2]).transpose().map(|_| Dynamic::UNIT)
}

/// Handles `impulse(c)` and `impulse(c, body)`. Returns `None` unless the first argument is a constraint.
pub fn impulse(call: &Call) -> Option<Outcome> {
    let Value::Handle(link) = call.value(0) else { return None };
    let Constraint { last_result: last, bodies, .. } = call.session.world().constraint(link)?.clone();
    let share = |wanted: Anchor| {
        let is_soft = wanted.volume.is_some_and(|volume| call.session.world().volumes[volume].is_soft());
        let is_it = |end: &Option<Anchor>| {
            end.is_some_and(|end| if is_soft { end == wanted } else { end.volume == wanted.volume })
        };
        let index =
            bodies.iter().position(is_it).ok_or_else(|| fail(format!("{} is no body of {link}", call.value(1))))?;
        let parts = ["linear", "angular"].into_iter().zip(last.body_impulses[index]);
        Ok(Dynamic::from_map(parts.map(|(name, part)| (name.into(), Dynamic::from(part))).collect::<Map>()))
    };
    Some(match call.arguments.len() {
        1 => call.return_value(Value::List(last.impulses.iter().copied().map(Value::Number).collect())),
        2 => call.get(1, "body", ANCHOR).and_then(share),
        _ => Err(call.usage_error()),
    })
}

/// Maps a span of the constraint's `text` to a location in the script. It searches the script for the copy of the whole
/// text that is nearest to the call. If there is none, as for a text built from pieces, it searches for the span's
/// line.
fn locate(call: &Call, text: &str, span: &Range<usize>) -> Option<Location> {
    let Location { source, span: here } = call.session.locate(call.context.call_position())?;
    let line_start = text[..span.start].rfind('\n').map_or(0, |at| at + 1);
    let line = text[line_start..].lines().next().unwrap_or_default();
    let nearest = |(part, offset): (&str, usize)| {
        let starts = source.text.match_indices(part).map(|found| found.0).filter(|_| !part.trim().is_empty());
        let start =
            starts.min_by_key(|&start| start.abs_diff(here.start).min((start + part.len()).abs_diff(here.start)))?;
        Some(start + span.start - offset..start + (span.end - offset).min(part.len()))
    };
    let span = [(text, 0), (line, line_start)].into_iter().find_map(nearest)?;
    Some(Location { source, span })
}

/// Returns the message and its location in the script. If that cannot be found, the message gets the line and column
/// within the constraint's text instead.
fn locate_message(
    call: &Call,
    text: &str,
    ConstraintDiagnostic { message, span }: &ConstraintDiagnostic,
) -> (String, Option<Location>) {
    let ((line, column), location) = (line_and_column(text, span.start), locate(call, text, span));
    (
        if location.is_some() {
            message.clone()
        } else {
            format!("{message} (at line {line}, column {column} of the constraint's text)")
        },
        location,
    )
}

/// Compiles a constraint's text and reports its warnings, or returns the cached program for the same text.
fn compile(call: &Call, text: String) -> Outcome<Arc<Program>> {
    let session = call.session;
    if let Some(program) = session.programs.borrow().get(&text) {
        return Ok(program.clone());
    }
    let program = Program::compile(&text).map(Arc::new).map_err(|remark| {
        let (message, location) = locate_message(call, &text, &remark);
        session.error_in_string.replace(location.map(|location| (message.clone(), location)));
        fail(message)
    })?;
    for (message, location) in program.warnings.iter().map(|remark| locate_message(call, &text, remark)) {
        let location = location.or_else(|| session.locate(call.context.call_position()));
        session
            .host
            .console
            .warn(&location.map_or_else(|| message.clone(), |location| format!("{location}: {message}")));
    }
    /// The cache is bounded, because a script that formats numbers into the text makes a new program each time.
    const MAX_CACHED_PROGRAMS: usize = 256;
    let mut programs = session.programs.borrow_mut();
    if programs.len() >= MAX_CACHED_PROGRAMS {
        programs.clear();
    }
    programs.insert(text, program.clone());
    Ok(program)
}

fn constraint(call: &Call) -> Outcome {
    let (mut options, program) = (call.options(1)?, compile(call, call.get(0, "text", TEXT)?)?);
    let mut constraint = Constraint::new(program.clone());
    for name in declared_names(&program) {
        let binding =
            options.take_exactly(&name).and_then(|value| Binding::new(&program, &name, &value, &call.session.world()));
        binding.transpose()?.into_iter().for_each(|binding| binding.apply(&mut constraint));
    }
    options.create(Link::new([Anchor::WORLD; 2], LinkKind::Constraint(Box::new(constraint))))
}
