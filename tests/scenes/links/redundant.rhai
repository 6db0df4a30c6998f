// Joints that repeat each other share the load; those that contradict each other settle and throw nothing.
gravity(9.81); yes dynamic;
let door = box(1, 2, 0.05, #{ mass: 20, position: [0.5, 0, 0], speed: [0, 0, -0.5], speed_rota: [0, 1, 0] });
for y in [-0.8, 0.0, 0.8] { anc(door, WORLD, #{ kind: "hinge", at: [0, y, 0], axis: [0, 1, 0] }); }
let lamp = ball(0.1, #{ mass: 1, position: [5, -1, 0] });
let twins = [rod([5, 0, 0], lamp), rod([5, 0, 0], lamp)];
let torn = ball(0.1, #{ mass: 1, position: [10, 0, 0] });
rod([9, 0, 0], torn, #{ length: 0.8 });
rod([11, 0, 0], torn, #{ length: 0.8 });
let pinned = cube(0.2, #{ mass: 1, position: [15, 0, 0] });
attach(pinned, [14.9, 0, 0]);
attach(pinned, [15.1, 0, 0]);
let rope = [vec(20, 0, 0)];
for i in 1..10 { rope.push(ball(0.02, #{ mass: 1, position: [20 + 0.2 * i, 0, 0] })); }
rope.push(vec(22, 0, 0));
for i in 0..10 { rod(rope[i], rope[i + 1]); }
run(60);
let fastest = [0.0, 0.0, 0.0];
for i in 0..240 {
    run(1);
    for (b, k) in [torn, pinned, rope[5]] { fastest[k] = max(fastest[k], b.speed.length()); }
}
assert_near(door.speed_rota, [0, 1, 0], 0.005, "door");
assert_near(twins[0].force + twins[1].force, 9.81, 0.01, "twins");
assert_near(torn.position, [10, 0, 0], 0.2, "between two short rods");
assert_near(pinned.position, [15, 0, 0], 0.11, "between two pins");
assert_near(rope[5].position, [21, 0, 0], 0.04, "a taut rope: 0.1% of stretch is 4 cm of sag");
for (v, k) in fastest { assert_near(v, 0, 0.1, `body ${k} rests`); }
