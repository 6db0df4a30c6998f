//! The properties of volumes that concern how they meet others.

use super::builder::Declarations;
use super::types::*;
use super::{Prop, Value};
use crate::world::Volume;

pub const FRICTION: Plain<f64> =
    Plain::new("a number from 0 to 1e6", |value, _| finite(value).filter(|x| (0.0..=1e6).contains(x)), Value::Number);

pub(super) fn declare(props: &mut Vec<Prop>) {
    let table = &mut Declarations::<Volume>::new(props);
    table.add("collision", FLAG, |v| v.surface.collides).set(|v, on| v.surface.collides = on).doc(
        "",
        "1",
        "0 lets it pass through everything, unnoticed.",
        "collision vol(b) = 0;",
    );
    table.add("bounce", FRACTION, |v| v.surface.bounce).set(|v, bounce| v.surface.bounce = bounce).doc(
        "",
        "0",
        "Restitution: the part of its speed of approach that it leaves with, at any speed. A pair takes the larger.",
        "bounce vol(b) = 0.8;",
    );
    table.add("friction", FRICTION, |v| v.surface.friction).set(|v, friction| v.surface.friction = friction).doc(
        "",
        "0.5",
        "The coefficient of friction, at rest and sliding alike. A pair takes the geometric mean.",
        "friction vol(b) = 0.1;",
    );
    table.add("rolling", FRICTION, |v| v.surface.rolling).set(|v, rolling| v.surface.rolling = rolling).doc(
        "",
        "0",
        "A round volume that rolls slows by rolling × g; one that slides feels friction alone. A pair takes the larger.",
        "rolling vol(b) = 0.01;",
    );
    table.add("material", Optional(TEXT), |v| v.surface.material.clone()).set(|v, name| v.surface.material = name).doc(
        "",
        "none",
        "A name, for which the function `material` can set the coefficients of each pair.",
        "material vol(b) = \"ivory\";",
    );
    table.add("sensor", FLAG, |v| v.surface.is_sensor).set(|v, on| v.surface.is_sensor = on).doc(
        "",
        "0",
        "1 notices overlaps, and pushes nothing. One of the two volumes must be dynamic.",
        "sensor vol(b) = 1;",
    );
    table.add("group", WHOLE, |v| v.surface.group).set(|v, group| v.surface.group = group).doc(
        "",
        "0",
        "Volumes with the same group, other than 0, pass through each other.",
        "group vol(b) = 1;",
    );
    table.add("collision force", Optional(NOT_NEGATIVE), |v| v.surface.penalty).set(|v, stiffness| v.surface.penalty = stiffness).doc(
        "N/m",
        "none",
        "Makes it not solid, but pushing back by so much for each metre of overlap. After each step that push is added to \
         `force add` and `force rota add`, where F3 to F5 can read and change it. A pair takes the larger.",
        "collision force vol(b) = 100;",
    );
}
