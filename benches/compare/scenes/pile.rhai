// Layers of 17 by 17 balls and cubes fall into a walled yard, and settle for five seconds.

import "generator" as generator;
import "stopwatch" as stopwatch;

const COUNT = 5000;

// Up to 4 cm either way, so that the columns topple.
let nudges = generator::centred(2 * COUNT).map(|number| 0.08 * number);

fn drop_body(index) {
    let x = 1.1 * (index % 17 - 8) + nudges[2 * index];
    let z = 1.1 * (div(index, 17) % 17 - 8) + nudges[2 * index + 1];
    let made = #{ position: [x, 1 + 1.1 * div(index, 17 * 17), z], density: 1 };
    if index % 2 == 0 { ball(0.5, made) } else { cube(1, made) }
}

gravity(9.81);
box(60, 2, 60, #{ position: [0, -1, 0] });
for offset in [-11, 11] {
    box(2, 40, 24, #{ position: [offset, 20, 0] });
    box(24, 40, 2, #{ position: [0, 20, offset] });
}
let pile = [];
for index in 0..COUNT { pile.push(drop_body(index)); }

// As in the peers, so that every frame is solved in full.
no sleep;
yes dynamic;
let ms = stopwatch::per_frame(300);

let heights = 0.0;
let speeds = 0.0;
for body in pile {
    heights += body.position.y;
    speeds += body.speed.length();
}
print(#{ ms: ms, height: heights / COUNT, speed: speeds / COUNT }.to_json());
