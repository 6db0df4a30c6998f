import "rigs" as rigs;
// A ball with the inertia of a hoop rolls down a slope at g·sin θ / 2.
gravity(9.81 * sin(0.3), -9.81 * cos(0.3), 0); ground(); yes dynamic;
let hoop = ball(0.5, #{ inertia: 2 * 0.25, mass: 2, position: [0, 0.5, 0] });
let brick = box(1, 2, 3, #{ mass: 12, position: [0, 50, 0], rota: [0.3, 0.2, 0.1] });
assert_near(brick.inertia, [13, 10, 5], 1e-9);
run(60);
assert_near(hoop.speed.x, 9.81 * sin(0.3) / 2, 0.005);
assert_near([hoop.mass, hoop.radius], [2, 0.5], 0);

// A twist limit holds however the joint has swung, and also against the joint's own motor.
reset(); yes dynamic;
let arm = box(0.1, 0.6, 0.1, #{ mass: 1, position: [0, 0.3, 0], speed_rota: [2, -9, 1] });
let shoulder = anc(arm, WORLD, #{ at: [0, 0, 0], axis: [0, 1, 0], limit: [0, 1.5], limit_twist: [-0.4, 0.2] });
let wrist = anc(ball(0.1, #{ mass: 1, position: [3, 0, 0] }), WORLD, #{ axis: [1, 0, 0], limit_twist: [0, 4], motor: [5, 10] });
for frame in 0..90 {
    run(1);
    assert(shoulder.twist > -0.401 && shoulder.twist < 0.201, `the twist is ${shoulder.twist}`);
}
assert_near(wrist.twist, 4, 0.002);

reset(); gravity(9.81); ground(); yes dynamic;
let figure = rigs::ragdoll(#{ twist: 0.8 });
figure.head.force_rota = [0, 3, 0];
let car = rigs::car(#{ position: [10, 2, 0], travel: 0.05 });
for frame in 0..90 {
    run(1);
    assert(abs(figure.neck.twist) < 0.81 && car.body.position.y > 0.74, `frame ${frame}`);
}
