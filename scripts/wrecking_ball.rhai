// A steel ball on a chain swings through a wall of blocks.
//
//     simrun scripts/wrecking_ball.rhai
//     simrun scripts/wrecking_ball.rhai --set mass=200 --set angle=0.4

import "rigs" as rigs;

let mass = param("mass", 2000.0, #{ min: 50, max: 10000 });
let angle = param("angle", 1.0, #{ min: 0.3, max: 1.5 });
let rows = param("rows", 8, #{ min: 3, max: 20 });

gravity(9.81);
ground();

// Every other row is set in by half a block.
let blocks = [];
for row in 0..rows {
    let count = 5 - row % 2;
    for i in 0..count {
        blocks.push(box(0.25, 0.3, 0.6, #{
            density: 1800, position: [0.8, 0.15 + 0.3 * row, 0.61 * (i - 0.5 * (count - 1))], color: mix("#c8553d", "#f2a65a", random())
        }));
    }
}
let places = blocks.map(|b| b.position);

let jib = vec(0, 6.7, 0);
let down = vec(-sin(angle), -cos(angle), 0);
let wrecker = ball(0.4, #{ mass: mass, position: jib + 6 * down, color: "#3d4654" });
let hoist = rigs::chain(jib, jib + 5.6 * down, #{ count: 10, mass: 5, radius: 0.04, ends: [WORLD, wrecker] });
color vol(hoist.volumes) = "#6b7482";
view(#{ eye: [5, 2.8, 8.5], aim: [-0.3, 1.7, 0] });

// What a point mass on a weightless string of 6 m would do at the bottom of its swing.
let ideal_speed = sqrt(2 * 9.81 * 6 * (1 - cos(angle)));
let ideal_pull = mass * 9.81 * (3 - 2 * cos(angle));

let is_on_its_way = true;
fn F3() {
    if is_on_its_way && wrecker.position.x > -0.1 {
        is_on_its_way = false;
        print(`speed at the bottom: ${fixed(wrecker.speed.length(), 2)} m/s (a simple pendulum: ${fixed(ideal_speed, 2)})`);
        print(`pull on the ball:    ${fixed(hoist.links[-1].force / 1000, 1)} kN (a simple pendulum: ${fixed(ideal_pull / 1000, 1)})`);
    }
}

yes dynamic;
interaction(300);
print(`${blocks.filter(|b, i| dist(b.position, places[i]) > 0.3).len()} of ${blocks.len()} blocks were knocked out of the wall`);
