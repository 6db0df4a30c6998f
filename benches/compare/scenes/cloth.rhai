// A square metre of cloth swings down from the two ends of one edge, for two seconds.

import "stopwatch" as stopwatch;

const SIDE = 128;

gravity(9.81);
let cloth = grid(SIDE, SIDE, 1, 1, #{ mass: 1, spring: [200, 0], damping: [2, 0] });
for corner in [0, SIDE - 1] { attach(vertex(cloth, corner)); }

// The peer has neither.
no sleep;
no collision;

yes dynamic;
let ms = stopwatch::per_frame(120);

let hang = 0.0;
for index in 0..SIDE * SIDE {
    let at = position vertex(index) vol(cloth);
    hang = max(hang, -at.y);
}
print(#{ ms: ms, hang: hang }.to_json());
