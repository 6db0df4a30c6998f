//! One call of a word: its arguments, checked by the same types as properties are.

use super::super::convert::{from_handle, from_value, to_value};
use super::super::session::Session;
use super::super::{Outcome, fail};
use super::{Word, access};
use crate::suggest::did_you_mean;
use crate::world::props::types::{Plain, TEXT, Type};
use crate::world::props::{TABLE, Value, canonical};
use crate::world::{Handle, Object, Volume};
use rhai::{Dynamic, Map, NativeCallContext};
use std::borrow::Cow;
use std::path::{Path, PathBuf};

const ID: Plain<i64> = Plain::new(
    "a whole number from 1 to 1e15",
    |value, _| value.whole().filter(|id| (1..=10i64.pow(15)).contains(id)),
    Value::Int,
);

pub struct Call<'a> {
    pub session: &'a Session,
    pub context: &'a NativeCallContext<'a>,
    pub word: &'static Word,
    pub arguments: &'a [&'a mut Dynamic],
}

/// A map of options, from which a constructor takes its own before the rest are set as properties.
pub struct Options<'a> {
    call: &'a Call<'a>,
    map: Map,
    taken: Vec<Cow<'static, str>>,
}

impl<'a> Call<'a> {
    /// The number of arguments before a closing map of options.
    pub fn count(&self) -> usize {
        self.arguments.len() - usize::from(self.arguments.last().is_some_and(|last| last.is_map()))
    }

    pub fn value(&self, index: usize) -> Value {
        self.arguments.get(index).map_or(Value::None, |argument| to_value(argument))
    }

    pub fn get<T: Type>(&self, index: usize, what: &str, value_type: T) -> Outcome<T::Of> {
        if index >= self.arguments.len() {
            return Err(self.misuse());
        }
        self.accept(&self.value(index), what, value_type)
    }

    pub fn get_optional<T: Type>(&self, index: usize, what: &str, value_type: T) -> Outcome<Option<T::Of>> {
        (index < self.arguments.len()).then(|| self.get(index, what, value_type)).transpose()
    }

    /// The arguments from `index` on as one value, so that `f(1, 2, 3)` and `f([1, 2, 3])` are the same.
    pub fn rest(&self, index: usize) -> Value {
        if self.count() == index + 1 {
            self.value(index)
        } else {
            Value::List((index..self.count()).map(|index| self.value(index)).collect())
        }
    }

    pub fn accept<T: Type>(&self, value: &Value, what: &str, value_type: T) -> Outcome<T::Of> {
        if let Value::Handle(handle) = value
            && self.word.name() != "vertex"
        {
            access::settle_centre(self.session, (*handle).into(), Volume::has_stale_weights);
        }
        value_type
            .accept(value, &self.session.world(), || format!("the {what} of `{}`", self.word.name()))
            .map_err(fail)
    }

    pub fn misuse(&self) -> Box<rhai::EvalAltResult> {
        let given: Vec<_> = (0..self.arguments.len()).map(|index| self.value(index).to_string()).collect();
        fail(format!("`{}` does not take ({}); write {}", self.word.name(), given.join(", "), self.word.usage()))
    }

    /// A file to read, beside the script or in the working folder.
    pub fn find_file(&self, name: &str) -> Outcome<PathBuf> {
        let (path, position) = (Path::new(name), self.context.call_position());
        self.session.find_file(path, position).ok_or_else(|| {
            if self.session.search_folders(position).iter().any(|folder| folder.join(path).is_dir()) {
                return fail(format!("cannot read {name:?}: it is a folder"));
            }
            let parent = path.parent().unwrap_or(path);
            let folders = self
                .session
                .search_folders(position)
                .into_iter()
                .filter_map(|folder| folder.join(parent).join(".").read_dir().ok());
            let siblings =
                folders.flatten().flatten().map(|entry| parent.join(entry.file_name()).to_string_lossy().into_owned());
            fail(format!(
                "cannot read {name}: there is no such file beside the script or in the working folder{}",
                did_you_mean(name, siblings)
            ))
        })
    }

    /// The argument as a path that the script may write.
    pub fn path_to_write(&self, index: usize) -> Outcome<PathBuf> {
        let path = PathBuf::from(self.get(index, "path", TEXT)?);
        self.session.config.guard.check(&path).map_err(fail)?;
        self.session.config.watch.iter().for_each(|watch| watch.note_written(&path));
        Ok(path)
    }

    pub fn give(&self, value: Value) -> Outcome {
        Ok(from_value(self.session, value))
    }

    /// The options, which must follow exactly `count` other arguments.
    pub fn options(&'a self, count: usize) -> Outcome<Options<'a>> {
        if self.count() != count {
            return Err(self.misuse());
        }
        let map = self.arguments.get(count).and_then(|last| last.read_lock::<Map>()).map(|map| map.clone());
        Ok(Options { call: self, map: map.unwrap_or_default(), taken: Vec::new() })
    }
}

impl Options<'_> {
    pub fn take<T: Type>(&mut self, name: &'static str, value_type: T) -> Outcome<Option<T::Of>> {
        self.taken.push(name.into());
        let key = self.map.keys().find(|key| canonical(key) == name).cloned();
        key.and_then(|key| self.map.remove(&key))
            .map(|value| self.call.accept(&to_value(&value), &format!("option `{name}`"), value_type))
            .transpose()
    }

    /// An option under a name of the script's own, which has no synonyms.
    pub fn take_exactly(&mut self, name: &str) -> Option<Dynamic> {
        self.taken.push(name.to_string().into());
        self.map.remove(name)
    }

    fn unknown(&self, name: &str, properties: impl Iterator<Item = String>) -> Box<rhai::EvalAltResult> {
        let guess = did_you_mean(name, properties.chain(self.taken.iter().map(|name| name.to_string())));
        fail(format!("`{}` has no option `{name}`{guess}", self.call.word.name()))
    }

    /// For a word that makes no object: any option that was not taken is a mistake.
    pub fn finish(self) -> Outcome<()> {
        self.map.keys().next().map_or(Ok(()), |name| Err(self.unknown(name, std::iter::empty())))
    }

    pub fn has(&self, name: &str) -> bool {
        self.map.keys().any(|key| canonical(key) == name)
    }

    /// Writes the options as properties, in the order of the table.
    fn write<O: Object>(&self, handle: Handle) -> Outcome<()> {
        let mut settings = Vec::new();
        for (name, value) in &self.map {
            let writable = TABLE.of_kind(O::KIND).filter(|prop| prop.is_writable()).map(|prop| prop.name());
            settings.push((
                TABLE.find(O::KIND, name.split('_')).ok_or_else(|| self.unknown(name, writable))?,
                value.clone(),
            ));
        }
        // A density refers to the size that the other options leave.
        settings.sort_by_key(|(prop, _)| (TABLE.props[*prop].words == "density" && !self.has("mass"), *prop));
        let Call { session, context, .. } = *self.call;
        settings
            .into_iter()
            .try_for_each(|(prop, value)| access::write(session, context, &TABLE.props[prop], &[handle.into()], value))
    }

    /// Adds the object with these options, or leaves the world as it was.
    pub fn create<O: Object>(mut self, object: O) -> Outcome {
        let (id, session) = (self.take("id", ID)?, self.call.session);
        let addition = session.world_mut().add(id, object).map_err(fail)?;
        self.write::<O>(addition.handle).inspect_err(|_| session.world_mut().withdraw(addition))?;
        Ok(from_handle(addition.handle))
    }

    /// Changes an object by these options, or leaves it as it was.
    pub fn amend<O: Object + Clone>(self, handle: Handle) -> Outcome<()> {
        let session = self.call.session;
        let before = O::store(&session.world())[handle].clone();
        self.write::<O>(handle).inspect_err(|_| O::store_mut(&mut session.world_mut())[handle] = before)
    }
}
