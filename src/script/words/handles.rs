//! Handles as Rhai values: their properties, equality and text.

use super::super::convert::{ScriptHandle, for_each_kind, to_value};
use super::super::session::Session;
use super::super::{Outcome, fail};
use super::access::{named, read_one, write};
use super::constraints::{declared_names, describe, read_binding, write_binding};
use crate::suggest::did_you_mean;
use crate::world::props::{Part, Place, Prop, TABLE, Value};
use crate::world::{End, Handle, Kind};
use rhai::{Dynamic, Engine, FuncRegistration, ImmutableString, NativeCallContext};
use std::rc::Rc;

pub fn register(engine: &mut Engine, session: &Rc<Session>) {
    for_each_kind!(KIND => { register_kind::<KIND>(engine, session) });

    engine.register_type_with_name::<End>("end");
    let s = session.clone();
    engine.register_indexer_get(move |end: &mut End, name: ImmutableString| -> Outcome {
        if let Some(place) = vertex_place(end) {
            return read_one(&s, named(place.object, &name)?, place);
        }
        if crate::world::props::canonical(&name) != "position" {
            return Err(fail(format!("an end has no property `{name}`{}", did_you_mean(&name, ["position"]))));
        }
        let world = s.world();
        end.volume.map(|volume| world.check(volume)).transpose().map_err(fail)?;
        Ok(Dynamic::from(end.position(&world)))
    });
    let s = session.clone();
    let setter =
        move |context: NativeCallContext, end: &mut End, name: ImmutableString, value: Dynamic| -> Outcome<()> {
            let place = vertex_place(end)
                .ok_or_else(|| fail(format!("the `{name}` of an end that is no vertex can only be read")))?;
            write(&s, &context, named(place.object, &name)?, &[place], value)
        };
    FuncRegistration::new_index_setter().with_purity(true).register_into_engine(engine, setter);
    engine.register_fn("==", |a: End, b: End| a == b).register_fn("!=", |a: End, b: End| a != b);
    for name in ["to_string", "to_debug"] {
        engine.register_fn(name, |end: End| Value::End(end).to_string());
    }
}

/// For a name that is no binding of a constraint.
fn property(session: &Session, handle: Handle, name: &str) -> Outcome<&'static Prop> {
    named(handle, name).map_err(|error| match session.world().constraint(handle) {
        Some(constraint) => {
            let names = declared_names(&constraint.program).chain(TABLE.of_kind(Kind::Link).map(Prop::name));
            fail(format!("{handle} has no binding or property `{name}`{}", did_you_mean(name, names)))
        }
        None => error,
    })
}

fn vertex_place(end: &End) -> Option<Place> {
    end.volume.zip(end.vertex).map(|(object, index)| Place { object, part: Part::Vertex(index.into()) })
}

fn set(session: &Session, context: &NativeCallContext, prop: &Prop, handle: Handle, value: Dynamic) -> Outcome<()> {
    // After `im.dim.len()` Rhai writes the property back, in case the method changed it.
    let is_unchanged = || {
        prop.read(&session.world(), handle.into())
            .is_ok_and(|old| matches!(old, Value::List(_)) && old.to_string() == to_value(&value).to_string())
    };
    if !prop.is_writable() && is_unchanged() { Ok(()) } else { write(session, context, prop, &[handle.into()], value) }
}

fn register_kind<const KIND: usize>(engine: &mut Engine, session: &Rc<Session>) {
    engine.register_type_with_name::<ScriptHandle<KIND>>(Kind::ALL[KIND].word());
    engine.register_get("id", |handle: &mut ScriptHandle<KIND>| handle.0.id);
    engine.register_fn("==", |a: ScriptHandle<KIND>, b: ScriptHandle<KIND>| a.0 == b.0);
    engine.register_fn("!=", |a: ScriptHandle<KIND>, b: ScriptHandle<KIND>| a.0 != b.0);
    for name in ["to_string", "to_debug"] {
        engine.register_fn(name, |handle: ScriptHandle<KIND>| handle.0.to_string());
    }
    if Kind::ALL[KIND] == Kind::Link {
        let s = session.clone();
        engine.register_fn("debug", move |handle: ScriptHandle<KIND>| describe(&s.world(), handle.0));
    }
    // Setters are pure because they change the world and not the handle, which may well be a constant.
    for prop in TABLE.of_kind(Kind::ALL[KIND]) {
        let s = session.clone();
        engine.register_get(prop.name(), move |handle: &mut ScriptHandle<KIND>| read_one(&s, prop, handle.0.into()));
        let s = session.clone();
        let setter = move |context: NativeCallContext, handle: &mut ScriptHandle<KIND>, value: Dynamic| {
            set(&s, &context, prop, handle.0, value)
        };
        FuncRegistration::new_setter(prop.name()).with_purity(true).register_into_engine(engine, setter);
    }
    // Rhai tries the indexer for a name without a getter, which serves synonyms and finds misspellings.
    let s = session.clone();
    engine.register_indexer_get(move |handle: &mut ScriptHandle<KIND>, name: ImmutableString| {
        read_binding(&s, handle.0, &name)
            .unwrap_or_else(|| read_one(&s, property(&s, handle.0, &name)?, handle.0.into()))
    });
    let s = session.clone();
    let setter =
        move |context: NativeCallContext, handle: &mut ScriptHandle<KIND>, name: ImmutableString, value: Dynamic| {
            write_binding(&s, handle.0, &name, &value)
                .unwrap_or_else(|| set(&s, &context, property(&s, handle.0, &name)?, handle.0, value))
        };
    FuncRegistration::new_index_setter().with_purity(true).register_into_engine(engine, setter);
}
