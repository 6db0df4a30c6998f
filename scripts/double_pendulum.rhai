// Two double pendulums that start a millionth of a radian apart. Both conserve energy, yet their paths soon differ.
//
//     simrun scripts/double_pendulum.rhai
//     simrun scripts/double_pendulum.rhai --set angle=0.3      (small swings are not chaotic)

let angle = param("angle", 2.0, #{ min: 0.01, max: 3.1 });
let nudge = param("nudge", 1e-6);

// Two bobs of 1 kg on rods of 1 m, held out straight. The group lets them pass through each other.
fn pendulum(angle, color) {
    let arm = vec(sin(angle), -cos(angle), 0);
    let upper = ball(0.07, #{ mass: 1, position: arm, group: 1, color: color });
    let lower = ball(0.07, #{ mass: 1, position: 2 * arm, group: 1, color: color, trail: 240 });
    rod([0, 0, 0], upper);
    rod(upper, lower);
    lower
}

gravity(9.81);
dynamic(param("substeps", 16, #{ min: 1, max: 1000 }));
let tips = [pendulum(angle, "#e8604c"), pendulum(angle + nudge, "#2f8fd8")];
let start = energy();
let swing = 2 * 3 * 9.81 * (1 - cos(angle));    // how much more energy they have than when they hang at rest

fn F3() {
    let apart = dist(tips[0].position, tips[1].position);
    trace("distance between the tips (m)", apart, #{ log: true });
    if frame % 120 != 119 { return; }
    print(`${fixed(time, 0)} s: tips ${fixed(apart, 6)} m apart, energy off by ${fixed(100 * (energy() - start) / swing, 3)}%`);
}

view(#{ aim: [1.3, -0.1, 0], ortho: 4.6 });
yes dynamic; yes planar; yes plot;
interaction(1200);
