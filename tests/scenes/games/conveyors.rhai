import "soft" as soft;
gravity(9.81); yes dynamic;
// The speed is in the belt's own axes, so this one runs along −z.
let belt = box(40, 1, 40, #{ position: [0, -0.5, 0], rota: [0, PI / 2, 0] });
let crate = cube(0.5, #{ mass: 1, position: [0, 0.25, 0] });
let roller = ball(0.25, #{ mass: 1, position: [2, 0.25, 0] });
let grains = particles([[4, 0.02, 0], [4.5, 0.02, 0]], #{ radius: 0.02, mass: 1 });
let sheet = soft::cloth(0.5, 0.5, #{ cells: 4, position: [6, 0.02, 0] });
run(60);
let before = snapshot();
belt.speed_surface = [1.4, 0, 0];
run(60);
for carried in [crate, grains, sheet] { assert_near(carried.speed, [0, 0, -1.4], 0.01, `${carried}, which may have slept`); }
// A ball ends up rolling, at 2/7 of the belt's speed.
assert_near(roller.speed.z, -0.4, 0.005);
assert_near([belt.position.z, belt.speed.z], [0, 0], 0);
restore(before);
assert_near(belt.speed_surface, [0, 0, 0], 0);

// A bounce takes the belt's speed with it too.
reset(); yes dynamic;
ground(#{ speed_surface: [1.4, 0, 0], bounce: 1 });
let bouncer = ball(0.25, #{ mass: 1, position: [0, 0.5, 0], speed: [0, -5, 0] });
run(10);
assert_near(bouncer.speed, [0.4, 5, 0], 0.005);
