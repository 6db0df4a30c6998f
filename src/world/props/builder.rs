//! Turns a typed getter and setter into an entry of the table.

use super::types::Type;
use super::{Getter, Holds, Place, Prop, Value};
use crate::world::{Handle, Object, Refusal, World};
use std::marker::PhantomData;

pub(super) struct Declarations<'a, O> {
    props: &'a mut Vec<Prop>,
    object: PhantomData<O>,
}

/// A property that is being declared.
pub(super) struct Entry<'a, O, T> {
    pub prop: &'a mut Prop,
    value_type: T,
    object: PhantomData<O>,
}

impl<'a, O: Object> Declarations<'a, O> {
    pub fn new(props: &'a mut Vec<Prop>) -> Self {
        Self { props, object: PhantomData }
    }

    /// A property that can be read; [`Entry::set`] makes it writable.
    pub fn add<T: Type>(&mut self, words: &'static str, value_type: T, get: fn(&O) -> T::Of) -> Entry<'_, O, T> {
        self.add_raw(words, value_type, getter(value_type, get))
    }

    /// A property that needs more than its own object, or that only some objects of the kind have.
    pub fn add_in_world<T: Type>(
        &mut self,
        words: &'static str,
        value_type: T,
        get: fn(&O, &World) -> Option<T::Of>,
    ) -> Entry<'_, O, T> {
        let get = move |world: &World, place: Place| {
            let missing = || Refusal::Unfit(format!("{} has no `{words}`", world.describe(place.object)));
            Ok(value_type.show(get(world.get(place.object)?, world).ok_or_else(missing)?))
        };
        self.add_raw(words, value_type, Box::new(get))
    }

    pub fn add_raw<T: Type>(&mut self, words: &'static str, value_type: T, get: Getter) -> Entry<'_, O, T> {
        let prop = self.props.push_mut(Prop {
            kind: O::KIND,
            words,
            help: "",
            unit: "",
            default: "",
            example: "",
            expects: value_type.expects(),
            holds: Holds::Plain,
            is_reset_early: false,
            addend: value_type.addend(),
            get,
            get_written: None,
            set: None,
            of_vertex: None,
        });
        Entry { prop, value_type, object: PhantomData }
    }
}

fn getter<O: Object, T: Type>(value_type: T, get: fn(&O) -> T::Of) -> Getter {
    Box::new(move |world, place| Ok(value_type.show(get(world.get(place.object)?))))
}

impl<O: Object, T: Type> Entry<'_, O, T> {
    pub fn set(self, set: fn(&mut O, T::Of)) -> Self {
        self.set_in_world(move |world, handle, parsed| set(&mut O::store_mut(world)[handle], parsed))
    }

    pub fn set_in_world(self, set: impl Fn(&mut World, Handle, T::Of) + Copy + Send + Sync + 'static) -> Self {
        self.set_checked(|_, _, _| Ok(()), set)
    }

    /// `check` gives the reason why this object cannot take a value that is of the right type.
    pub fn set_checked(
        self,
        check: impl Fn(&World, Handle, &T::Of) -> Result<(), String> + Send + Sync + 'static,
        set: impl Fn(&mut World, Handle, T::Of) + Copy + Send + Sync + 'static,
    ) -> Self {
        let value_type = self.value_type;
        self.prop.set = Some(Box::new(move |prop: &Prop, world: &World, place: Place, value: &Value| {
            prop.read(world, place)?;
            let parsed = value_type.accept(value, world, || prop.phrase(place))?;
            check(world, place.object, &parsed).map_err(|reason| Refusal::BadValue {
                place: prop.phrase(place),
                value: value.to_string(),
                reason,
            })?;
            Ok(Box::new(move |world: &mut World| {
                // A script may have removed the object while later changes of the same statement were worked out.
                if world.exists(place.object) {
                    set(world, place.object, parsed);
                    world.disturb(place.object);
                }
            }))
        }));
        self
    }

    pub fn updates_from(self, get: fn(&O) -> T::Of) -> Self {
        self.prop.get_written = Some(getter(self.value_type, get));
        self
    }

    pub fn reset_early(self) -> Self {
        self.prop.is_reset_early = true;
        self
    }

    pub fn holds(self, holds: Holds) -> Self {
        self.prop.holds = holds;
        self
    }

    /// Ends the declaration. The example may use the object that the reference sets up for this kind.
    pub fn doc(self, unit: &'static str, default: &'static str, help: &'static str, example: &'static str) {
        let prop = self.prop;
        (prop.unit, prop.default, prop.help, prop.example) = (unit, default, help, example);
    }
}
