//! The word `fluid`, and `PartTransform`, the value that a fluid's `plane` closure receives.

use super::super::convert::{from_handle, handle_of, to_value};
use super::super::session::Session;
use super::super::{Outcome, fail};
use super::{Call, Word, word};
use crate::base::math::{Pose, Vec3, to_rotation_vector};
use crate::world::props::types::{VECTOR, ValueType};
use crate::world::{Fluid, Handle, ObjectKind};
use rhai::{Dynamic, Engine};
use std::rc::Rc;

pub const WORDS: &[Word] = &[word(
    &["fluid(#{ plane, density, drag, flow })", "fluid(#{ surface, size, level, height })", "fluid(id)"],
    0..=1,
    fluid,
    "Makes a fluid, such as the water of a sea. It lifts each volume whose `buoyancy` property is set to it. `plane` is its surface, and may be a \
     closure |part, matrix, context| that returns a plane for each part of each volume. There `matrix` has .position, \
     .rota and .vol, and `matrix * point` converts a point from the part's own coordinates to the world's. With an id, \
     returns the handle of that fluid.",
    "cube(1, #{ density: 500, buoyancy: fluid(#{ plane: [0, 1, 0, -3] }) });",
)];

fn fluid(call: &Call) -> Outcome {
    if call.positional_count() == 1 {
        return super::objects::by_id(call, ObjectKind::Fluid);
    }
    let options = call.options(0)?;
    let is_sized = options.has("size") || options.has("height");
    let fluid = options.create(Fluid::default())?;
    // The script may still give it a `surface`, so it is too early to warn that it has none.
    let sized = handle_of(&fluid).filter(|_| is_sized).map(|handle| (handle, Some(call.context.call_position())));
    call.session.sized_fluids.borrow_mut().extend(sized);
    Ok(fluid)
}

/// A volume, and the world pose of one of its parts. Scripts know this type as `matrix`.
#[derive(Clone, Copy)]
pub struct PartTransform(pub Handle, pub Pose);

pub fn register(engine: &mut Engine, session: &Rc<Session>) {
    engine.register_type_with_name::<PartTransform>("matrix");
    engine.register_get("position", |matrix: &mut PartTransform| matrix.1.position);
    engine.register_get("rota", |matrix: &mut PartTransform| to_rotation_vector(matrix.1.rotation));
    engine.register_get("vol", |matrix: &mut PartTransform| from_handle(matrix.0));
    engine.register_fn("*", |matrix: PartTransform, point: Vec3| matrix.1.apply(point));
    let session = session.clone();
    engine.register_fn("*", move |matrix: PartTransform, point: rhai::Array| -> Outcome<Vec3> {
        let point = VECTOR
            .accept(&to_value(&Dynamic::from_array(point)), &session.world(), || "the point after `matrix *`".into());
        point.map(|point| matrix.1.apply(point)).map_err(fail)
    });
    for name in ["to_string", "to_debug"] {
        engine.register_fn(name, |matrix: PartTransform| format!("matrix of {}", matrix.0));
    }
}
