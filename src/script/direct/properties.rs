//! `Member`, a name after a dot that has been looked up beforehand, and the direct writing of a property.

use super::super::session::Session;
use super::super::words::{flush_vertex_edits, futile_callback};
use crate::world::props::{Conversion, PROP_TABLE, Prop, PropTarget, Value};
use crate::world::{Handle, ObjectKind};
use rhai::ImmutableString;

pub struct Member {
    pub name: ImmutableString,
    /// The component that the name means for a vector.
    pub axis: Option<usize>,
    /// The property that it means for each kind of object.
    props: [Option<&'static Prop>; ObjectKind::ALL.len()],
}

impl Member {
    pub fn new(name: &ImmutableString) -> Self {
        let props = ObjectKind::ALL.map(|kind| {
            let prop = &PROP_TABLE.props[PROP_TABLE.find(kind, name.split('_'))?];
            // A constraint's binding hides a synonym, but not a property's own name.
            (kind != ObjectKind::Link || prop.name() == name.as_str()).then_some(prop)
        });
        Self { name: name.clone(), axis: ["x", "y", "z"].iter().position(|axis| name == axis), props }
    }

    pub fn prop_of(&self, handle: Handle) -> Option<&'static Prop> {
        self.props[handle.kind as usize]
    }

    pub fn may_be_prop(&self) -> bool {
        self.props.iter().any(Option::is_some)
    }
}

/// Gives `None`, and changes nothing, if the write needs a conversion, a warning or an error.
pub fn write(session: &Session, prop: &Prop, target: PropTarget, value: &Value) -> Option<()> {
    let is_plain = matches!(prop.conversion, Conversion::Plain | Conversion::Pixels(_));
    if !is_plain || futile_callback(session, prop).is_some() {
        return None;
    }
    flush_vertex_edits(session, target, prop.flags.flush_before_write);
    prop.write(&mut session.sim.borrow_mut().world, target, value).ok()?;
    session.is_world_written.set(true);
    Some(())
}
