// Two thousand frictionless, perfectly elastic balls fly about in a closed room for five seconds.

import "generator" as generator;
import "stopwatch" as stopwatch;

const COUNT = 2000;
const ELASTIC = #{ bounce: 1, friction: 0 };

box(60, 2, 60, ELASTIC + #{ position: [0, -1, 0] });
box(24, 2, 24, ELASTIC + #{ position: [0, 21, 0] });
for offset in [-11, 11] {
    box(2, 40, 24, ELASTIC + #{ position: [offset, 20, 0] });
    box(24, 40, 2, ELASTIC + #{ position: [0, 20, offset] });
}
let numbers = generator::centred(3 * COUNT);
let balls = [];
for index in 0..COUNT {
    let position = [1.5 * (index % 13 - 6), 1 + 1.5 * div(index, 13 * 13), 1.5 * (div(index, 13) % 13 - 6)];
    let speed = numbers.extract(3 * index, 3).map(|number| 10 * number);
    balls.push(ball(0.25, ELASTIC + #{ density: 1, position: position, speed: speed }));
}

no sleep;
yes dynamic;
let before = energy();
let figures = stopwatch::follow(300, balls, []);
print((figures + #{ energy_kept: energy() / before }).to_json());
