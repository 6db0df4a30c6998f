// A ball bounces on a crate that rests on the ground as it would on the ground, if the crate is much the heavier.
for sleepy in [true, false] { for m in [0.001, 0.1] { for e in [0.5, 0.9] {
    reset(); gravity(9.81); yes dynamic;
    if !sleepy { no sleep; }
    ground();
    let crate = cube(1, #{ mass: 50, position: [0, 0.5, 0] });
    run(90);
    let b = ball(0.1, #{ mass: m, position: [0.2, 2.1, 0.1], bounce: e });
    run(28);
    let top = 0.0;
    for i in 0..35 { run(1); top = max(top, b.position.y - 1.1); }
    assert_near(top, e * e, 0.01, `mass ${m}, bounce ${e}`);
    run(600);
    assert_near(b.position, [0.2, 1.1, 0.1], 0.02, `it ends on the crate ${m} ${e} ${sleepy}`);
    assert_near(crate.position, [0, 0.5, 0], 2e-3, "the crate stays");
} } }
