// Fifty figures of eleven capsules tumble to the ground, each in a place of its own, for three seconds.

import "generator" as generator;
import "stopwatch" as stopwatch;

let parts = [];
let joints = [];

/// `place` is relative to the pelvis, about which the figure tumbles.
fn part(figure, place, size) {
    let motion = #{ speed: cross(figure.tumbling, place), speed_rota: figure.tumbling };
    parts.push(capsule(size[0], size[1], motion + #{ density: 1, position: figure.pelvis + place }));
    parts[-1]
}

/// Adds a part that is joined to `parent` at the height `joint_y`.
fn limb(figure, parent, place, size, joint_y, joint) {
    let own = part(figure, place, size);
    let at = figure.pelvis + [place[0], joint_y];
    anc(own, parent, joint + #{ at: at });
    joints.push([point(own, at - own.position), point(parent, at - parent.position)]);
    own
}

fn socket(cone) { #{ kind: "ball", axis: [0, 1, 0], limit: [0, cone] } }
fn hinge(limits) { #{ kind: "hinge", axis: [1, 0, 0], limit: limits } }

gravity(9.81);
box(60, 2, 60, #{ position: [0, -1, 0] });
let numbers = generator::centred(100);
for index in 0..50 {
    let figure = #{
        pelvis: vec(5 * (index % 10) - 22.5, 2, 5 * div(index, 10) - 10),
        tumbling: 4 * vec(numbers[2 * index], 0, numbers[2 * index + 1]),
    };
    let hips = part(figure, [0, 0], [0.12, 0.06]);
    let chest = limb(figure, hips, [0, 0.33], [0.14, 0.14], 0.14, socket(0.5));
    limb(figure, chest, [0, 0.68], [0.1, 0.04], 0.55, socket(0.7));
    for side in [-1, 1] {
        let arm = limb(figure, chest, [0.22 * side, 0.34], [0.05, 0.22], 0.48, socket(1.5));
        limb(figure, arm, [0.22 * side, 0.02], [0.05, 0.22], 0.18, hinge([-2.4, 0.1]));
        let thigh = limb(figure, hips, [0.1 * side, -0.32], [0.07, 0.3], -0.1, socket(1.2));
        limb(figure, thigh, [0.1 * side, -0.77], [0.06, 0.34], -0.54, hinge([-0.1, 2.4]));
    }
}

no sleep;
yes dynamic;
print(stopwatch::follow(180, parts, joints).to_json());
