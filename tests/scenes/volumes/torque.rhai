// A steady torque gives the angle t² τ / 2I, unwrapped.
let wheel = cube(1, #{ mass: 6, force_rota: 2 }); // inertia 1
let driven = ball(1, #{ mass: 1, position: [5, 0], acc_rota: 2, acc: [0, 4] });
yes dynamic;
run(180);
for b in [wheel, driven] {
    assert_near(b.speed_rota, [0, 0, 6], 1e-9);
    assert_near(b.acc_rota, [0, 0, 2], 1e-6);
    assert_near(b.angle, 9, 1e-6);
    assert_near(b.rota, [0, 0, 9 - TAU], 1e-6);
}
assert_near(driven.position, [5, 18, 0], 1e-9);
