//! Makes handles and anchors (the script's "ends") into Rhai types, with properties, equality and text. The entry point
//! is `register`.

use super::super::convert::{ScriptHandle, for_each_kind, to_value};
use super::super::session::Session;
use super::super::{Outcome, fail};
use super::access::{find_property, read_one, write};
use super::constraints::{declared_names, describe, read_binding, write_binding};
use super::property_methods::{check_in, check_out, level_of_caller, returned_copy};
use crate::base::suggest::did_you_mean;
use crate::world::props::{ObjectPart, PROP_TABLE, Prop, PropTarget, Value};
use crate::world::{Anchor, Handle, ObjectKind};
use rhai::{Dynamic, Engine, FuncRegistration, ImmutableString, NativeCallContext};
use std::rc::Rc;

pub fn register(engine: &mut Engine, session: &Rc<Session>) {
    for_each_kind!(KIND => { register_kind::<KIND>(engine, session) });

    engine.register_type_with_name::<Anchor>("end");
    let s = session.clone();
    engine.register_indexer_get(move |end: &mut Anchor, name: ImmutableString| -> Outcome {
        if let Some(target) = vertex_target(end) {
            return read_one(&s, find_property(target.object, &name)?, target);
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
        move |context: NativeCallContext, end: &mut Anchor, name: ImmutableString, value: Dynamic| -> Outcome<()> {
            let target = vertex_target(end)
                .ok_or_else(|| fail(format!("the `{name}` of an end that is no vertex can only be read")))?;
            write(&s, &context, find_property(target.object, &name)?, &[target], value)
        };
    FuncRegistration::new_index_setter().with_purity(true).register_into_engine(engine, setter);
    engine.register_fn("==", |a: Anchor, b: Anchor| a == b).register_fn("!=", |a: Anchor, b: Anchor| a != b);
    for name in ["to_string", "to_debug"] {
        engine.register_fn(name, |end: Anchor| Value::Anchor(end).to_string());
    }
}

/// Finds the property for a name that is not a binding. For a constraint, the error suggests its bindings too.
fn property(session: &Session, handle: Handle, name: &str) -> Outcome<&'static Prop> {
    find_property(handle, name).map_err(|error| match session.world().constraint(handle) {
        Some(constraint) => {
            let names = declared_names(&constraint.program).chain(PROP_TABLE.of_kind(ObjectKind::Link).map(Prop::name));
            fail(format!("{handle} has no binding or property `{name}`{}", did_you_mean(name, names)))
        }
        None => error,
    })
}

fn vertex_target(end: &Anchor) -> Option<PropTarget> {
    end.volume.zip(end.vertex).map(|(object, index)| PropTarget { object, part: ObjectPart::Vertex(index.into()) })
}

/// `level` is the depth of calls of the code that writes.
fn set(
    session: &Session,
    context: &NativeCallContext,
    level: usize,
    prop: &Prop,
    handle: Handle,
    value: Dynamic,
) -> Outcome<()> {
    if let Some(copy) = returned_copy(session, level, prop, handle.into(), &value) {
        return check_in(session, context, &copy, value.flatten());
    }
    // After a method call such as `im.dim.len()`, Rhai writes the property back in case the method changed it. That
    // must not be an error for a read-only property.
    let is_unchanged = || {
        prop.read(&session.world(), handle.into())
            .is_ok_and(|old| matches!(old, Value::List(_)) && old.to_string() == to_value(&value).to_string())
    };
    if !prop.is_writable() && is_unchanged() { Ok(()) } else { write(session, context, prop, &[handle.into()], value) }
}

fn register_kind<const KIND: usize>(engine: &mut Engine, session: &Rc<Session>) {
    engine.register_type_with_name::<ScriptHandle<KIND>>(ObjectKind::ALL[KIND].word());
    engine.register_get("id", |handle: &mut ScriptHandle<KIND>| handle.0.id);
    engine.register_fn("==", |a: ScriptHandle<KIND>, b: ScriptHandle<KIND>| a.0 == b.0);
    engine.register_fn("!=", |a: ScriptHandle<KIND>, b: ScriptHandle<KIND>| a.0 != b.0);
    for name in ["to_string", "to_debug"] {
        engine.register_fn(name, |handle: ScriptHandle<KIND>| handle.0.to_string());
    }
    if ObjectKind::ALL[KIND] == ObjectKind::Link {
        let s = session.clone();
        engine.register_fn("debug", move |handle: ScriptHandle<KIND>| describe(&s.world(), handle.0));
    }
    // The setters are registered as pure because they change the world and not the handle, which may be a constant.
    for prop in PROP_TABLE.of_kind(ObjectKind::ALL[KIND]) {
        let s = session.clone();
        engine.register_get(prop.name(), move |context: NativeCallContext, handle: &mut ScriptHandle<KIND>| {
            check_out(&s, context.call_level(), prop, handle.0.into())
        });
        let s = session.clone();
        let setter = move |context: NativeCallContext, handle: &mut ScriptHandle<KIND>, value: Dynamic| {
            set(&s, &context, context.call_level(), prop, handle.0, value)
        };
        FuncRegistration::new_setter(prop.name()).with_purity(true).register_into_engine(engine, setter);
    }
    // Rhai falls back on the indexer for a name that has no getter. That handles synonyms and a constraint's bindings,
    // and reports misspellings.
    let s = session.clone();
    engine.register_indexer_get(
        move |context: NativeCallContext, handle: &mut ScriptHandle<KIND>, name: ImmutableString| {
            read_binding(&s, handle.0, &name).unwrap_or_else(|| {
                check_out(&s, level_of_caller(&context), property(&s, handle.0, &name)?, handle.0.into())
            })
        },
    );
    let s = session.clone();
    let setter =
        move |context: NativeCallContext, handle: &mut ScriptHandle<KIND>, name: ImmutableString, value: Dynamic| {
            write_binding(&s, handle.0, &name, &value).unwrap_or_else(|| {
                set(&s, &context, level_of_caller(&context), property(&s, handle.0, &name)?, handle.0, value)
            })
        };
    FuncRegistration::new_index_setter().with_purity(true).register_into_engine(engine, setter);
}
