// `reset` returns objects, ids, settings, time and seed to the start, and keeps variables and functions.
let first = random();
let calls = 0;
fn F1() { calls += 1; }
let old = ball(1, #{ mass: 1 });
image(2, 2);
gravity(9.81); fps(30); dynamic(7); yes dynamic;
run(3);

reset();
assert(volumes() == [] && images() == [] && !exists(old));
assert(time == 0 && frame == 0 && fps == 60 && dynamic == 2 && gravity == vec(0, 0));
assert(random() == first);
let b = ball(1, #{ mass: 1, speed: [1, 0] });
assert(b.id == 1);
run(1);
assert(calls == 4 && b.position.x == 0, "dynamic is off again");
