// Balloons on strings bob in a breeze, while one of them is blown up until it bursts.
//
//     simrun scripts/balloon.rhai

import "soft" as soft;

gravity(9.81);
ground();
cube(0.16, #{ position: [0, 0.08, 0], color: "#b98a5a" });
let balloons = [];
for (color, i) in ["#e8604c", "#f2b134", "#2fb392", "#2f8fd8", "#e06c9f"] {
    let place = vec(0.45 * cos(1.26 * i), 1.1 + 0.13 * i, 0.45 * sin(1.26 * i));
    // The constant upward `acc` stands in for the buoyancy of the air.
    let it = soft::balloon(0.2, #{ mass: 0.02, pressure: 30, color: color, position: place, acc: [0, 20, 0], tear: 1.1, friction: 0.1 });
    let knot = soft::select(it, |p| p.y < place.y - 0.1999)[0];
    let string = rope([0, 0.165, 0], vertex(it, knot), 12, #{ mass: 0.004, spring: [150, 0.02], radius: 0.003, color: "#5b6472", collision: 0 });
    attach(vertex(string, 0), #{ visible: 0 });
    attach(vertex(string, 11), vertex(it, knot), #{ visible: 0 });
    balloons.push(it);
}
soft::gusts([0.5, 0, 0], 1.5);

fn F2() {
    let it = balloons[0];
    if time > 2 && it.pressure > 0 { it.pressure *= 1.011; }
    if it.pressure == 0 { it.acc = [0, 0, 0]; }
}

view(#{ eye: [1, 1.5, 3.8], aim: [0, 1, 0] });
yes dynamic;
interaction(600);
