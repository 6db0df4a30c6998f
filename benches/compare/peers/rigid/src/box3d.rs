//! A scene on Box3D, through its C interface so that no wrapper's cost is counted.

use boxddd_sys::ffi;

use crate::scene::{Body, DENSITY, Point, Scene, Shape, State, on_sphere};
use crate::{Engine, FRAME_SECONDS};

/// Box3D takes a cylinder as a prism.
const CYLINDER_SIDES: i32 = 16;

/// Its ids stay valid until it is dropped, which is what the calls below rely on.
pub struct Box3d {
    world: ffi::b3WorldId,
    moving: Vec<ffi::b3BodyId>,
}

fn vector([x, y, z]: Point) -> ffi::b3Vec3 {
    ffi::b3Vec3 { x, y, z }
}

impl Box3d {
    fn add(&mut self, body: &Body, friction: f32) {
        // SAFETY: the world is alive, and Box3D copies definitions and geometry before each call returns.
        unsafe {
            let mut definition = ffi::b3DefaultBodyDef();
            definition.position = vector(body.centre);
            definition.angularVelocity = vector(body.angular_velocity);
            if body.moves {
                definition.type_ = ffi::b3BodyType_b3_dynamicBody;
            }
            let id = ffi::b3CreateBody(self.world, &definition);

            let mut material = ffi::b3DefaultShapeDef();
            material.density = DENSITY;
            material.baseMaterial.friction = friction;
            let add_hull = |hull: *mut ffi::b3HullData| {
                let shape = ffi::b3CreateHullShape(id, &material, hull);
                ffi::b3DestroyHull(hull);
                shape
            };
            match body.shape {
                Shape::Ball { radius } => {
                    ffi::b3CreateSphereShape(id, &material, &ffi::b3Sphere { center: vector([0.0; 3]), radius })
                }
                Shape::Box { half: [x, y, z] } => {
                    // The hull's arrays follow its header, so the pointer must cover the whole box.
                    let hull = ffi::b3MakeBoxHull(x, y, z);
                    ffi::b3CreateHullShape(id, &material, std::ptr::from_ref(&hull).cast())
                }
                Shape::Capsule { radius, length } => {
                    let [center1, center2] = [-0.5, 0.5].map(|end| vector([0.0, end * length, 0.0]));
                    ffi::b3CreateCapsuleShape(id, &material, &ffi::b3Capsule { center1, center2, radius })
                }
                Shape::Cylinder { radius, height } => {
                    add_hull(ffi::b3CreateCylinder(height, radius, -0.5 * height, CYLINDER_SIDES))
                }
                Shape::Hull { radius, corners } => {
                    let points: Vec<_> = on_sphere(radius, corners).map(vector).collect();
                    add_hull(ffi::b3CreateHull(points.as_ptr(), corners.into(), corners.into()))
                }
            };
            if body.moves {
                self.moving.push(id);
            }
        }
    }
}

impl Engine for Box3d {
    fn load(scene: &Scene, threads: u8) -> Self {
        // SAFETY: the definition starts from Box3D's defaults, as it requires.
        let world = unsafe {
            let mut definition = ffi::b3DefaultWorldDef();
            definition.gravity = vector([0.0, -scene.gravity, 0.0]);
            definition.enableSleep = false;
            definition.workerCount = threads.into();
            ffi::b3CreateWorld(&definition)
        };
        let mut engine = Self { world, moving: Vec::new() };
        scene.bodies.iter().for_each(|body| engine.add(body, scene.friction));
        engine
    }

    fn step(&mut self, scene: &Scene) {
        // SAFETY: the world is alive.
        unsafe { ffi::b3World_Step(self.world, FRAME_SECONDS, scene.substeps.into()) }
    }

    fn states(&self) -> Vec<State> {
        let state = |&id| {
            // SAFETY: no body is ever removed.
            let (at, velocity) = unsafe { (ffi::b3Body_GetPosition(id), ffi::b3Body_GetLinearVelocity(id)) };
            let squared = velocity.x.powi(2) + velocity.y.powi(2) + velocity.z.powi(2);
            State { centre: [at.x, at.y, at.z], speed: squared.sqrt() }
        };
        self.moving.iter().map(state).collect()
    }
}

impl Drop for Box3d {
    fn drop(&mut self) {
        // SAFETY: nothing uses the ids after this.
        unsafe { ffi::b3DestroyWorld(self.world) }
    }
}
