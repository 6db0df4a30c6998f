//! The scenes of `chains.rhai` and `ragdolls.rhai`.

use crate::scene::{Body, FLOOR, Joint, JointKind, Scene, Shape, centred, height_and_speed};

pub fn chains() -> Scene {
    let (mut bodies, mut joints) = (vec![FLOOR], Vec::new());
    for (chain, link) in (0..100u8).flat_map(|chain| (0..10u8).map(move |link| (chain, link))) {
        let (at, own) = ([0.5 * f32::from(link), 0.0, f32::from(chain) - 49.5], bodies.len());
        bodies.push(Body::moving(Shape::Box { half: [0.25, 0.05, 0.05] }, [at[0] + 0.25, at[1], at[2]]));
        let parent = if link == 0 { 0 } else { own - 1 };
        joints.push(Joint {
            kind: JointKind::Hinge { limits: None },
            bodies: [parent, own],
            at,
            axis: [0.0, 0.0, 1.0],
        });
    }
    // With fewer substeps, Rapier's joints open by more than a millimetre.
    Scene { joints, collides: false, substeps: 22, takes_mean: true, ..Scene::new(bodies, 300, height_and_speed) }
}

/// Adds the parts of one figure.
struct Figure<'a> {
    scene: &'a mut Scene,
    /// The centre of its pelvis, about which it tumbles.
    pelvis: [f32; 3],
    tumbling: [f32; 3],
}

impl Figure<'_> {
    /// `x` and `y` are relative to the pelvis. Returns the part's index.
    fn part(&mut self, [x, y]: [f32; 2], radius: f32, length: f32) -> usize {
        let ([across, _, ahead], [left, up, front]) = (self.tumbling, self.pelvis);
        let body = Body::moving(Shape::Capsule { radius, length }, [left + x, up + y, front]);
        self.scene.bodies.push(Body {
            velocity: [-ahead * y, ahead * x, across * y],
            angular_velocity: self.tumbling,
            ..body
        });
        self.scene.bodies.len() - 1
    }

    /// Adds a part that is joined to `parent` at the height `joint_y`.
    fn limb(
        &mut self,
        parent: usize,
        place: [f32; 2],
        [radius, length]: [f32; 2],
        joint_y: f32,
        kind: JointKind,
    ) -> usize {
        let (own, at) =
            (self.part(place, radius, length), [self.pelvis[0] + place[0], self.pelvis[1] + joint_y, self.pelvis[2]]);
        let axis = if matches!(kind, JointKind::Ball { .. }) { [0.0, 1.0, 0.0] } else { [1.0, 0.0, 0.0] };
        self.scene.joints.push(Joint { kind, bodies: [parent, own], at, axis });
        own
    }
}

pub fn ragdolls() -> Scene {
    // With one step a frame, Rapier's joints open by centimetres.
    let (mut scene, mut random) =
        (Scene { steps: 8, takes_mean: true, ..Scene::new(vec![FLOOR], 180, height_and_speed) }, 1);
    let (ball, hinge) = (|cone| JointKind::Ball { cone }, |limits| JointKind::Hinge { limits: Some(limits) });
    for index in 0..50u8 {
        let pelvis = [5.0 * f32::from(index % 10) - 22.5, 2.0, 5.0 * f32::from(index / 10) - 10.0];
        let tumbling = [4.0 * centred(&mut random), 0.0, 4.0 * centred(&mut random)];
        let mut figure = Figure { scene: &mut scene, pelvis, tumbling };
        let hips = figure.part([0.0, 0.0], 0.12, 0.06);
        let chest = figure.limb(hips, [0.0, 0.33], [0.14, 0.14], 0.14, ball(0.5));
        figure.limb(chest, [0.0, 0.68], [0.1, 0.04], 0.55, ball(0.7));
        for side in [-1.0, 1.0] {
            let arm = figure.limb(chest, [0.22 * side, 0.34], [0.05, 0.22], 0.48, ball(1.5));
            figure.limb(arm, [0.22 * side, 0.02], [0.05, 0.22], 0.18, hinge([-2.4, 0.1]));
            let thigh = figure.limb(hips, [0.1 * side, -0.32], [0.07, 0.3], -0.1, ball(1.2));
            figure.limb(thigh, [0.1 * side, -0.77], [0.06, 0.34], -0.54, hinge([-0.1, 2.4]));
        }
    }
    scene
}
