//! `Assignment`: writes a term to a variable, to an item inside one, or to a property.

use super::super::session::Session;
use super::super::words::flush_vertex_edits;
use super::builtin::Builtin;
use super::operand::{Operand, Operator};
use super::properties;
use super::term::{Environment, Key, Place, Root, Step, Term, position_in};
use crate::base::math::Vec3;
use crate::world::VertexEdits;
use crate::world::props::types::unbounded_vector;
use crate::world::props::{AddMode, Prop, PropTarget, Value};
use rhai::{Dynamic, EvalContext, ImmutableString};
use smallvec::SmallVec;
use std::cell::RefCell;

/// A longer text is appended by Rhai, which looks at the limit on memory before a text can double many times.
const MAX_APPENDED_BYTES: usize = 1 << 16;

pub struct Assignment {
    pub place: Place,
    /// `Add` for `+=` and so on, and `None` for `=`.
    pub operator: Option<Operator>,
    pub source: Source,
    /// Whether an update follows the rules of `access::assign`. Otherwise it is a getter and then a setter, as in Rhai.
    pub uses_table: bool,
    /// Set if this is the method `push`, which writes after the last item of the place.
    pub push: Option<Builtin>,
}

pub enum Source {
    Term(Term),
    /// A literal that `+=` appends to a text.
    Text(ImmutableString),
    /// An array that is written to a property. The `Value` is a list of as many items, which is used again each time.
    List(Vec<Term>, RefCell<Value>),
}

/// An assignment whose terms have all been evaluated.
struct Writer<'a> {
    assignment: &'a Assignment,
    session: &'a Session,
    /// This is `None` for a list or a text.
    operand: Option<Operand>,
    appended: Option<&'a str>,
}

impl Assignment {
    /// Gives `None` if Rhai must do it, and has then changed nothing.
    pub fn perform(&self, session: &Session, context: &mut EvalContext) -> Option<()> {
        let environment = Environment::new(session, context);
        let mut appended = None;
        let operand = match &self.source {
            Source::Term(term) if let Some(operand) = term.evaluate(&environment) => Some(operand),
            Source::Term(term) => {
                let (Some(Operator::Add), Key::Name(text)) = (self.operator, term.key(&environment)?) else {
                    return None;
                };
                appended = Some(text);
                None
            }
            Source::Text(text) => {
                appended = Some(text.clone());
                None
            }
            Source::List(terms, list) => {
                let Value::List(items) = &mut *list.borrow_mut() else { return None };
                for (item, term) in items.iter_mut().zip(terms) {
                    *item = term.evaluate(&environment)?.to_value(&session.registers)?;
                }
                None
            }
        };
        let (steps, mut keys) = (&self.place.steps[..], SmallVec::<[Key; 3]>::new());
        for step in steps {
            if let Step::Index(term) = step {
                keys.push(term.key(&environment)?);
            }
        }
        let writer =
            Writer { assignment: self, session, operand, appended: appended.as_ref().map(ImmutableString::as_str) };
        match &self.place.root {
            Root::Phrase(phrase) => writer.write_prop(phrase.prop, phrase.target(&environment)?, steps),
            Root::This => writer.descend(context.this_ptr_mut()?, steps, &keys),
            Root::Variable(variable) if variable.depth.is_none() && !context.scope().contains(&variable.name) => {
                writer.descend(&mut variable.shared_cell(session)?, steps, &keys)
            }
            Root::Variable(variable) => writer.descend(context.scope_mut().get_mut(&variable.name)?, steps, &keys),
            Root::Term(_) => None,
        }
    }
}

impl Writer<'_> {
    /// Follows the steps from `place`. `keys` has the values of the indices among them.
    fn descend(&self, place: &mut Dynamic, steps: &[Step], keys: &[Key]) -> Option<()> {
        if place.is_shared() {
            return self.descend(&mut *place.write_lock::<Dynamic>()?, steps, keys);
        }
        if place.is_read_only() {
            return None;
        }
        let Some((step, rest)) = steps.split_first() else { return self.store(place) };
        let (registers, is_push) = (&self.session.registers, self.assignment.push.is_some());
        let (name, keys) = match (step, keys) {
            (Step::Index(_), [Key::Position(index), keys @ ..]) => {
                let mut items = place.as_array_mut().ok()?;
                let at = position_in(items.len(), *index)?;
                return self.descend(&mut items[at], rest, keys);
            }
            (Step::Index(_), [Key::Name(name), keys @ ..]) | (Step::Key(name), keys) => (name, keys),
            (Step::Member(member), _) if place.is_map() => (&member.name, keys),
            (Step::Member(member), _) if !is_push => {
                return match Operand::of(place, registers)? {
                    Operand::Handle(index) => {
                        let handle = registers.handle(index)?;
                        self.write_prop(member.prop_of(handle)?, handle.into(), rest)
                    }
                    old => self.with_component(old, steps).map(|new| self.put(place, new)),
                };
            }
            _ => return None,
        };
        let mut map = place.as_map_mut().ok()?;
        match map.get_mut(name.as_str()) {
            Some(entry) => self.descend(entry, rest, keys),
            None if rest.is_empty() && self.assignment.operator.is_none() && !is_push => {
                map.insert(name.as_str().into(), self.operand?.to_dynamic(registers));
                Some(())
            }
            None => None,
        }
    }

    fn store(&self, place: &mut Dynamic) -> Option<()> {
        let registers = &self.session.registers;
        if let Some(text) = self.appended {
            (text.len() <= MAX_APPENDED_BYTES).then_some(())?;
            place.as_immutable_string_mut().ok()?.make_mut().push_str(text);
            return Some(());
        }
        if let Some(push) = self.assignment.push {
            push.unless_hidden(self.session)?;
            place.as_array_mut().ok()?.push(self.operand?.to_dynamic(registers));
            return Some(());
        }
        self.updated(|| Operand::of(place, registers)).map(|new| self.put(place, new))
    }

    /// A vector takes over the memory of the one that it replaces.
    #[inline(always)]
    fn put(&self, place: &mut Dynamic, new: Operand) {
        if let Operand::Vector(index) = new
            && place.tag() == 0
            && let Some(mut vector) = place.write_lock::<Vec3>()
        {
            *vector = self.session.registers.vector(index);
            return;
        }
        *place = new.to_dynamic(&self.session.registers);
    }

    #[inline(always)]
    fn updated(&self, old: impl FnOnce() -> Option<Operand>) -> Option<Operand> {
        self.assignment
            .operator
            .map_or(self.operand, |operator| operator.apply(old()?, self.operand?, &self.session.registers))
    }

    /// Returns a vector in which the component that `steps` names is assigned to.
    fn with_component(&self, old: Operand, steps: &[Step]) -> Option<Operand> {
        let (Operand::Vector(index), [Step::Member(member)]) = (old, steps) else { return None };
        let (axis, mut vector) = (member.axis?, self.session.registers.vector(index));
        vector[axis] = self.updated(|| Some(Operand::from_float(vector[axis])))?.number()?;
        Operand::from_vector(vector, &self.session.registers)
    }

    fn write_prop(&self, prop: &Prop, target: PropTarget, steps: &[Step]) -> Option<()> {
        let Self { assignment, session, operand, .. } = *self;
        let write = |value: &Value| properties::write(session, prop, target, value);
        let registers = &session.registers;
        let old = || {
            let value = if assignment.uses_table {
                flush_vertex_edits(session, target, Some(VertexEdits::Any));
                prop.read_for_update(&session.world(), target)
            } else {
                flush_vertex_edits(session, target, prop.flags.flush_before_read);
                prop.read(&session.world(), target)
            };
            Operand::of_value(value.as_ref().ok()?, registers)
        };
        let new = match (assignment.operator, &assignment.source) {
            _ if !steps.is_empty() => self.with_component(old()?, steps)?,
            (_, Source::Text(_)) => return None,
            (None, Source::List(_, list)) => return write(&list.borrow()),
            (None, Source::Term(_)) => operand?,
            (Some(operator), Source::List(_, list)) => {
                let old = old().filter(|old| matches!(old, Operand::Vector(_)))?;
                operator.apply(old, Operand::from_vector(unbounded_vector(&list.borrow())?, registers)?, registers)?
            }
            (Some(operator @ (Operator::Add | Operator::Sub)), _)
                if assignment.uses_table
                    && prop.add_mode == AddMode::AboutZ
                    && let Some(angle) = operand?.number() =>
            {
                operator.apply(old()?, Operand::from_vector(Vec3::z() * angle, registers)?, registers)?
            }
            (Some(_), Source::Term(_)) => self.updated(old)?,
        };
        write(&new.to_value(registers)?)
    }
}
