// Newton's cradle: as many balls fly out as fell in, and as high.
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

fn row(heights) { heights.reduce(|text, y| `${text} ${fixed(1000 * y, 1)}`, "") }
print(`heights at release, mm:${row(balls.map(|b| b.position.y))}`);

// How high each ball gets in the first swing to the right.
let heights = balls.map(|b| 0.0);
fn F3() {
    if time < 0.5 || time > 1 { return; }
    for (b, i) in balls { heights[i] = max(heights[i], b.position.y); }
}

yes dynamic;
interaction(600);
print(`heights swung out, mm: ${row(heights)}`);
print(`energy after ${fixed(time, 0)} s: ${fixed(100 * energy() / start, 2)}%`);
