import "../contacts/modules/kit" as kit;
// Any solid jumps up through a ledge, slowly or fast, and lands on it.
for kind in ["ball", "box", "cylinder", "capsule", "ell"] { for speed in [6, 14] {
    reset(); gravity(9.81); yes dynamic;
    box(4, 0.1, 4, #{ position: [0, 0.95, 0], collision_side: [0, 1, 0] });
    let made = kit::solid(kind, 0.3);
    let jumper = made[0];
    jumper.mass = 1;
    jumper.position = [0, 0, 0];
    jumper.speed = [0, speed, 0];
    run(30 * speed);
    assert_near(jumper.position.y, 1 + made[1], 0.003, `a ${kind} at ${speed} m/s`);
} }

reset(); gravity(9.81); yes dynamic; yes planar;
// What does not get all the way through falls back, and nothing is reported.
let ledge = rect(2, 0.1, #{ position: [0, 0.95], collision_side: [0, 1] });
let short = rect(0.4, 0.4, #{ mass: 1, position: [0, 0], speed: [0, sqrt(2 * 9.81 * 1.15)] });
// A row of ledges is one floor.
for tile in 0..20 { rect(0.5, 0.1, #{ position: [10 + 0.5 * tile, -0.05], collision_side: [0, 1], friction: 0 }); }
let slider = rect(0.4, 0.4, #{ mass: 1, position: [10, 0.2], speed: [4, 0] });
// The side turns with the volume: this gate lets things pass toward +x only.
rect(40, 0.1, #{ position: [30, 0], angle: -PI / 2, collision_side: [0, 1] });
let passer = disc(0.1, #{ mass: 1, position: [29, 5], speed: [3, 0] });
let stopped = disc(0.1, #{ mass: 1, position: [31, 15], speed: [-3, 0] });
let sparks = particles([[-0.7, 0], [0.7, 0]], #{ radius: 0.02, mass: 1, speed: [0, 6] });
for frame in 0..90 {
    run(1);
    assert(contacts(short).is_empty());
}
assert(short.position.y < 0);
assert_near([slider.position.y, slider.speed.x], [0.2, 4], 1e-3);
assert(passer.position.x > 33);
assert_near(stopped.position.x, 30.15, 0.002);
assert_near(sparks.position.y, 1.02, 0.003);
