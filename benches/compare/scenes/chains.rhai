// A hundred chains of ten hinged bars are let go from level, and swing for five seconds without touching.

import "stopwatch" as stopwatch;

gravity(9.81);
let bars = [];
let joints = [];
for chain in 0..100 {
    let parent = WORLD;
    let end = #{ position: vec(0, 0, chain - 49.5) };
    for link in 0..10 {
        let bar = box(0.5, 0.1, 0.1, #{ density: 1, collision: 0, position: end.position + [0.25, 0, 0] });
        anc(bar, parent, #{ kind: "hinge", at: end.position, axis: [0, 0, 1] });
        joints.push([end, point(bar, [-0.25, 0, 0])]);
        bars.push(bar);
        parent = bar;
        end = point(bar, [0.25, 0, 0]);
    }
}

no sleep;
yes dynamic;
// The energy is counted from that of chains which hang still, with their centres 2.5 m below the pivots.
let available = 2.5 * 9.81 * bars.len() * bars[0].mass;
let before = energy();
let figures = stopwatch::follow(300, bars, joints);
print((figures + #{ energy_kept: 1 + (energy() - before) / available }).to_json());
