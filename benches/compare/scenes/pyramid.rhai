// A wall of cubes, 20 at the foot and one at the top, has to keep still for ten seconds.

import "stopwatch" as stopwatch;

const ROWS = 20;

gravity(9.81);
box(60, 2, 60, #{ position: [0, -1, 0] });
let cubes = [];
for level in 0..ROWS {
    let count = ROWS - level;
    for k in 0..count { cubes.push(cube(1, #{ position: [k - 0.5 * (count - 1), level + 0.5, 0], density: 1 })); }
}

// As in the peers, so that every frame is solved in full.
no sleep;
yes dynamic;
let ms = stopwatch::per_frame(600);

let peak = cubes[-1].position;
print(#{ ms: ms, drift_mm: 1000 * hypot(peak.x, peak.z), sag_mm: 1000 * (ROWS - 0.5 - peak.y) }.to_json());
