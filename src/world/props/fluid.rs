//! The properties of fluids, and of the volumes in them.

use super::builder::Declarations;
use super::types::*;
use super::volume::ANYTHING;
use super::{Holds, Prop, Value};
use crate::geometry::Waterline;
use crate::math::Vec3;
use crate::world::{Bound, Buoyancy, Fluid, Kind, Lift, Volume, World};

const BOUND: Plain<Bound> = Plain::new(
    "four finite numbers [nx, ny, nz, d] whose normal is not zero, or a closure |part, matrix, context|",
    |value, world| {
        if let Value::Script(closure) = value {
            Some(Bound::Callback(closure.clone()))
        } else {
            WATERLINE.parse(value, world).map(Bound::Plane)
        }
    },
    |bound| match bound {
        Bound::Plane(line) => WATERLINE.show(line),
        Bound::Callback(closure) => Value::Script(closure),
    },
);

fn pair(value: &Value) -> Option<[f64; 2]> {
    match finite_numbers(value)?[..] {
        [both] => Some([both; 2]),
        [first, second] => Some([first, second]),
        _ => None,
    }
}

const DRAG: Plain<[f64; 2]> = Plain::new(
    "two finite numbers, 0 or more",
    |value, _| pair(value).filter(|pair| pair.iter().all(|&x| x >= 0.0)),
    Value::list,
);
const SIZE: Plain<[f64; 2]> = Plain::new(
    "two lengths from 1e-9 to 1e15",
    |value, _| pair(value).filter(|pair| pair.iter().all(|x| (1e-9..=1e15).contains(x))),
    Value::list,
);

const BUOYANCY: Plain<Buoyancy> = Plain::new(
    "a fluid, and perhaps a context",
    |value, world| {
        let (fluid, context) = match value.items() {
            [fluid] => (fluid, None),
            [fluid, Value::Script(context)] => (fluid, Some(context.clone())),
            _ => return None,
        };
        Some(Buoyancy { fluid: object(Kind::Fluid, fluid, world)?, context, lines: Vec::new(), imprints: Vec::new() })
    },
    |Buoyancy { fluid, context, .. }| {
        context.map_or(Value::Handle(fluid), |context| Value::List(vec![Value::Handle(fluid), Value::Script(context)]))
    },
);

fn lift(volume: &Volume, world: &World) -> Lift {
    world.afloat(volume).map(|afloat| afloat.lift()).unwrap_or_default()
}

pub(super) fn declare(props: &mut Vec<Prop>) {
    declare_floats(&mut Declarations::new(props));
    declare_fluids(&mut Declarations::new(props));
}

fn declare_floats(table: &mut Declarations<Volume>) {
    table
        .add_in_world("buoyancy", Optional(BUOYANCY), |v, world| {
            Some(v.buoyancy.as_deref().filter(|it| world.exists(it.fluid)).cloned())
        })
        .set(|v, buoyancy| v.buoyancy = buoyancy.map(Box::new))
        .holds(Holds::WithContext)
        .doc(
            "",
            "none",
            "The fluid that lifts it. A second value is the context for that fluid's plane callback.",
            "buoyancy vol(b) = fluid(#{ level: 1 });",
        );
    table.add_in_world("submerged", NUMBER, |v, world| Some(lift(v, world).immersion.volume.max(0.0))).doc(
        "m³",
        "",
        "The volume of the fluid that it displaces.",
        "print(submerged vol(b));",
    );
    table.add_in_world("lift", VECTOR, |v, world| Some(lift(v, world).force)).doc(
        "N",
        "",
        "The force of its buoyancy, without the drag.",
        "print(lift vol(b));",
    );
    table
        .add_in_world("lift center", VECTOR, |v, world| Some(lift(v, world).immersion.centroid().unwrap_or(v.position)))
        .doc(
            "m",
            "",
            "Where the lift acts: the centroid of what it displaces, or its own centre while it is dry.",
            "print(lift center vol(b));",
        );
}

fn declare_fluids(table: &mut Declarations<Fluid>) {
    table.add("plane", BOUND, |f| f.bound.clone()).set(|f, bound| f.bound = bound).holds(Holds::Closure).doc(
        "",
        "0, 1, 0, 0",
        "The fluid lies where N·x + d < 0. A closure is asked once a frame for each primitive of each volume, and returns a plane, or (), false or 0 for no lift.",
        "plane fluid(sea) = 0, 1, 0, -3;",
    );
    table
        .add("level", NUMBER, Fluid::level)
        .set(|f, level| f.bound = Bound::Plane(Waterline { normal: Vec3::y(), offset: -level }))
        .doc("m", "0", "The height of its surface at rest. Writing it makes the plane level.", "sea.level = 3;");
    table.add("density", POSITIVE, |f| f.density).set(|f, density| f.density = density).doc(
        "kg/m³",
        "1000",
        "The mass of a cubic metre of it.",
        "density fluid(sea) = 1025;",
    );
    table.add("drag", DRAG, |f| f.drag).set(|f, drag| f.drag = drag).doc(
        "1/s",
        "1, 1",
        "How fast the speed and the spin of a volume decay that displaces its own mass; for others, in proportion.",
        "drag fluid(sea) = 2, 0.5;",
    );
    table.add("flow", VECTOR, |f| f.flow).set(|f, flow| f.flow = flow).doc(
        "m/s",
        "0",
        "The speed that drag brings volumes to.",
        "flow fluid(sea) = 1, 0, 0;",
    );
    table
        .add("context", ANYTHING, |f| f.context.clone())
        .set(|f, context| f.context = context)
        .holds(Holds::Script)
        .doc(
            "",
            "()",
            "What its plane callback is given, for volumes that have no context of their own.",
            "sea.context = \"harbour\";",
        );
    table.add("surface", Optional(IMAGE), |f| f.surface).set(|f, surface| f.surface = surface).doc(
        "",
        "none",
        "A dynamic image whose displacement makes its waves, and which floating things ripple. It is centred on the y axis.",
        "sea.surface = image(64, 64, \"teal\", #{ dynamic: 1 });",
    );
    table.add("size", SIZE, |f| f.size).set(|f, size| f.size = size).doc(
        "m",
        "10, 10",
        "How far its `surface` reaches along x and z. Beyond, it is level.",
        "size fluid(sea) = 8, 6;",
    );
    table.add("height", POSITIVE, |f| f.height).set(|f, height| f.height = height).doc(
        "m",
        "1",
        "How high a displacement of 1 in its `surface` lifts it.",
        "sea.height = 0.3;",
    );
    table.add("color", COLOR, Fluid::color).set(|f, color| f.color = Some(color)).doc(
        "",
        "a clear blue, or that of its `surface`",
        "What it is drawn in.",
        "sea.color = rgba(0, 0.5, 0.4, 0.7);",
    );
    table.add("visible", FLAG, |f| f.is_visible).set(|f, on| f.is_visible = on).doc(
        "",
        "1",
        "Whether it is drawn. One with a plane callback never is.",
        "visible fluid(sea) = 0;",
    );
}
