// A volume that is not dynamic stays put, and keeps its speed for later.
gravity(10);
let b = ball(1, #{ mass: 1, speed: [2, 0], dynamic: 0 });
yes dynamic;
run(30);
assert(b.position == vec(0, 0) && b.speed == vec(2, 0));
dynamic vol(b) = 1;
run(60);
assert_near(b.position, [2, -5, 0], 1e-9);
