//! The properties of fluids and the buoyancy properties of volumes, which `declare` adds to the table.

use super::builder::Declarations;
use super::types::*;
use super::volume::ANYTHING;
use super::{Conversion, Prop, Value};
use crate::base::math::Vec3;
use crate::geometry::Waterline;
use crate::world::{Buoyancy, Fluid, FluidBoundary, Handle, Lift, ObjectKind, Volume, World};

const BOUNDARY: BasicType<FluidBoundary> = BasicType::new(
    "four finite numbers [nx, ny, nz, d] whose normal is not zero, or a closure |part, matrix, context|",
    |value, world| {
        if let Value::Script(closure) = value {
            Some(FluidBoundary::Callback(closure.clone()))
        } else {
            WATERLINE.parse(value, world).map(FluidBoundary::Plane)
        }
    },
    |boundary| match boundary {
        FluidBoundary::Plane(waterline) => WATERLINE.to_value(waterline),
        FluidBoundary::Callback(closure) => Value::Script(closure),
    },
);

fn pair(value: &Value) -> Option<[f64; 2]> {
    match finite_numbers(value)?[..] {
        [both] => Some([both; 2]),
        [first, second] => Some([first, second]),
        _ => None,
    }
}

const DRAG: BasicType<[f64; 2]> = BasicType::new(
    "two finite numbers, 0 or more",
    |value, _| pair(value).filter(|pair| pair.iter().all(|&x| x >= 0.0)),
    Value::list,
);
const SIZE: BasicType<[f64; 2]> = BasicType::new(
    "two lengths from 1e-9 to 1e15",
    |value, _| pair(value).filter(|pair| pair.iter().all(|x| (1e-9..=1e15).contains(x))),
    Value::list,
);

const BUOYANCY: BasicType<Buoyancy> = BasicType::new(
    "a fluid, and perhaps a context",
    |value, world| {
        let (fluid, context) = match value.items() {
            [fluid] => (fluid, None),
            [fluid, Value::Script(context)] => (fluid, Some(context.clone())),
            _ => return None,
        };
        Some(Buoyancy {
            fluid: object(ObjectKind::Fluid, fluid, world)?,
            context,
            waterlines: Vec::new(),
            displaced_water: Vec::new(),
        })
    },
    |Buoyancy { fluid, context, .. }| {
        context.map_or(Value::Handle(fluid), |context| Value::List(vec![Value::Handle(fluid), Value::Script(context)]))
    },
);

fn lift(world: &World, volume: Handle) -> Lift {
    world.floating(volume).map(|floating| floating.lift()).unwrap_or_default()
}

pub(super) fn declare(props: &mut Vec<Prop>) {
    declare_volumes(&mut Declarations::new(props));
    declare_fluids(&mut Declarations::new(props));
}

fn declare_volumes(table: &mut Declarations<Volume>) {
    table
        .add_by_handle("buoyancy", Optional(BUOYANCY), |world, handle| {
            world.components.buoyancy.get(handle).filter(|it| world.exists(it.fluid)).cloned()
        })
        .set_in_world(World::set_buoyancy)
        .conversion(Conversion::WithContext)
        .doc(
            "",
            "none",
            "The fluid that the volume floats in. A second value, if there is one, is passed as the context to that \
             fluid's `plane` closure.",
            "buoyancy vol(b) = fluid(#{ level: 1 });",
        );
    table.add_by_handle("submerged", NUMBER, |world, handle| lift(world, handle).immersion.volume.max(0.0)).doc(
        "m³",
        "",
        "How much of the fluid the volume displaces.",
        "print(submerged vol(b));",
    );
    table.add_by_handle("lift", VECTOR, |world, handle| lift(world, handle).force).doc(
        "N",
        "",
        "The force with which the fluid lifts the volume. It does not include the drag.",
        "print(lift vol(b));",
    );
    table
        .add_by_handle("lift center", VECTOR, |world, handle| {
            lift(world, handle).immersion.centroid().unwrap_or(world.volumes[handle].position)
        })
        .doc(
            "m",
            "",
            "The point at which the lift acts, which is the centre of the displaced fluid. While the volume is dry, it \
             is the volume's own centre.",
            "print(lift center vol(b));",
        );
}

fn declare_fluids(table: &mut Declarations<Fluid>) {
    table
        .add("plane", BOUNDARY, |f| f.boundary.clone())
        .set(|f, boundary| f.boundary = boundary)
        .conversion(Conversion::Closure)
        .doc(
            "",
            "0, 1, 0, 0",
            "The surface of the fluid, as a normal N and a number d: the fluid fills the points x where N·x + d < 0. \
             It can also be a closure, which is called once a frame for each volume in the fluid, or for each part of \
             a compound. The closure returns a plane, or (), false or 0 for no lift.",
            "plane fluid(sea) = 0, 1, 0, -3;",
        );
    table
        .add("level", NUMBER, Fluid::level)
        .set(|f, level| f.boundary = FluidBoundary::Plane(Waterline { normal: Vec3::y(), offset: -level }))
        .doc(
            "m",
            "0",
            "The height of the fluid's surface at rest. Writing it makes the `plane` horizontal.",
            "sea.level = 3;",
        );
    table.add("density", POSITIVE, |f| f.density).set(|f, density| f.density = density).doc(
        "kg/m³",
        "1000",
        "The mass of one cubic metre of the fluid.",
        "density fluid(sea) = 1025;",
    );
    table.add("drag", DRAG, |f| f.drag).set(|f, drag| f.drag = drag).doc(
        "1/s",
        "1, 1",
        "How quickly the fluid slows a volume's speed, and how quickly its spin. These rates are for a volume that \
         displaces its own mass of fluid; one that displaces half as much is slowed half as quickly.",
        "drag fluid(sea) = 2, 0.5;",
    );
    table.add("flow", VECTOR, |f| f.flow).set(|f, flow| f.flow = flow).doc(
        "m/s",
        "0",
        "The speed of the fluid's current. Drag brings volumes toward this speed.",
        "flow fluid(sea) = 1, 0, 0;",
    );
    table
        .add("context", ANYTHING, |f| f.context.clone())
        .set(|f, context| f.context = context)
        .conversion(Conversion::Script)
        .editable_in_place()
        .doc(
            "",
            "()",
            "The value that is passed to the fluid's `plane` closure, for volumes that have no context of their own.",
            "sea.context = \"harbour\";",
        );
    table.add("surface", Optional(IMAGE), |f| f.surface).set(|f, surface| f.surface = surface).doc(
        "",
        "none",
        "A dynamic image whose displacement from its rest colours gives the height of the fluid's waves. Floating \
         volumes make ripples in it. It lies flat, centred on the y axis.",
        "sea.surface = image(64, 64, \"teal\", #{ dynamic: 1 });",
    );
    table.add("size", SIZE, |f| f.size).set(|f, size| f.size = size).doc(
        "m",
        "10, 10",
        "The length of the `surface` image along x and along z. Outside it, the fluid has no waves.",
        "size fluid(sea) = 8, 6;",
    );
    table.add("height", POSITIVE, |f| f.height).set(|f, height| f.height = height).doc(
        "m",
        "1",
        "How high the waves are where the `surface` image is displaced by 1.",
        "sea.height = 0.3;",
    );
    table.add("color", COLOR, Fluid::color).set(|f, color| f.color = Some(color)).doc(
        "",
        "a clear blue, or that of its `surface`",
        "The colour in which the fluid is drawn.",
        "sea.color = rgba(0, 0.5, 0.4, 0.7);",
    );
    table.add("visible", FLAG, |f| f.is_visible).set(|f, on| f.is_visible = on).doc(
        "",
        "1",
        "Whether the fluid is drawn. A fluid whose `plane` is a closure is never drawn.",
        "visible fluid(sea) = 0;",
    );
}
