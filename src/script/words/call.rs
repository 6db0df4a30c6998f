//! `Word`, an entry of the table of functions, and `Call`, through which its body reads its arguments.
//!
//! Arguments are checked by the same value types as properties are, so their error messages agree. `Options` handles
//! the map of options that ends the arguments of a constructor.

use super::super::convert::{from_handle, from_value, to_value};
use super::super::session::Session;
use super::super::{Outcome, fail};
use super::access;
use crate::base::files::FileKind;
use crate::base::suggest::did_you_mean;
use crate::expr::quantity::Formula;
use crate::output::Depth;
use crate::world::props::types::{BasicType, TEXT, ValueType};
use crate::world::props::{PROP_TABLE, Value, canonical};
use crate::world::{Handle, Object, VertexEdits, World};
use rhai::{Dynamic, Map, NativeCallContext};
use std::borrow::Cow;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

const ID: BasicType<i64> = BasicType::new(
    "a whole number from 1 to 1e15",
    |value, _| value.integer().filter(|id| (1..=10i64.pow(15)).contains(id)),
    Value::Int,
);

/// One built-in function of the language.
pub struct Word {
    /// The ways to write a call, as the help shows them. The first starts with the word's name.
    pub forms: &'static [&'static str],
    /// The numbers of arguments that it accepts, counting a map of options.
    pub(super) arity: RangeInclusive<usize>,
    pub(super) body: fn(&Call) -> Outcome,
    /// What the word computes, if a traced closure can compute that too.
    pub formula: Option<Formula>,
    pub help: &'static str,
    pub example: &'static str,
}

/// Declares an entry of a `WORDS` table.
pub const fn word(
    forms: &'static [&'static str],
    arity: RangeInclusive<usize>,
    body: fn(&Call) -> Outcome,
    help: &'static str,
    example: &'static str,
) -> Word {
    Word { forms, arity, body, formula: None, help, example }
}

impl Word {
    pub fn name(&self) -> &'static str {
        self.forms[0].split('(').next().unwrap_or_default()
    }

    pub fn usage(&self) -> String {
        self.forms.iter().map(|form| format!("`{form}`")).collect::<Vec<_>>().join(" or ")
    }
}

/// One call of a word by a script.
pub struct Call<'a> {
    pub session: &'a Session,
    pub context: &'a NativeCallContext<'a>,
    pub word: &'static Word,
    pub arguments: &'a [&'a mut Dynamic],
}

/// The map of options that ends a call. A constructor first takes out the options that are special to it, and the rest
/// are written as properties of the new object.
pub struct Options<'a> {
    call: &'a Call<'a>,
    map: Map,
    /// The names that the word has asked for, which are suggested for a misspelt option.
    taken: Vec<Cow<'static, str>>,
}

impl<'a> Call<'a> {
    /// Returns the number of arguments, not counting a final map of options.
    pub fn positional_count(&self) -> usize {
        self.arguments.len() - usize::from(self.arguments.last().is_some_and(|last| last.is_map()))
    }

    /// Returns an argument unchecked, or `Value::None` if it is absent.
    pub fn value(&self, index: usize) -> Value {
        self.arguments.get(index).map_or(Value::None, |argument| to_value(argument))
    }

    /// Returns a required argument, checked against `value_type`. `what` names the argument in the error.
    pub fn get<T: ValueType>(&self, index: usize, what: &str, value_type: T) -> Outcome<T::Of> {
        if index >= self.arguments.len() {
            return Err(self.usage_error());
        }
        self.accept(&self.value(index), what, value_type)
    }

    pub fn get_optional<T: ValueType>(&self, index: usize, what: &str, value_type: T) -> Outcome<Option<T::Of>> {
        (index < self.arguments.len()).then(|| self.get(index, what, value_type)).transpose()
    }

    /// Returns the arguments from `index` on as one value, so that `f(1, 2, 3)` and `f([1, 2, 3])` mean the same.
    pub fn rest(&self, index: usize) -> Value {
        if self.positional_count() == index + 1 {
            self.value(index)
        } else {
            Value::List((index..self.positional_count()).map(|index| self.value(index)).collect())
        }
    }

    /// Checks a value against `value_type`. `what` names the value in the error.
    pub fn accept<T: ValueType>(&self, value: &Value, what: &str, value_type: T) -> Outcome<T::Of> {
        if let Value::Handle(handle) = value {
            access::flush_vertex_edits(self.session, (*handle).into(), Some(VertexEdits::Masses));
        }
        self.accept_without_flush(value, what, value_type)
    }

    /// Leaves a volume's pending vertex edits alone, for a word that is called in loops over its vertices.
    pub fn accept_without_flush<T: ValueType>(&self, value: &Value, what: &str, value_type: T) -> Outcome<T::Of> {
        value_type
            .accept(value, &self.session.world(), || format!("the {what} of `{}`", self.word.name()))
            .map_err(fail)
    }

    /// Returns the error for arguments that fit none of the word's forms.
    pub fn usage_error(&self) -> Box<rhai::EvalAltResult> {
        let given: Vec<_> = (0..self.arguments.len()).map(|index| self.value(index).to_string()).collect();
        fail(format!("`{}` does not take ({}); write {}", self.word.name(), given.join(", "), self.word.usage()))
    }

    /// Finds a file to read, beside the script or in the working folder.
    pub fn find_file(&self, name: &str) -> Outcome<PathBuf> {
        let (path, position) = (Path::new(name), self.context.call_position());
        self.session.find_file(path, position).ok_or_else(|| {
            let (files, folders) = (&self.session.host.files, self.session.search_folders(position));
            if let Some(reason) = files.why_unavailable() {
                return fail(format!("cannot read {name}: {reason}"));
            }
            if folders.iter().any(|folder| files.kind(&folder.join(path)) == Some(FileKind::Folder)) {
                return fail(format!("cannot read {name:?}: it is a folder"));
            }
            let parent = path.parent().unwrap_or(path);
            let entries = folders.iter().flat_map(|folder| files.list(&folder.join(parent)));
            let siblings = entries.map(|entry| parent.join(entry).to_string_lossy().into_owned());
            fail(format!(
                "cannot read {name}: there is no such file beside the script or in the working folder{}",
                did_you_mean(name, siblings)
            ))
        })
    }

    /// Returns an argument as a path, after checking that the script may write there.
    pub fn path_to_write(&self, index: usize) -> Outcome<PathBuf> {
        let path = PathBuf::from(self.get(index, "path", TEXT)?);
        self.session.check_may_write(&path).map_err(fail)?;
        self.session.outputs.check_may_save(&*self.session.host.files, &path).map_err(fail)?;
        self.session.config.watch.iter().for_each(|watch| watch.note_written(&path));
        Ok(path)
    }

    /// Reads the options of a word that writes pictures, which follow `count` other arguments.
    pub fn depth_option(&'a self, count: usize) -> Outcome<Option<Depth>> {
        const DEPTH: BasicType<Depth> = BasicType::new(
            "8 or 16",
            |value, _| Depth::of_bits(value.integer()?),
            |depth| Value::Int(if depth == Depth::Sixteen { 16 } else { 8 }),
        );
        if self.arguments.len() == count {
            return Ok(None);
        }
        let mut options = self.options(count)?;
        let depth = options.take("depth", DEPTH)?;
        options.finish().map(|()| depth)
    }

    pub fn return_value(&self, value: Value) -> Outcome {
        Ok(from_value(self.session, value))
    }

    /// Returns the options, which must follow exactly `count` other arguments.
    pub fn options(&'a self, count: usize) -> Outcome<Options<'a>> {
        if self.positional_count() != count {
            return Err(self.usage_error());
        }
        let map = self.arguments.get(count).and_then(|last| last.read_lock::<Map>()).map(|map| map.clone());
        Ok(Options { call: self, map: map.unwrap_or_default(), taken: Vec::new() })
    }
}

impl Options<'_> {
    /// Removes the option with this name, or with a synonym of it, and checks its value.
    pub fn take<T: ValueType>(&mut self, name: &'static str, value_type: T) -> Outcome<Option<T::Of>> {
        self.taken.push(name.into());
        let key = self.map.keys().find(|key| canonical(key) == name).cloned();
        key.and_then(|key| self.map.remove(&key))
            .map(|value| self.call.accept(&to_value(&value), &format!("option `{name}`"), value_type))
            .transpose()
    }

    /// Removes an option whose name the script chose, and which therefore has no synonyms.
    pub fn take_exactly(&mut self, name: &str) -> Option<Dynamic> {
        self.taken.push(name.to_string().into());
        self.map.remove(name)
    }

    fn unknown(&self, name: &str, properties: impl Iterator<Item = String>) -> Box<rhai::EvalAltResult> {
        let guess = did_you_mean(name, properties.chain(self.taken.iter().map(|name| name.to_string())));
        fail(format!("`{}` has no option `{name}`{guess}", self.call.word.name()))
    }

    /// Fails if any option is left over. A word that creates no object ends with this.
    pub fn finish(self) -> Outcome<()> {
        self.map.keys().next().map_or(Ok(()), |name| Err(self.unknown(name, std::iter::empty())))
    }

    pub fn has(&self, name: &str) -> bool {
        self.map.keys().any(|key| canonical(key) == name)
    }

    /// Writes the remaining options as properties, in the order of the property table.
    fn write<O: Object>(&self, handle: Handle) -> Outcome<()> {
        let mut settings = Vec::new();
        for (name, value) in &self.map {
            let writable = PROP_TABLE.of_kind(O::KIND).filter(|prop| prop.is_writable()).map(|prop| prop.name());
            settings.push((
                PROP_TABLE.find(O::KIND, name.split('_')).ok_or_else(|| self.unknown(name, writable))?,
                value.clone(),
            ));
        }
        let is_last = |prop: usize| {
            PROP_TABLE.props[prop]
                .flags
                .applied_last_unless
                .is_some_and(|others| !others.iter().any(|other| self.has(other)))
        };
        settings.sort_by_key(|&(prop, _)| (is_last(prop), prop));
        let Call { session, context, .. } = *self.call;
        settings.into_iter().try_for_each(|(prop, value)| {
            access::write(session, context, &PROP_TABLE.props[prop], &[handle.into()], value)
        })
    }

    /// Adds the object to the world with these options, and returns its handle. On an error the world is unchanged.
    pub fn create<O: Object>(self, object: O) -> Outcome {
        self.create_with(object, |_, _| {})
    }

    /// Does the same, and lets `prepare` give the object components before the options are applied.
    pub fn create_with<O: Object>(mut self, object: O, prepare: impl FnOnce(&mut World, Handle)) -> Outcome {
        let (id, session) = (self.take("id", ID)?, self.call.session);
        let addition = session.world_mut().add(id, object).map_err(fail)?;
        prepare(&mut session.world_mut(), addition.handle);
        self.write::<O>(addition.handle).inspect_err(|_| session.world_mut().undo_add(addition))?;
        Ok(from_handle(addition.handle))
    }

    /// Adds several objects with the same options, and returns an array of their handles. An `id` is that of the first, and
    /// the others count on from it. On an error the world is unchanged.
    pub fn create_each<O: Object>(mut self, objects: Vec<O>) -> Outcome {
        let (first_id, session, mut added) = (self.take("id", ID)?, self.call.session, Vec::new());
        let outcome = objects.into_iter().zip(0..).try_for_each(|(object, index)| {
            let addition = session.world_mut().add(first_id.map(|id| id + index), object).map_err(fail)?;
            self.write::<O>(added.push_mut(addition).handle)
        });
        outcome.inspect_err(|_| added.drain(..).rev().for_each(|addition| session.world_mut().undo_add(addition)))?;
        Ok(Dynamic::from_array(added.iter().map(|addition| from_handle(addition.handle)).collect()))
    }

    /// Applies these options to an existing object. On an error the object is unchanged.
    pub fn update<O: Object + Clone>(self, handle: Handle) -> Outcome<()> {
        let session = self.call.session;
        let before = O::store(&session.world())[handle].clone();
        self.write::<O>(handle).inspect_err(|_| O::store_mut(&mut session.world_mut())[handle] = before)
    }
}
