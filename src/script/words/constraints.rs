//! The words of symbolic constraints.

use super::super::convert::{from_value, to_value};
use super::super::session::Session;
use super::super::source::{Location, line_and_column};
use super::super::{Outcome, fail};
use super::{Call, Word, word};
use crate::math::Vec3;
use crate::suggest::did_you_mean;
use crate::symbolic::{Program, Remark, Variable};
use crate::world::props::Value;
use crate::world::props::types::{END, Plain, TEXT, Type, VECTOR};
use crate::world::{Constraint, End, Handle, Link, LinkKind, World};
use rhai::{Dynamic, Map};
use std::ops::Range;
use std::sync::Arc;

const CONSTRAINT: Plain<Handle> = Plain::new(
    "a link made by `constraint`",
    |value, world| if let Value::Handle(link) = value { world.constraint(*link).map(|_| *link) } else { None },
    Value::Handle,
);
const SCALAR: Plain<f64> = Plain::new("a number", |value, _| value.number(), Value::Number);

macro_rules! accessors {
    ($($word:literal $sort:ident $name:literal $value:literal),*) => { &[
        word(
            &["constraint(text, bindings)"],
            1..=2,
            constraint,
            "Makes a link that keeps an equation between its bodies true. The map binds the names that the text declares, and may \
             hold the properties of a link too; `c[\"name\"]` reads and writes a binding later.",
            "constraint(\"body b  constraint |b.position| - 1\", #{ b: ball(0.1, #{ mass: 1, position: [1, 0] }) });",
        ),
        word(
            &["describe(c)"],
            1..=1,
            |call| Ok(describe(&call.session.world(), call.get(0, "subject", CONSTRAINT)?).into()),
            "A constraint's rows, limits, time derivative, Jacobian and effective mass, as text. `debug(c)` prints it.",
            "print(describe(constraint(\"body b  constraint b.position\", #{ b: WORLD })));",
        ),
        $(word(
            &[concat!("set_", $word, "(c, name, value)")],
            3..=3,
            |call| set(call, Sort::$sort),
            concat!("Binds a ", $word, " of a constraint."),
            concat!("constraint(\"body b  scalar k  vector v  constraint k * b.position - v\", #{ b: WORLD }).set_", $word, "(\"", $name, "\", ", $value, ");"),
        ),
        word(
            &[concat!("get_", $word, "(c, name)")],
            2..=2,
            |call| subject(call, Sort::$sort).and_then(|(link, name)| read_binding(call.session, link, &name).unwrap_or(Ok(Dynamic::UNIT))),
            concat!("What a ", $word, " of a constraint is bound to."),
            concat!("print(constraint(\"body b  scalar k  vector v  constraint k * b.position - v\", #{ b: WORLD }).get_", $word, "(\"", $name, "\"));"),
        ),)*
    ] };
}

pub const WORDS: &[Word] = accessors!("body" Body "b" "cube(1)", "scalar" Scalar "k" "2", "vector" Vector "v" "[1, 0]");

#[derive(Clone, Copy, Debug, PartialEq)]
enum Sort {
    Body,
    Scalar,
    Vector,
}

/// What a name is, and where it is kept: among the bodies, or among the values.
fn find(program: &Program, name: &str) -> Option<(Sort, Range<usize>)> {
    let of_variable =
        |Variable { slots, .. }: &Variable| (if slots.len() == 1 { Sort::Scalar } else { Sort::Vector }, slots.clone());
    let body = program.bodies.iter().position(|body| body == name).map(|index| (Sort::Body, index..index + 1));
    body.or_else(|| program.variables.iter().find(|variable| variable.name == name).map(of_variable))
}

pub fn declared_names(program: &Program) -> impl Iterator<Item = String> {
    program.bodies.iter().chain(program.variables.iter().map(|variable| &variable.name)).cloned()
}

pub fn describe(world: &World, link: Handle) -> String {
    world.constraint(link).map_or_else(|| link.to_string(), |constraint| constraint.program.describe())
}

enum Binding {
    Body(usize, End),
    Values(usize, Vec<f64>),
}

impl Binding {
    /// `None` if the program has no such name.
    fn new(program: &Program, name: &str, value: &Dynamic, world: &World) -> Option<Outcome<Self>> {
        let ((sort, slots), value) = (find(program, name)?, to_value(value));
        let place = || format!("the {} `{name}` of the constraint", format!("{sort:?}").to_lowercase());
        let binding = match sort {
            Sort::Body => END.accept(&value, world, place).map(|end| Self::Body(slots.start, end)),
            Sort::Scalar => SCALAR.accept(&value, world, place).map(|number| Self::Values(slots.start, vec![number])),
            Sort::Vector => VECTOR
                .accept(&value, world, place)
                .map(|vector| Self::Values(slots.start, vector.as_slice()[..slots.len()].to_vec())),
        };
        Some(binding.map_err(fail).and_then(|binding| match &binding {
            Self::Body(_, end) => super::links::check_lasting(world, end).map(|()| binding),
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

/// `None` unless the object is a constraint that declares the name.
pub fn read_binding(session: &Session, link: Handle, name: &str) -> Option<Outcome> {
    let value = {
        let world = session.world();
        let constraint = world.constraint(link)?;
        match find(&constraint.program, name)? {
            (Sort::Body, at) => match constraint.bodies[at.start] {
                Some(end @ End { volume: Some(volume), .. }) if end == End::on(volume, Vec3::zeros()) => {
                    Value::Handle(volume)
                }
                end => end.map_or(Value::None, Value::End),
            },
            (Sort::Scalar, slots) => Value::Number(constraint.values[slots.start]),
            (Sort::Vector, slots) => Value::Vector(Vec3::from_fn(|axis, _| {
                constraint.values[slots.clone()].get(axis).copied().unwrap_or(0.0)
            })),
        }
    };
    Some(Ok(from_value(session, value)))
}

/// Likewise.
pub fn write_binding(session: &Session, link: Handle, name: &str, value: &Dynamic) -> Option<Outcome<()>> {
    let binding = Binding::new(&session.world().constraint(link)?.program, name, value, &session.world())?;
    Some(binding.map(|binding| session.world_mut().edit_constraint(link, |constraint| binding.apply(constraint))))
}

fn subject(call: &Call, wanted: Sort) -> Outcome<(Handle, String)> {
    let (link, name, world) = (call.get(0, "subject", CONSTRAINT)?, call.get(1, "name", TEXT)?, call.session.world());
    let program = world.constraint(link).map(|constraint| &constraint.program);
    let word = |sort: Sort| format!("{sort:?}").to_lowercase();
    match program.and_then(|program| find(program, &name)) {
        Some((sort, _)) if sort == wanted => Ok((link, name)),
        Some((sort, _)) => Err(fail(format!("`{name}` is a {} of {link}, not a {}", word(sort), word(wanted)))),
        None => {
            let guess = did_you_mean(&name, program.into_iter().flat_map(|program| declared_names(program)));
            Err(fail(format!("{link} declares no {} `{name}`{guess}", word(wanted))))
        }
    }
}

fn set(call: &Call, sort: Sort) -> Outcome {
    let (link, name) = subject(call, sort)?;
    write_binding(call.session, link, &name, call.arguments[2]).transpose().map(|_| Dynamic::UNIT)
}

/// `impulse(c)` and `impulse(c, body)`. `None` unless the first argument is a constraint.
pub fn impulse(call: &Call) -> Option<Outcome> {
    let Value::Handle(link) = call.value(0) else { return None };
    let Constraint { last, bodies, .. } = call.session.world().constraint(link)?.clone();
    let share = |wanted: End| {
        let is_soft = wanted.volume.is_some_and(|volume| call.session.world().volumes[volume].is_soft());
        let is_it = |end: &Option<End>| {
            end.is_some_and(|end| if is_soft { end == wanted } else { end.volume == wanted.volume })
        };
        let index =
            bodies.iter().position(is_it).ok_or_else(|| fail(format!("{} is no body of {link}", call.value(1))))?;
        let parts = ["linear", "angular"].into_iter().zip(last.shares[index]);
        Ok(Dynamic::from_map(parts.map(|(name, part)| (name.into(), Dynamic::from(part))).collect::<Map>()))
    };
    Some(match call.arguments.len() {
        1 => call.give(Value::List(last.impulses.iter().copied().map(Value::Number).collect())),
        2 => call.get(1, "body", END).and_then(share),
        _ => Err(call.misuse()),
    })
}

/// The place in the script of a remark about `text`: in the nearest literal that is the whole text, or else the remark's line.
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

/// The message, and its place in the script if that is known. If not, the message says where it is in the text.
fn placed(call: &Call, text: &str, Remark { message, span }: &Remark) -> (String, Option<Location>) {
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

fn compile(call: &Call, text: String) -> Outcome<Arc<Program>> {
    let session = call.session;
    if let Some(program) = session.programs.borrow().get(&text) {
        return Ok(program.clone());
    }
    let program = Program::compile(&text).map(Arc::new).map_err(|remark| {
        let (message, location) = placed(call, &text, &remark);
        session.pinpoint.replace(location.map(|location| (message.clone(), location)));
        fail(message)
    })?;
    for (message, location) in program.warnings.iter().map(|remark| placed(call, &text, remark)) {
        let location = location.or_else(|| session.locate(call.context.call_position()));
        session.console.warn(&location.map_or_else(|| message.clone(), |location| format!("{location}: {message}")));
    }
    /// A script that writes its numbers into the text makes ever new ones.
    const MOST_KEPT: usize = 256;
    let mut programs = session.programs.borrow_mut();
    if programs.len() >= MOST_KEPT {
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
    options.create(Link::new([End::WORLD; 2], LinkKind::Constraint(Box::new(constraint))))
}
