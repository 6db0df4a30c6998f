//! A scene on Rapier.

use rapier3d::prelude::*;

use crate::scene::{self, Body, DENSITY, Joint, JointKind, Scene, State};
use crate::{Engine, FRAME_SECONDS};

pub struct Rapier {
    world: PhysicsWorld,
    /// One for each of the scene's bodies.
    handles: Vec<RigidBodyHandle>,
    /// The two ends of each joint, each as a body and a point in its frame.
    anchors: Vec<[(RigidBodyHandle, Vector); 2]>,
}

impl Rapier {
    fn add_body(&mut self, body: &Body, scene: &Scene) {
        let builder = if body.moves { RigidBodyBuilder::dynamic().can_sleep(false) } else { RigidBodyBuilder::fixed() };
        let builder =
            builder.translation(body.centre.into()).linvel(body.velocity.into()).angvel(body.angular_velocity.into());
        let collider = match body.shape {
            scene::Shape::Ball { radius } => ColliderBuilder::ball(radius),
            scene::Shape::Box { half: [x, y, z] } => ColliderBuilder::cuboid(x, y, z),
            scene::Shape::Capsule { radius, length } => ColliderBuilder::capsule_y(0.5 * length, radius),
            scene::Shape::Cylinder { radius, height } => ColliderBuilder::cylinder(0.5 * height, radius),
            scene::Shape::Hull { radius, corners } => {
                let points: Vec<Vector> = scene::on_sphere(radius, corners).map(Vector::from).collect();
                ColliderBuilder::convex_hull(&points).expect("points on a sphere have a hull")
            }
        };
        let groups = if scene.collides { InteractionGroups::all() } else { InteractionGroups::none() };
        let collider = collider.density(DENSITY).friction(scene.friction).restitution(scene.restitution);
        self.handles.push(self.world.insert(builder, collider.collision_groups(groups)).0);
    }

    /// Rapier's joints turn about the x axis of their frames.
    fn add_joint(&mut self, joint: &Joint, scene: &Scene) {
        let mut data = match joint.kind {
            JointKind::Hinge { .. } => GenericJoint::new(JointAxesMask::LOCKED_REVOLUTE_AXES),
            JointKind::Ball { .. } => GenericJoint::new(JointAxesMask::LOCKED_SPHERICAL_AXES),
        };
        match joint.kind {
            JointKind::Hinge { limits } => {
                limits.into_iter().for_each(|limits| _ = data.set_limits(JointAxis::AngX, limits))
            }
            JointKind::Ball { cone } => {
                data.coupled_axes = JointAxesMask::ANG_Y | JointAxesMask::ANG_Z;
                data.set_limits(JointAxis::AngY, [0.0, cone]);
            }
        }
        let ends = joint
            .bodies
            .map(|body| (self.handles[body], Vector::from(joint.at) - Vector::from(scene.bodies[body].centre)));
        let rotation = Rotation::from_rotation_arc(Vector::X, joint.axis.into());
        [data.local_frame1, data.local_frame2] = ends.map(|(_, point)| Pose::from_parts(point, rotation));
        data.contacts_enabled = false;
        self.world.insert_impulse_joint(ends[0].0, ends[1].0, data);
        self.anchors.push(ends);
    }
}

impl Engine for Rapier {
    fn load(scene: &Scene, threads: u8) -> Self {
        let mut world = PhysicsWorld::new();
        world.gravity = Vector::NEG_Y * scene.gravity;
        world.configure_thread_pool(threads.into()).expect("the threads start");
        // Rapier should not pay for timing its own stages.
        world.physics_pipeline.counters.disable();
        let settings = &mut world.integration_parameters;
        settings.dt = FRAME_SECONDS / f32::from(scene.steps);
        settings.num_solver_iterations = scene.substeps.into();
        // Spares the narrow phase for pairs that have hardly moved.
        settings.contact_recycling = true;

        let mut engine = Self { world, handles: Vec::new(), anchors: Vec::new() };
        scene.bodies.iter().for_each(|body| engine.add_body(body, scene));
        scene.joints.iter().for_each(|joint| engine.add_joint(joint, scene));
        engine
    }

    fn step(&mut self, scene: &Scene) {
        (0..scene.steps).for_each(|_| _ = self.world.step());
    }

    fn widest_gap(&self) -> f32 {
        let place =
            |(handle, point): (RigidBodyHandle, Vector)| self.world.bodies[handle].position().transform_point(point);
        self.anchors.iter().map(|&[a, b]| place(a).distance(place(b))).fold(0.0, f32::max)
    }

    fn states(&self) -> Vec<State> {
        let bodies = self.handles.iter().map(|&handle| &self.world.bodies[handle]).filter(|body| body.is_dynamic());
        bodies.map(|body| State { centre: body.translation().into(), speed: body.linvel().length() }).collect()
    }
}
