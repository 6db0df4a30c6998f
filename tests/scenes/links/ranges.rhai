// A range is free between its bounds, and takes away only the radial speed when it is reached.
yes dynamic;
let a = ball(0.01, #{ mass: 1, position: [0, 0.6, 0], speed: [2, 0, 0] });
let rope = rod([0, 0, 0], a, #{ limit: [0, 1] });
let b = ball(0.01, #{ mass: 1, position: [0, 0, 5], speed: [3, 0, 0] });
let c = ball(0.01, #{ mass: 2, position: [2, 0, 5] });
rod(b, c, #{ limit: [1, 3] });
let shot = ball(0.01, #{ mass: 1, position: [0, 0, 10], speed: [500, 0, 0] });
rod([0, 0, 10], shot, #{ limit: [0, 1] });
run(15);
assert_near(a.position, [0.5, 0.6, 0], 1e-6, "slack");
assert_near(rope.force, 0, 1e-9);
assert_near(shot.position, [1, 0, 10], 1e-3, "a shot on a rope");
run(60);
assert_near(a.speed.length(), 1.2, 0.01, "angular momentum about the peg");
assert_near(a.position.length(), 1, 1e-3);
// A stop undoes its overshoot at up to 2.4 mm/s, and the ends part with that speed.
assert_near(b.speed, [1, 0, 0], 2e-3);
assert_near(c.speed, [1, 0, 0], 1e-3);
assert_near(dist(b.position, c.position), 1, 3e-3);
