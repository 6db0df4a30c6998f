// A ball whirled on a rod keeps its speed, and the rod pulls with m v² / r.
for trial in [[100.0, 50.0], [1.0, 10.0], [1.0, 60.0], [0.01, 0.5], [0.1, 20.0]] {
    reset(); yes dynamic;
    let r = trial[0];
    let v = trial[1];
    let b = ball(r / 10, #{ mass: 2, position: [r, 0, 0], speed: [0, v, 0] });
    let tie = rod([0, 0, 0], b);
    run(300);
    assert_near(b.speed.length() / v, 1, 0.005, `speed for ${trial}`);
    assert_near(b.position.length() / r, 1, 1e-4, `radius for ${trial}`);
    if v / r <= 10 { assert_near(tie.force / (2 * v * v / r), 1, 0.01, `pull for ${trial}`); }
}
