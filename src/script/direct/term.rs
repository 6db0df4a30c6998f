//! `Term`, an expression without side effects, and its evaluation. `terms.rs` makes terms from Rhai's syntax tree.

use super::super::compile::{global_value, refresh_bare_word};
use super::super::registers::Registers;
use super::super::session::Session;
use super::super::words::{flush_vertex_edits, warn_of_remainder};
use super::builtin::{Builtin, Function};
use super::operand::{Operand, Operator};
use super::properties::Member;
use crate::expr::quantity::Formula;
use crate::world::ObjectKind;
use crate::world::props::{ObjectPart, Prop, PropTarget, Value};
use rhai::{Dynamic, EvalContext, INT, ImmutableString, Position, Scope};
use std::cell::Cell;

pub enum Term {
    Constant(Operand),
    Place(Place),
    Negate(Box<Term>),
    Not(Box<Term>),
    /// The position is the operator's.
    Binary(Operator, Box<[Term; 2]>, Position),
    /// `&&` goes on while its operands are true, and `||` while they are false.
    ShortCircuit {
        goes_on_if: bool,
        operands: Vec<Term>,
    },
    If(Box<[Term; 3]>),
    Call(Builtin, Vec<Term>),
}

/// A variable or a phrase, with the members, indices and methods that follow it.
pub struct Place {
    pub root: Root,
    pub steps: Vec<Step>,
}

pub enum Root {
    Variable(Variable),
    This,
    Phrase(Box<Phrase>),
    Term(Box<Term>),
}

pub struct Variable {
    pub name: ImmutableString,
    /// How many variables were declared after it, if the parser saw its declaration.
    pub depth: Option<usize>,
    pub is_bare_word: bool,
    /// Where it was last found among the shared variables.
    pub last_index: Cell<usize>,
}

pub struct Phrase {
    pub prop: &'static Prop,
    pub object: Term,
    /// The arguments of `vertex(…)` or `pixel(…)`.
    pub part: Vec<Term>,
}

pub enum Step {
    Member(Box<Member>),
    Index(Term),
    Key(ImmutableString),
    Method(Builtin, Vec<Term>),
    /// The test `== "text"`.
    IsText(ImmutableString),
    /// The test `== ()`.
    IsUnit,
}

/// The value of an index.
pub enum Key {
    Position(INT),
    Name(ImmutableString),
}

/// What a term can read.
pub struct Environment<'a> {
    pub session: &'a Session,
    scope: &'a Scope<'a>,
    this: Option<&'a Dynamic>,
    /// False once `eval` has declared a variable of which the parser did not know.
    trusts_depths: bool,
}

impl<'a> Environment<'a> {
    #[inline]
    pub fn new(session: &'a Session, context: &'a EvalContext) -> Self {
        session.registers.clear();
        let trusts_depths = !context.global_runtime_state().always_search_scope;
        Self { session, scope: context.scope(), this: context.this_ptr(), trusts_depths }
    }

    pub fn registers(&self) -> &'a Registers {
        &self.session.registers
    }
}

/// Finds an item of an array. A negative index counts from the end.
pub fn position_in(length: usize, index: INT) -> Option<usize> {
    usize::try_from(if index < 0 { index + length as INT } else { index }).ok().filter(|&at| at < length)
}

/// Applies an operator, and warns if a division of integers drops a remainder.
#[inline(always)]
pub fn apply(session: &Session, operator: Operator, [a, b]: [Operand; 2], position: Position) -> Option<Operand> {
    if let (Operator::Div, Operand::Int(a), Operand::Int(b)) = (operator, a, b) {
        let quotient = a.checked_div(b)?;
        if quotient * b != a {
            warn_of_remainder(session, position, a, b);
        }
        return Some(Operand::Int(quotient));
    }
    operator.apply(a, b, &session.registers)
}

impl Term {
    #[inline]
    pub fn evaluate(&self, environment: &Environment) -> Option<Operand> {
        match self {
            Self::Constant(operand) => Some(*operand),
            Self::Place(place) => place.read(environment),
            _ => self.compute(environment),
        }
    }

    fn compute(&self, environment: &Environment) -> Option<Operand> {
        match self {
            Self::Constant(operand) => Some(*operand),
            Self::Place(place) => place.read(environment),
            Self::Negate(term) => term.evaluate(environment)?.negated(environment.registers()),
            Self::Not(term) => Some(Operand::from_truth(!term.evaluate(environment)?.truth()?)),
            Self::Binary(operator, terms, position) => {
                let operands = [terms[0].evaluate(environment)?, terms[1].evaluate(environment)?];
                apply(environment.session, *operator, operands, *position)
            }
            Self::ShortCircuit { goes_on_if, operands } => {
                for operand in operands {
                    if operand.evaluate(environment)?.truth()? != *goes_on_if {
                        return Some(Operand::from_truth(!goes_on_if));
                    }
                }
                Some(Operand::from_truth(*goes_on_if))
            }
            Self::If(terms) => {
                terms[if terms[0].evaluate(environment)?.truth()? { 1 } else { 2 }].evaluate(environment)
            }
            Self::Call(builtin, terms) => {
                let (first, others) = terms.split_first()?;
                call(*builtin, first.evaluate(environment)?, others, environment)
            }
        }
    }

    pub fn key(&self, environment: &Environment) -> Option<Key> {
        match (self.evaluate(environment), self) {
            (Some(Operand::Int(index)), _) => Some(Key::Position(index)),
            (None, Self::Place(Place { root: Root::Variable(variable), steps })) if steps.is_empty() => variable
                .inspect(environment, |value| value.as_immutable_string_ref().ok().map(|name| Key::Name(name.clone()))),
            _ => None,
        }
    }
}

fn call(builtin: Builtin, first: Operand, others: &[Term], environment: &Environment) -> Option<Operand> {
    let function = builtin.unless_hidden(environment.session)?;
    let registers = environment.registers();
    match others {
        [] => function.apply(&[first], registers),
        [second] => function.apply(&[first, second.evaluate(environment)?], registers),
        [second, third] => {
            function.apply(&[first, second.evaluate(environment)?, third.evaluate(environment)?], registers)
        }
        _ => None,
    }
}

impl Variable {
    /// Finds the variable as `compile::resolve_variable` and Rhai would, and lets `read` look at it.
    #[inline(always)]
    fn inspect<T>(&self, environment: &Environment, read: impl FnOnce(&Dynamic) -> Option<T>) -> Option<T> {
        let Environment { session, scope, trusts_depths, .. } = *environment;
        let local = match self.depth {
            Some(depth) if trusts_depths => scope.iter_raw().nth(depth).map(|(.., value)| value),
            _ => scope.get(&self.name),
        };
        match local {
            Some(value) if !self.is_bare_word => read(value),
            _ => read(&self.find_elsewhere(session, local)?),
        }
    }

    fn find_elsewhere(&self, session: &Session, local: Option<&Dynamic>) -> Option<Dynamic> {
        match local {
            Some(value) => refresh_bare_word(session, &self.name).map(|_| value.clone()),
            None => self.shared_cell(session).or_else(|| global_value(session, &self.name).ok()?),
        }
    }

    pub fn shared_cell(&self, session: &Session) -> Option<Dynamic> {
        let cells = &session.globals.borrow().cells;
        let known = cells.get_index(self.last_index.get()).filter(|(name, _)| *name == self.name.as_str());
        known.map(|(_, cell)| cell.clone()).or_else(|| {
            let (index, _, cell) = cells.get_full(self.name.as_str())?;
            self.last_index.set(index);
            Some(cell.clone())
        })
    }
}

impl Phrase {
    pub fn target(&self, environment: &Environment) -> Option<PropTarget> {
        let kind = self.prop.kind;
        let object = match self.object.evaluate(environment)? {
            Operand::Handle(index) => {
                let handle = environment.registers().handle(index).filter(|handle| handle.kind == kind)?;
                environment.session.world().check(handle).ok()?
            }
            Operand::Int(id) => environment.session.world().ids(kind).find(id).ok()?,
            _ => return None,
        };
        let coordinate = |term: &Term| term.evaluate(environment)?.number().filter(|number| number.is_finite());
        let part = match (&self.part[..], kind == ObjectKind::Volume) {
            ([], _) => ObjectPart::Whole,
            ([index], true) if let Operand::Int(index) = index.evaluate(environment)? => ObjectPart::Vertex(index),
            ([x, y], false) => ObjectPart::Pixel([coordinate(x)?, coordinate(y)?]),
            _ => return None,
        };
        Some(PropTarget { object, part })
    }
}

impl Term {
    /// Whether a property may be read on the way.
    pub fn may_read_prop(&self) -> bool {
        match self {
            Self::Constant(_) => false,
            Self::Place(Place { root, steps }) => {
                let in_step = |step: &Step| match step {
                    Step::Member(member) => member.may_be_prop(),
                    Step::Index(term) => term.may_read_prop(),
                    Step::Method(_, terms) => terms.iter().any(Self::may_read_prop),
                    Step::Key(_) | Step::IsText(_) | Step::IsUnit => false,
                };
                let in_root =
                    if let Root::Term(term) = root { term.may_read_prop() } else { matches!(root, Root::Phrase(_)) };
                in_root || steps.iter().any(in_step)
            }
            Self::Negate(term) | Self::Not(term) => term.may_read_prop(),
            Self::Binary(_, terms, _) => terms.iter().any(Self::may_read_prop),
            Self::If(terms) => terms.iter().any(Self::may_read_prop),
            Self::ShortCircuit { operands: terms, .. } | Self::Call(_, terms) => terms.iter().any(Self::may_read_prop),
        }
    }
}

impl Place {
    fn read(&self, environment: &Environment) -> Option<Operand> {
        match &self.root {
            Root::Variable(variable) => variable.inspect(environment, |value| {
                let is_plain = self.steps.is_empty() && !value.is_shared();
                if is_plain {
                    Operand::of(value, environment.registers())
                } else {
                    follow(value, &self.steps, environment)
                }
            }),
            Root::This => follow(environment.this?, &self.steps, environment),
            Root::Phrase(phrase) => follow_prop(phrase.prop, phrase.target(environment)?, &self.steps, environment),
            Root::Term(term) => follow_operand(term.evaluate(environment)?, &self.steps, environment),
        }
    }
}

/// Follows the steps into arrays and maps, without copying those.
fn follow(value: &Dynamic, steps: &[Step], environment: &Environment) -> Option<Operand> {
    if value.is_shared() {
        return follow(&*value.read_lock::<Dynamic>()?, steps, environment);
    }
    let Some((step, rest)) = steps.split_first().filter(|_| !value.is_variant()) else {
        return follow_operand(Operand::of(value, environment.registers())?, steps, environment);
    };
    let entry = |name: &str| follow(value.as_map_ref().ok()?.get(name)?, rest, environment);
    let length = || {
        let of_text = || value.as_immutable_string_ref().map(|text| text.chars().count());
        let length = value.as_array_ref().map(|items| items.len()).or_else(|_| of_text()).ok()?;
        follow_operand(Operand::Int(length as INT), rest, environment)
    };
    match step {
        Step::Index(term) => match term.key(environment)? {
            Key::Position(index) => {
                let items = value.as_array_ref().ok()?;
                follow(&items[position_in(items.len(), index)?], rest, environment)
            }
            Key::Name(name) => entry(&name),
        },
        Step::Key(name) => entry(name),
        Step::IsText(text) => Some(Operand::from_truth(*value.as_immutable_string_ref().ok()? == *text)),
        Step::IsUnit => Some(Operand::from_truth(value.is_unit())),
        Step::Member(member) if value.is_map() => entry(&member.name),
        Step::Member(member) if member.name == "len" => length(),
        Step::Method(builtin, arguments) if builtin.function == Function::Len && arguments.is_empty() => {
            builtin.unless_hidden(environment.session).and_then(|_| length())
        }
        _ => follow_operand(Operand::of(value, environment.registers())?, steps, environment),
    }
}

fn follow_operand(operand: Operand, steps: &[Step], environment: &Environment) -> Option<Operand> {
    let Some((step, rest)) = steps.split_first() else { return Some(operand) };
    let next = match (step, operand) {
        (Step::Member(member), Operand::Vector(index)) => match member.axis {
            Some(axis) => Operand::from_float(environment.registers().vector(index)[axis]),
            None if member.name == "length" => {
                Function::Formula(Formula::Length).apply(&[operand], environment.registers())?
            }
            None if member.name == "unit" => {
                Function::Formula(Formula::Unit).apply(&[operand], environment.registers())?
            }
            None => return None,
        },
        (Step::Member(member), Operand::Handle(index)) if let Some(handle) = environment.registers().handle(index) => {
            match member.prop_of(handle) {
                Some(prop) => return follow_prop(prop, handle.into(), rest, environment),
                None if member.name == "id" => Operand::Int(handle.id),
                None => return None,
            }
        }
        (Step::Method(builtin, arguments), _) => call(*builtin, operand, arguments, environment)?,
        _ => return None,
    };
    follow_operand(next, rest, environment)
}

fn follow_prop(prop: &Prop, target: PropTarget, steps: &[Step], environment: &Environment) -> Option<Operand> {
    let session = environment.session;
    flush_vertex_edits(session, target, prop.flags.flush_before_read);
    let result = prop.read(&session.world(), target);
    match result.as_ref().ok()? {
        Value::Script(token) => follow(session.retained.borrow().peek(token), steps, environment),
        value => follow_operand(Operand::of_value(value, environment.registers())?, steps, environment),
    }
}
