//! Turns a typed getter and setter into an entry of the property table.
//!
//! A declaration starts with one of the `add` methods of [`Declarations`], goes on with a setter and flags, and ends
//! with `doc`.

use super::types::ValueType;
use super::{Conversion, Drive, Getter, Prop, PropFlags, PropTarget, Value};
use crate::world::{Handle, Object, VertexEdits, World, WorldError};
use std::marker::PhantomData;
use std::sync::Arc;

type Check<V> = Arc<dyn Fn(&World, Handle, &V) -> Result<(), String> + Send + Sync>;
type Store<V> = Arc<dyn Fn(&mut World, Handle, V) + Send + Sync>;

pub(super) struct Declarations<'a, O> {
    props: &'a mut Vec<Prop>,
    object: PhantomData<O>,
}

/// A property that is being declared.
pub(super) struct PropBuilder<'a, O, T> {
    pub prop: &'a mut Prop,
    value_type: T,
    object: PhantomData<O>,
}

impl<'a, O: Object> Declarations<'a, O> {
    pub fn new(props: &'a mut Vec<Prop>) -> Self {
        Self { props, object: PhantomData }
    }

    /// A property that can be read; [`PropBuilder::set`] makes it writable.
    pub fn add<T: ValueType>(
        &mut self,
        words: &'static str,
        value_type: T,
        get: fn(&O) -> T::Of,
    ) -> PropBuilder<'_, O, T> {
        self.add_raw(words, value_type, getter(value_type, get))
    }

    /// A property that needs more than its own object, or that only some objects of the kind have.
    pub fn add_in_world<T: ValueType>(
        &mut self,
        words: &'static str,
        value_type: T,
        get: fn(&O, &World) -> Option<T::Of>,
    ) -> PropBuilder<'_, O, T> {
        let get = move |world: &World, target: PropTarget| {
            let missing = || WorldError::Invalid(format!("{} has no `{words}`", world.describe(target.object)));
            Ok(value_type.to_value(get(world.get(target.object)?, world).ok_or_else(missing)?))
        };
        self.add_raw(words, value_type, Box::new(get))
    }

    /// A property whose value is kept outside the object, as a volume's components are.
    pub fn add_by_handle<T: ValueType>(
        &mut self,
        words: &'static str,
        value_type: T,
        get: fn(&World, Handle) -> T::Of,
    ) -> PropBuilder<'_, O, T> {
        let get = move |world: &World, target: PropTarget| {
            world.get::<O>(target.object).map(|_| value_type.to_value(get(world, target.object)))
        };
        self.add_raw(words, value_type, Box::new(get))
    }

    pub fn add_raw<T: ValueType>(&mut self, words: &'static str, value_type: T, get: Getter) -> PropBuilder<'_, O, T> {
        let prop = self.props.push_mut(Prop {
            kind: O::KIND,
            words,
            help: "",
            unit: "",
            default: "",
            example: "",
            expects: value_type.expects(),
            conversion: Conversion::Plain,
            flags: PropFlags::default(),
            add_mode: value_type.add_mode(),
            get,
            get_written: None,
            set: None,
            set_directly: None,
            per_vertex: None,
        });
        PropBuilder { prop, value_type, object: PhantomData }
    }
}

fn getter<O: Object, T: ValueType>(value_type: T, get: fn(&O) -> T::Of) -> Getter {
    Box::new(move |world, target| Ok(value_type.to_value(get(world.get(target.object)?))))
}

impl<O: Object, T: ValueType> PropBuilder<'_, O, T> {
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
        self.install(Arc::new(check), Arc::new(set))
    }

    /// This takes trait objects, so that it is compiled once for each type and not for each property.
    fn install(self, check: Check<T::Of>, set: Store<T::Of>) -> Self {
        let value_type = self.value_type;
        let accept = move |prop: &Prop, world: &World, target: PropTarget, value: &Value| {
            prop.read(world, target)?;
            let parsed = value_type.accept(value, world, || prop.phrase(target))?;
            check(world, target.object, &parsed).map_err(|reason| WorldError::BadValue {
                place: prop.phrase(target),
                value: value.to_string(),
                reason,
            })?;
            Ok::<_, WorldError>(parsed)
        };
        let store = move |world: &mut World, object: Handle, parsed: T::Of| {
            // A script may have removed the object while later changes of the same statement were worked out.
            if world.exists(object) {
                set(world, object, parsed);
                world.mark_changed(object);
            }
        };
        let (accept_now, store_now) = (accept.clone(), store.clone());
        self.prop.set_directly = Some(Box::new(move |prop, world, target, value| {
            accept_now(prop, world, target, value).map(|parsed| store_now(world, target.object, parsed))
        }));
        self.prop.set = Some(Box::new(move |prop, world, target, value| {
            let (parsed, store) = (accept(prop, world, target, value)?, store.clone());
            Ok(Box::new(move |world: &mut World| store(world, target.object, parsed)))
        }));
        self
    }

    /// Gives `+=` another value to start from than the one that a read gives.
    pub fn updates_from(self, get: fn(&O) -> T::Of) -> Self {
        self.prop.get_written = Some(getter(self.value_type, get));
        self
    }

    pub fn reset_early(self) -> Self {
        self.prop.flags.is_reset_early = true;
        self
    }

    /// Marks a property of the centre of mass, which the masses of single vertices can move.
    pub fn about_center(self) -> Self {
        self.prop.flags.flush_before_read = Some(VertexEdits::Masses);
        self.flushes_before_write(VertexEdits::Masses)
    }

    pub fn flushes_before_write(self, edits: VertexEdits) -> Self {
        self.prop.flags.flush_before_write = Some(edits);
        self
    }

    pub fn drives(self, drive: Drive) -> Self {
        self.prop.flags.drive = Some(drive);
        self
    }

    pub fn editable_in_place(self) -> Self {
        self.prop.flags.is_editable_in_place = true;
        self
    }

    pub fn option_applied_last_unless(self, options: &'static [&'static str]) -> Self {
        self.prop.flags.applied_last_unless = Some(options);
        self
    }

    pub fn conversion(self, conversion: Conversion) -> Self {
        self.prop.conversion = conversion;
        self
    }

    /// Ends the declaration. The example may use the object that the reference sets up for this kind.
    pub fn doc(self, unit: &'static str, default: &'static str, help: &'static str, example: &'static str) {
        let prop = self.prop;
        (prop.unit, prop.default, prop.help, prop.example) = (unit, default, help, example);
    }
}
