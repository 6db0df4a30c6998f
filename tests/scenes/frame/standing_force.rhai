// A callback's force gives way to the standing one again; a torque written in F2 acts for one frame.
dt(1);
let b = cube(1, #{ mass: 6, force: [6, 0] }); // inertia 1
fn F2() { if frame == 1 { force vol(b) = 0, 12; force rota vol(b) = 0.25; } }
yes dynamic;
run(3);
assert_near(b.speed, [2, 2, 0], 1e-9);
assert_near(b.speed_rota, [0, 0, 0.25], 1e-9);
assert(b.force == vec(6, 0) && b.force_rota == vec(0, 0));

b.force = [0, 0];
b.force_add = [0, 0, 6];
run(3);
assert_near(b.speed, [2, 2, 1], 1e-9, "force add acts once, also from outside the loop");
assert(b.force_add == vec(0, 0));
