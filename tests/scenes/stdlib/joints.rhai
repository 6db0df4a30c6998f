// Each joint moves like its built-in twin, and the others obey their equations.
import "joints" as joints;
fn swing(join) {
    reset(); gravity(9.81); yes planar; yes dynamic; no collision; dynamic(16);
    let a = rect(1, 0.2, #{ mass: 1, position: [0.5, 0.1], angle: 0.3, speed_rota: 2 });
    let b = rect(0.6, 0.4, #{ mass: 2, position: [1.4, 0.3], angle: -1, speed: [0.5, 1] });
    anc(a, WORLD, #{ kind: "hinge", at: [0, 0] });
    let link = join.call(a, b);
    run(45);
    [a.position, b.position, vec(a.angle, b.angle, link.force / 100)]
}
let twins = [
    [|a, b| joints::pivot(b, a, [1, 0.2]), |a, b| anc(b, a, #{ kind: "hinge", at: [1, 0.2] })],
    [|a, b| joints::distance(a, b, point(a, [0.5, 0]).position, b.position), |a, b| rod(point(a, [0.5, 0]), b)],
    [|a, b| joints::distance(a, b, a.position, b.position, #{ least: 0, most: 1.2 }), |a, b| rod(a, b, #{ limit: [0, 1.2] })],
    [|a, b| joints::weld(b, a, [1, 0.2]), |a, b| anc(b, a, #{ kind: "weld", at: [1, 0.2] })],
    [|a, b| { joints::angle(b, a); joints::line(b, a, b.position, [1, 1]) }, |a, b| anc(b, a, #{ kind: "slider", axis: [1, 1, 0] })],
    [|a, b| joints::pivot(b, a, [1, 0.2], #{ stiff: false, frequency: 3 }), |a, b| attach(point(b, vec(-0.4 * cos(1) + 0.1 * sin(1), -0.4 * sin(1) - 0.1 * cos(1), 0)), point(a, vec(0.5 * cos(0.3) + 0.1 * sin(0.3), 0.1 * cos(0.3) - 0.5 * sin(0.3), 0)), #{ stiff: false, frequency: 3 })],
];
for (pair, number) in twins {
    let found = swing(pair[0]);
    let wanted = swing(pair[1]);
    for i in 0..3 { assert_near(found[i], wanted[i], if i < 2 { 1e-3 } else { 5e-3 }, `pair ${number}`); }
}

reset(); gravity(9.81); yes planar; yes dynamic; no collision;
// On two strands, 3 kg falls at g·(3 − 2·1) / (3 + 4·1).
let loads = [1, 3].map(|m| disc(0.1, #{ mass: m, position: [m, -5] }));
joints::pulley(loads[0], loads[1], [1, 0], [3, 0], #{ ratio: 2 });
// A rack of 1 kg falls, and turns inertias of 1 and 4·1 at the radius 1.
let wheels = [10, 20].map(|x| disc(1, #{ mass: 2, position: [x, 0] }));
for wheel in wheels { joints::pivot(wheel, WORLD, wheel.position); }
let rack = rect(0.1, 9, #{ mass: 1, position: [9, 0] });
joints::rack_and_pinion(rack, wheels[0], [0, -1], 1);
joints::gear(wheels[0], wheels[1], -2);
let cam = disc(1, #{ mass: 1, position: [30, 0] });
anc(cam, WORLD, #{ kind: "hinge", motor: 2 });
let follower = disc(0.1, #{ mass: 1, position: [30, 0.8] });
joints::line(follower, WORLD, follower.position, [0, 1]);
joints::cam(cam, follower, 1, 0.2, #{ lobes: 2 });
run(60);
assert_near(loads[1].speed.y, -9.81 / 7, 1e-3);
assert_near(rack.speed.y, -9.81 / 6, 1e-3);
assert_near(wheels[1].speed_rota.z, -2 * 9.81 / 6, 2e-3);
assert_near(follower.position.y, 1 - 0.2 * cos(2 * cam.angle), 1e-4);
