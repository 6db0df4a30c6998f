// Mass, density and inertia follow the shape, and a mass makes a volume dynamic.
let b = ball(0.5);
assert(b.dynamic == 0 && b.mass == 1);
b.density = 1000;
assert(b.dynamic == 1);
assert_near(b.mass, 1000 * PI / 6, 1e-9);
b.mass = 10;
b.speed_rota = 2;
assert_near(b.momentum_rota, [0, 0, 0.4 * 10 * 0.25 * 2], 1e-12);

let brick = box(1, 2, 3, #{ mass: 12, speed: [1, 0], speed_rota: [1, 1, 1], position: [9, 0] });
assert_near(brick.density, 2, 1e-12);
assert_near(brick.momentum_rota, [13, 10, 5], 1e-12);
assert_near(brick.momentum, [12, 0, 0], 1e-12);
assert_near(brick.energy, 6 + 14, 1e-12);

let held = cube(1, #{ dynamic: 0, position: [-9, 0] });
held.mass = 3;
assert(held.dynamic == 0, "a choice made by hand stays");
