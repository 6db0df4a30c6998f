import "../modules/expect" as expect;
let calls = [];
fn F2() { calls.push("F2"); }
fn note(me) { calls.push(me.id); }
let late = ball(1, #{ id: 9, local: Fn("note") });
let doomed = ball(1, #{ id: 5, local: |me| calls.push(5) });
let early = ball(1, #{ id: 2, local: |me| { calls.push(2); if frame == 1 { remove(doomed); } } });
run(2);
assert(calls == ["F2", 2, 5, 9, "F2", 2, 9], `${calls}`);

// A force lasts for the frame, as it does in F2. Scenery that is moved reads its speed until it stops.
reset(); yes dynamic;
let pushed = ball(0.1, #{ mass: 2, position: [9, 0, 0], local: |me| { if frame < 30 { me.force = [4, 0, 0]; } } });
let door = box(1, 1, 0.1);
run(60);
assert_near(pushed.speed.x, 1, 1e-9);
move_to(door, [0, 0.1, 0], [0, 0.05, 0]);
assert_near(door.position, [0, 0, 0], 0);
run(1);
assert_near([door.position.y, door.speed.y, door.speed_rota.y], [0.1, 6, 3], 1e-9);
run(1);
assert_near(door.speed, [0, 0, 0], 0);

expect::error(|| move_to(pushed, [0, 0, 0]), "is dynamic");
expect::error(|| { door.local = 3; }, "a function or closure");
expect::error(|| { door.inertia = [1, 0, 1]; }, "above 0");
expect::error(|| { door.collision_side = [0, 0, 0]; }, "collision side");
expect::error(|| anc(pushed, WORLD, #{ kind: "hinge", limit_twist: [0, 1] }), "only a ball joint");
door.local = || 1;
expect::error(|| run(1), "one parameter");
