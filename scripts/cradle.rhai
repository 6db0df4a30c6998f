// Newton's cradle: as many balls swing out as swung in, and they rise to the same height.
//
//     simrun scripts/cradle.rhai
//     simrun scripts/cradle.rhai --set lifted=2 --set bounce=0.95

import "rigs" as rigs;

let count = param("count", 5, #{ min: 2, max: 20 });
let lifted = param("lifted", 1, #{ min: 1, max: count - 1 });
let angle = param("angle", 0.5, #{ min: 0.05, max: 1.5 });
let bounce = param("bounce", 1.0, #{ min: 0, max: 1 });

gravity(9.81);
let balls = rigs::cradle(#{ count: count, lifted: lifted, angle: angle, bounce: bounce }).volumes;
let start = energy();

// The frame, which only holds the strings and so takes no part in the collisions.
let length = 0.1 * count + 0.25;
ground(#{ position: [0, -0.12, 0] });
box(length + 0.1, 0.03, 0.42, #{ position: [0, -0.105, 0], color: "#b98a5a" });
for z in [-0.15, 0.15] {
    let steel = #{ color: "#c9d0da", collision: 0 };
    capsule(0.012, length, steel + #{ position: [0, 0.5, z], angle: PI / 2 });
    for x in [-0.5, 0.5] { capsule(0.012, 0.6, steel + #{ position: [x * length, 0.2, z] }); }
}
view(#{ eye: vec(0.55, 0.6, 1.6) * max(1, length), aim: [0, 0.19, 0] });

fn listed(heights) { heights.reduce(|text, y| `${text} ${fixed(1000 * y, 1)}`, "") }
print(`heights at release, mm:${listed(balls.map(|b| b.position.y))}`);

// How high each ball gets in the first swing to the right.
let heights = balls.map(|b| 0.0);
fn F3() {
    if time < 0.5 || time > 1 { return; }
    for (b, i) in balls { heights[i] = max(heights[i], b.position.y); }
}

yes dynamic;
interaction(600);
print(`heights swung out, mm: ${listed(heights)}`);
print(`energy after ${fixed(time, 0)} s: ${fixed(100 * energy() / start, 2)}%`);
