import "../modules/expect" as expect;
import "rigs" as rigs;

fn begin() { reset(); gravity(9.81); yes dynamic; }

// A chain that starts aslant ends up hanging straight, and its top joint bears all the weight.
begin();
let load = ball(0.1, #{ mass: 10, position: [1.26, -1.68, 0] });
let hoist = rigs::chain([0, 0, 0], [1.2, -1.6, 0], #{ count: 8, ends: [WORLD, load] });
assert(hoist.volumes.len() == 8 && hoist.links.len() == 9);
for v in volumes() { v.damping = [3, 3]; }
run(360);
for v in volumes() { v.damping = [0, 0]; }
run(2);
assert_near(load.position, [0, -2.1, 0], 0.002, "the load hangs");
assert_near(hoist.links[0].force, 18 * 9.81, 0.1, "the weight");
remove(hoist.volumes);
assert(volumes() == [load] && links() == []);

// As many balls leave a cradle as fell in, and rise as high.
for lifted in 1..=3 {
    begin();
    let balls = rigs::cradle(#{ lifted: lifted }).volumes;
    let height = balls[0].position.y;
    run(43);
    for (b, i) in balls {
        assert_near(b.position.y, if i >= 5 - lifted { height } else { 0 }, 0.01 * height, `ball ${i}, with ${lifted} lifted`);
    }
}

// A ragdoll that is pushed over comes to rest on the floor, in one piece and within its limits.
begin();
ground();
let doll = rigs::ragdoll(#{ position: [0, 0.2, 0] });
assert_near(doll.volumes.reduce(|sum, v| sum + v.mass, 0), 70, 1e-9);
impulse(doll.chest, [10, 0, -40]);
run(480);
for v in doll.volumes {
    assert(v.position.y > 0.03 && v.position.y < 0.5, `${v} lies at ${v.position}`);
    assert(v.speed.length() < 0.01 && v.speed_rota.length() < 0.1, `${v} still moves: ${v.speed}, ${v.speed_rota}`);
}
for joint in doll.links {
    assert(joint.travel > joint.limit[0] - 0.01 && joint.travel < joint.limit[1] + 0.01, `${joint} is at ${joint.travel}`);
    assert(joint.error < 0.01, `${joint} has come apart`);
}

// A car sinks on its springs by g/ω², drives, rolls on, brakes and stands.
begin();
ground();
let car = rigs::car();
run(120);
assert_near(car.body.position, [0, 0.8 - 9.81 / (TAU * 1.5) ** 2, 0], 0.005, "parked");
rigs::drive(car, 5);
run(180);
assert_near(car.body.speed, [5, 0, 0], 0.05, "driving");
rigs::drive(car, 0, 0);
run(60);
assert_near(car.body.speed, [5, 0, 0], 0.1, "rolling");
rigs::drive(car, 0);
run(240);
assert_near(car.body.speed, [0, 0, 0], 0.01, "braked");
assert_near(car.body.rota, [0, 0, 0], 0.02, "upright and straight");

// A refused rig leaves nothing behind.
fn refuses(action, expected) {
    expect::error(action, expected);
    assert(volumes() == []);
}

reset();
refuses(|| rigs::ragdoll(#{ hight: 2 }), `no option "hight": its options are height, mass, position`);
refuses(|| rigs::ragdoll(#{ position: "here" }), "position must be a vector");
refuses(|| rigs::cradle(3), "options are a map");
refuses(|| rigs::cradle(#{ lifted: 6 }), "lifted must be an integer from 0 to 5");
refuses(|| rigs::chain([0, 0], [0, 0]), "are both at");
refuses(|| rigs::chain([0, 0], [1, 0], #{ radius: 1 }), "radius must be");
refuses(|| rigs::chain([0, 0], [1, 0], #{ ends: [WORLD, 3] }), "ends must be");
refuses(|| rigs::car(#{ mass: 0 }), "mass must be a positive number");
refuses(|| rigs::drive(3, 1), "what rigs::car gave");
