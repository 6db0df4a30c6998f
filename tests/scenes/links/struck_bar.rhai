// A ball that strikes a hinged bar keeps the angular momentum about the hinge, and parts at bounce × approach.
for trial in [[1.0, 5.0], [1.0, 200.0], [0.05, 1.0], [100.0, 30.0]] {
    for e in [0.0, 0.5, 1.0] {
        reset(); yes dynamic;
        let s = trial[0];
        let v = trial[1];
        dt(min(1.0 / 60, 0.2 * s / v));
        let bar = box(0.04 * s, s, 0.04 * s, #{ mass: 3, position: [0, -s / 2, 0], friction: 0 });
        anc(bar, WORLD, #{ kind: "hinge", at: [0, 0, 0] });
        let shot = ball(0.05 * s, #{ mass: 0.5, position: [-0.33 * s, -0.9 * s, 0], speed: [v, 0, 0], bounce: e });
        while time < 0.3 * s / v { run(1); }
        let inertia = 1 + 0.25 * 0.0016;
        let blow = (1 + e) / (2 + 0.81 / inertia);
        assert_near(shot.speed.x / v, 1 - 2 * blow, 0.01, `ball, ${trial}, bounce ${e}`);
        assert_near(bar.speed_rota.z * s / v, blow * 0.9 / inertia, 0.01, `bar, ${trial}, bounce ${e}`);
    }
}
