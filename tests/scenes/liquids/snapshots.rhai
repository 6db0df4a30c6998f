// A splash replays exactly from a snapshot, with a body in it and sand beside it.
gravity(9.81); ground(); yes dynamic;
let water = liquid(cube(0.2, #{ position: [0, 0.15, 0] }), #{ grain: 0.02 });
let heap = sand(cube(0.1, #{ position: [0.2, 0.05, 0] }), #{ grain: 0.02 });
let cork = ball(0.05, #{ density: 300, position: [0.02, 0.35, 0] });
run(10);
let saved = snapshot();
fn outcome() { run(20); [water.position, heap.position, cork.position, water.energy] }
let first = outcome();
restore(saved);
assert(outcome() == first);
