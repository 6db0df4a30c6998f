// Scenery that a trajectory moves carries, lifts, turns, strikes and tows.
gravity(9.81); yes dynamic;
let belt = box(4, 0.2, 2);
let crate = cube(0.4, #{ mass: 1, position: [0, 0.3, 0] });
let cloth = grid(5, 5, 0.5, 0.5, #{ mass: 0.1, spring: [50, 0.05], position: [1, 0.105, 0] });
run(90);
traj(belt, "position", [[0, 0, 0], [2, 1, 0]], #{ duration: 3, law: "ease" });
let table = cylinder(1, 0.2, #{ position: [0, 0, 9] });
let cup = cube(0.2, #{ mass: 1, position: [0.5, 0.2, 9] });
traj(table, "rota", [[0, 0, 0], [0, PI, 0]], #{ duration: 3, law: "ease" });
let hook = ball(0.1, #{ position: [0, 0, -9] });
let towed = ball(0.1, #{ mass: 1, position: [0, -1, -9] });
let tow = rod(hook, towed);
traj(hook, "position", [[0, 0, -9], [0, 3, -9]], #{ duration: 6 });
run(180);
assert_near(crate.position, [2, 1.3, 0], 0.01);
assert_near(cloth.position, [3, 1.1035, 0], 0.01);
assert_near(cup.position, [-0.5, 0.2, 9], 0.02);
assert_near(towed.speed.y, 0.5, 1e-3);
assert(tow.error < 1e-4);

reset(); yes dynamic;
let bat = box(0.05, 1, 1);
let struck = [[0.5, 0.2], [1, -0.2]].map(|it| ball(0.05, #{ mass: 1, position: [1, it[1], 0], bounce: it[0] }));
traj(bat, "position", [[0, 0, 0], [100, 0, 0]]);
run(5);
assert_near([struck[0].speed.x, struck[1].speed.x], [150, 200], 1e-3);
