//! [`Prop`] is one entry of the property table: how a property is read, written and documented.
//!
//! No code asks a property for its name to decide what to do. Whatever sets it apart is in its [`PropFlags`].

use super::{ObjectPart, PropTarget, Value};
use crate::canvas::{Image, Layer, Plane, VectorLayer};
use crate::world::{ObjectKind, VertexEdits, World, WorldError};

/// A write that has passed its checks. Several can be gathered, so that either all happen or none.
pub type Change = Box<dyn FnOnce(&mut World)>;

pub(super) type Getter = Box<dyn Fn(&World, PropTarget) -> Result<Value, WorldError> + Send + Sync>;

pub(super) type Setter = Box<dyn Fn(&Prop, &World, PropTarget, &Value) -> Result<Change, WorldError> + Send + Sync>;

pub(super) type DirectSetter =
    Box<dyn Fn(&Prop, &mut World, PropTarget, &Value) -> Result<(), WorldError> + Send + Sync>;

/// What the script layer must do to a value before the property can take it.
#[derive(Clone, Copy, Debug)]
pub enum Conversion {
    /// A plain value, optionally followed by any script value as its context.
    WithContext,
    Plain,
    /// One value per pixel: a closure is evaluated to a picture, and `pixel(x, y)` picks one.
    Pixels(PerPixel),
    /// Any script value, kept as it is.
    Script,
    /// A closure is kept as it is, and any other value is plain.
    Closure,
}

/// What a property holds for each pixel, and where in an image that is.
#[derive(Clone, Copy, Debug)]
pub enum PerPixel {
    Color(Layer),
    Vector(VectorLayer),
    Number(fn(&Image) -> &Plane),
    /// A number that reads back just as it was written, in decimal.
    Mask,
}

/// What the right side of `+=` means.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum AddMode {
    Same,
    /// One number is a rotation about z.
    AboutZ,
    /// The property is two numbers, which change one by one and do not grow into a longer array.
    Pair,
}

/// The motion that a trajectory on a property stands for. The solver then follows the motion through the frame,
/// instead of finding the value changed at its start.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Drive {
    Position,
    Rotation,
    RodLength,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct PropFlags {
    /// Whether stage 2 resets it, so that of all callbacks only F2 can write it to any effect.
    pub is_reset_early: bool,
    /// Whether a method that is called on its value, such as `push`, changes the property and not a copy.
    pub is_editable_in_place: bool,
    /// The pending edits of a rigid volume's vertices that must be applied before it is read or written.
    pub flush_before_read: Option<VertexEdits>,
    pub flush_before_write: Option<VertexEdits>,
    pub drive: Option<Drive>,
    /// Tells whether an array is a series of the property's values, as opposed to one value.
    pub is_series: Option<fn(&Value) -> bool>,
    /// A constructor applies this option after all others, unless it is also given one of the options named here.
    pub applied_last_unless: Option<&'static [&'static str]>,
}

/// How a property is read and written for one vertex.
pub(super) struct VertexAccessors {
    pub get: Getter,
    pub get_written: Option<Getter>,
    pub set: Setter,
    /// Whether all particles of an emitter share one value, so that it cannot be written for one of them.
    pub is_shared_by_emitted: bool,
}

pub struct Prop {
    pub kind: ObjectKind,
    /// The words of its phrase, without the kind: "limit speed".
    pub words: &'static str,
    pub help: &'static str,
    pub unit: &'static str,
    pub default: &'static str,
    pub example: &'static str,
    pub expects: String,
    pub conversion: Conversion,
    pub flags: PropFlags,
    pub add_mode: AddMode,
    pub(super) get: Getter,
    /// What `+=` and `.x =` start from, where that is not what a read gives.
    pub(super) get_written: Option<Getter>,
    pub(super) set: Option<Setter>,
    /// Does what `set` and its `Change` do together, without the allocation. It takes no series, and whoever
    /// changes `set` for other values must remove it.
    pub(super) set_directly: Option<DirectSetter>,
    pub(super) per_vertex: Option<VertexAccessors>,
}

impl Prop {
    /// Its name as a property of a handle, or as an option: "limit_speed".
    pub fn name(&self) -> String {
        self.words.replace(' ', "_")
    }

    /// Its phrase, as a script would write it for this target.
    pub fn phrase(&self, target: PropTarget) -> String {
        format!(
            "{} {}{}{}",
            self.words,
            target.part,
            if target.part == ObjectPart::Whole { "" } else { " " },
            target.object
        )
    }

    pub fn is_series(&self, value: &Value) -> bool {
        self.flags.is_series.is_some_and(|is_series| is_series(value))
    }

    pub fn is_per_vertex(&self) -> bool {
        self.per_vertex.is_some()
    }

    /// Gives `None` unless the target is a vertex.
    fn at_vertex(&self, target: PropTarget) -> Result<Option<&VertexAccessors>, WorldError> {
        let missing = || WorldError::Invalid(format!("`{}` is not a property of single vertices", self.words));
        matches!(target.part, ObjectPart::Vertex(_)).then(|| self.per_vertex.as_ref().ok_or_else(missing)).transpose()
    }

    pub fn is_writable(&self) -> bool {
        self.set.is_some()
    }

    pub fn reads_other_than_written(&self) -> bool {
        self.get_written.is_some()
    }

    pub fn read(&self, world: &World, target: PropTarget) -> Result<Value, WorldError> {
        self.at_vertex(target)?.map_or(&self.get, |of| &of.get)(world, target)
    }

    pub fn read_for_update(&self, world: &World, target: PropTarget) -> Result<Value, WorldError> {
        let (written, get) =
            self.at_vertex(target)?.map_or((&self.get_written, &self.get), |of| (&of.get_written, &of.get));
        written.as_ref().unwrap_or(get)(world, target)
    }

    /// Checks the value and writes it at once. On an error nothing is changed.
    pub fn write(&self, world: &mut World, target: PropTarget, value: &Value) -> Result<(), WorldError> {
        match &self.set_directly {
            Some(set) if target.part == ObjectPart::Whole && !self.is_series(value) => set(self, world, target, value),
            _ => self.prepare(world, target, value).map(|change| change(world)),
        }
    }

    pub fn prepare(&self, world: &World, target: PropTarget, value: &Value) -> Result<Change, WorldError> {
        let set = self
            .set
            .as_ref()
            .ok_or_else(|| WorldError::Invalid(format!("{} can only be read", self.phrase(target))))?;
        world.check(target.object)?;
        self.at_vertex(target)?.map_or(set, |of| &of.set)(self, world, target, value)
    }
}
