// A falling weight drives a train of gears, with a rack and a cam. Friction at the fastest wheel sets the pace.
//
//     simrun scripts/clockwork.rhai

import "joints" as joints;

const PITCH = 0.03;     // a wheel's radius for each tooth

fn wheel(teeth, centre, angle, color) {
    let outline = [];
    for i in 0..4 * teeth {
        let turn = TAU * (div(i, 4) + [-0.32, -0.14, 0.14, 0.32][i % 4]) / teeth;
        outline.push(vec(cos(turn), sin(turn), 0) * PITCH * (teeth + [-1.8, 1.6, 1.6, -1.8][i % 4]));
    }
    let made = polygon(outline, #{ mass: teeth * teeth / 400.0, position: centre, angle: angle, color: color });
    anc(made, WORLD, #{ kind: "hinge" });
    made
}

// Each wheel starts turned so that a gap between its teeth faces a tooth of the previous wheel.
let counts = [32, 12, 24, 8];
let colors = ["#e9b44c", "#e8604c", "#4f9d9d", "#7d6bc4"];
let wheels = [wheel(counts[0], [0, 0], 0, colors[0])];
for i in 1..4 {
    let centre = wheels[-1].position + vec(PITCH * (counts[i - 1] + counts[i]), 0, 0);
    wheels.push(wheel(counts[i], centre, if i % 2 == 1 { PI / counts[i] } else { 0 }, colors[i]));
    joints::gear(wheels[i - 1], wheels[i], -1.0 * counts[i - 1] / counts[i]);
}
wheels[3].mass = 0.8;
wheels[3].damping = [0, 90];

// The weight is a rack: a toothed bar that meshes with the first wheel.
let outline = [[-0.3, 2.8], [-0.3, -0.35]];
for i in -4..64 { outline.push([[-0.05, 0.05, 0.05, -0.05][(i + 4) % 4], PITCH * TAU * (div(i + 4, 4) - 1.5 + [-0.32, -0.14, 0.14, 0.32][(i + 4) % 4])]); }
let rack = polygon(outline, #{ mass: 1, color: "#8a94a3" });
rack.position += vec(-PITCH * counts[0], 0, 0);
anc(rack, WORLD, #{ kind: "slider", axis: [0, 1, 0], limit: [-2.5, 0], visible: 0 });
joints::rack_and_pinion(rack, wheels[0], [0, -1], PITCH * counts[0]);

// A cam with three lobes turns with the second wheel, and pushes a follower back and forth against a spring.
let hub = vec(wheels[1].position.x + 0.2, 1.35, 0);
let rim = [];
for i in 0..90 { rim.push(vec(cos(TAU * i / 90), sin(TAU * i / 90), 0) * (0.36 + 0.08 * cos(3 * TAU * i / 90))); }
let cam = polygon(rim, #{ mass: 0.2, position: hub, color: "#2f8fd8" });
anc(cam, WORLD, #{ kind: "hinge" });
joints::gear(wheels[1], cam, 1);
let follower = disc(0.05, #{ mass: 0.05, position: hub + vec(0.49, 0, 0), color: "#222a35" });
joints::line(follower, WORLD, follower.position, [1, 0]);
joints::cam(cam, follower, 0.41, 0.08, #{ lobes: 3 });
spring(follower, hub + vec(1.6, 0, 0), #{ stiffness: 2 });

gravity(9.81);
view(#{ aim: [1.3, 0.4, 0], ortho: 4 });
yes planar; no collision; yes dynamic;
interaction(600);
