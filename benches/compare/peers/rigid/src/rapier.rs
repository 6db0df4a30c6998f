//! A scene on Rapier.

use rapier3d::prelude::{ColliderBuilder, PhysicsWorld, RigidBodyBuilder, RigidBodyHandle};

use crate::scene::{Body, DENSITY, FRICTION, GRAVITY, Scene, Shape, State};
use crate::{Engine, FRAME_SECONDS, SUBSTEPS};

pub struct Rapier {
    world: PhysicsWorld,
    moving: Vec<RigidBodyHandle>,
}

impl Rapier {
    fn add(&mut self, body: &Body) {
        let builder = if body.moves { RigidBodyBuilder::dynamic().can_sleep(false) } else { RigidBodyBuilder::fixed() };
        let collider = match body.shape {
            Shape::Ball { radius } => ColliderBuilder::ball(radius),
            Shape::Box { half: [x, y, z] } => ColliderBuilder::cuboid(x, y, z),
        };
        let (handle, _) =
            self.world.insert(builder.translation(body.centre.into()), collider.density(DENSITY).friction(FRICTION));
        if body.moves {
            self.moving.push(handle);
        }
    }
}

impl Engine for Rapier {
    fn load(scene: &Scene, threads: u8) -> Self {
        let mut world = PhysicsWorld::new();
        world.gravity = GRAVITY.into();
        world.configure_thread_pool(threads.into()).expect("the threads start");
        // Rapier should not pay for timing its own stages.
        world.physics_pipeline.counters.disable();
        let settings = &mut world.integration_parameters;
        settings.dt = FRAME_SECONDS;
        settings.num_solver_iterations = SUBSTEPS.into();
        // Spares the narrow phase for pairs that have hardly moved.
        settings.contact_recycling = true;

        let mut engine = Self { world, moving: Vec::new() };
        scene.bodies.iter().for_each(|body| engine.add(body));
        engine
    }

    fn step(&mut self) {
        self.world.step();
    }

    fn states(&self) -> Vec<State> {
        let bodies = self.moving.iter().map(|&handle| &self.world.bodies[handle]);
        bodies.map(|body| State { centre: body.translation().into(), speed: body.linvel().length() }).collect()
    }
}
