// A sensor ignores scenery that has never moved, unless it has travelled itself. Each contact begins and ends once.
let heard = [];
fn on_contact(c) { heard.push(`+${c.b.name}`); }
fn on_separate(c) { heard.push(`-${c.b.name}`); }
fn start() { reset(); yes dynamic; heard = []; }

start();
cube(1, #{ name: "post" });
let probe = ball(0.2, #{ sensor: 1, position: [-2, 0, 0] });
traj(probe, "position", [[-2, 0, 0], [2, 0, 0]], #{ duration: 0.5 });
run(40);
assert(heard == ["+post", "-post"], `${heard}`);

start();
ground(#{ name: "floor" });
cube(1, #{ sensor: 1 });
let pawn = cube(0.2, #{ name: "pawn", position: [3, 0.3, 0] });
ball(0.1, #{ mass: 1, position: [9, 9, 9] });
run(2);
pawn.position.x = 0;
run(3);
assert(heard == ["+pawn"], `${heard}`);
pawn.position.x = 3;
run(2);
assert(heard == ["+pawn", "-pawn"], `${heard}`);

// Freezing, thawing or resizing a volume does not take it out of the sensor.
start();
let zone = cube(2, #{ sensor: 1 });
let guest = ball(0.2, #{ name: "guest", mass: 1 });
run(2);
guest.dynamic = 0;
run(3);
assert(contacts(zone).len() == 1);
guest.radius = 0.3;
run(2);
guest.dynamic = 1;
run(2);
assert(heard == ["+guest"], `${heard}`);
guest.speed.x = 5;
run(30);
assert(heard == ["+guest", "-guest"], `${heard}`);

// Nor does a ball that grows leave the ground.
start();
gravity(9.81);
ground();
let puff = ball(0.2, #{ name: "puff", mass: 1, position: [0, 0.2, 0] });
for i in 0..30 { run(1); puff.radius += 0.001; }
assert(heard == ["+puff"], `${heard}`);

// The same holds for a volume that is soft for a while.
start();
cube(2, #{ sensor: 1 });
let jelly = cube(0.3, #{ name: "jelly", mass: 1, divisions: 2, spring: [100, 1] });
for change in [|| jelly.dynamic = 0, || jelly.dynamic = 1, || jelly.spring = (), || jelly.spring = [100, 1], || 0] {
    run(3);
    assert(heard == ["+jelly"] && contacts().len() == 1, `${heard}`);
    change.call();
}
jelly.dynamic = 0;
for (shift, count) in [0.1, 5] {
    jelly.position.x += shift;
    run(3);
    assert(heard.len() == 1 + count, `${heard}`);
}
