// Three layers of spinning cylinders, capsules and hulls fall into a walled yard, and settle for four seconds.

import "generator" as generator;
import "stopwatch" as stopwatch;

const COUNT = 1000;

// Each body takes one number for its size, and three for its spin.
let numbers = generator::centred(4 * COUNT);

/// The hull of points along a spiral from pole to pole, which covers the sphere evenly.
fn pebble(radius, corners) {
    let points = [];
    while points.len() < corners {
        let height = (2.0 * points.len() + 1) / corners - 1;
        let angle = 2.4 * points.len();
        points.push(radius * (sqrt(1 - height ** 2) * vec(cos(angle), 0, sin(angle)) + vec(0, height, 0)));
    }
    hull(points)
}

fn drop_body(index) {
    let own = numbers.extract(4 * index, 4);
    let radius = 0.4 + 0.2 * own[0];
    let layer = div(index, 18 * 18);
    let body = switch (index + layer) % 3 {
        0 => cylinder(radius, 2 * radius),
        1 => capsule(0.25, 2 * radius - 0.5),
        _ => pebble(radius, 8 + div(index, 3) % 9),
    };
    body.position += vec(1.1 * (index % 18 - 8.5), 1 + 1.1 * layer, 1.1 * (div(index, 18) % 18 - 8.5));
    body.speed_rota = 4 * vec(own[1], own[2], own[3]);
    body.density = 1;
    body
}

gravity(9.81);
box(60, 2, 60, #{ position: [0, -1, 0] });
for offset in [-11, 11] {
    box(2, 40, 24, #{ position: [offset, 20, 0] });
    box(24, 40, 2, #{ position: [0, 20, offset] });
}
let heap = [];
for index in 0..COUNT { heap.push(drop_body(index)); }

no sleep;
yes dynamic;
print(stopwatch::follow(240, heap, []).to_json());
