//! The word that makes a fluid, and the transform that its plane callback is given.

use super::super::convert::{from_handle, to_value};
use super::super::{Outcome, fail};
use super::{Word, word};
use crate::math::{Pose, Vec3, turn_of};
use crate::world::props::types::{Type, VECTOR};
use crate::world::{Fluid, Handle, Kind};
use rhai::{Dynamic, Engine};
use std::rc::Rc;

pub const WORDS: &[Word] = &[word(
    &["fluid(#{ plane, density, drag, flow })", "fluid(#{ surface, size, level, height })", "fluid(id)"],
    0..=1,
    |call| {
        if call.count() == 1 {
            super::objects::by_id(call, Kind::Fluid)
        } else {
            call.options(0)?.create(Fluid::default())
        }
    },
    "A fluid, which lifts the volumes whose `buoyancy` it is. `plane` may be a closure |part, matrix, context|, where `matrix` has .position, .rota and .vol, and `matrix * point` takes a point of the part to the world.",
    "cube(1, #{ density: 500, buoyancy: fluid(#{ plane: [0, 1, 0, -3] }) });",
)];

#[derive(Clone, Copy)]
pub struct Matrix(pub Handle, pub Pose);

pub fn register(engine: &mut Engine, session: &Rc<super::Session>) {
    engine.register_type_with_name::<Matrix>("matrix");
    engine.register_get("position", |matrix: &mut Matrix| matrix.1.position);
    engine.register_get("rota", |matrix: &mut Matrix| turn_of(matrix.1.rotation));
    engine.register_get("vol", |matrix: &mut Matrix| from_handle(matrix.0));
    engine.register_fn("*", |matrix: Matrix, point: Vec3| matrix.1.apply(point));
    let session = session.clone();
    engine.register_fn("*", move |matrix: Matrix, point: rhai::Array| -> Outcome<Vec3> {
        let point = VECTOR
            .accept(&to_value(&Dynamic::from_array(point)), &session.world(), || "the point after `matrix *`".into());
        point.map(|point| matrix.1.apply(point)).map_err(fail)
    });
    for name in ["to_string", "to_debug"] {
        engine.register_fn(name, |matrix: Matrix| format!("matrix of {}", matrix.0));
    }
}
