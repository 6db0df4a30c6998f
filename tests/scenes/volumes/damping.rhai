// Damping decays speed and spin exponentially, whatever its sign or size.
let b = ball(1, #{ mass: 3, speed: [2, 0], speed_rota: 4, damping: [-0.5, 2] });
let tar = ball(1, #{ mass: 1, position: [0, 5], speed: [2, 0], damping: [1e6, 0] });
yes dynamic;
run(60);
assert_near(b.speed.x, 2 * exp(-0.5), 1e-6);
assert_near(b.position.x, 4 * (1 - exp(-0.5)), 1e-4);
assert_near(b.speed_rota.z, 4 * exp(-2), 1e-6);
assert_near(tar.speed.x, 0, 1e-9);

gravity(10);
b.damping = [5, 0];
run(300);
assert_near(b.speed.y, -2, 1e-3, "terminal speed is g / damping");
