// Head-on, oblique, off-centre and rough impacts follow the impulse laws.
for r in [0.01, 1.0, 50.0] { for v in [0.1, 10.0, 1000.0] {
    for m in [0.001, 1.0, 1000.0] {
        reset(); yes dynamic;
        let b = ball(r, #{ mass: m, position: [2 * r + 0.02 * v, 0, 0] });
        let a = ball(r, #{ mass: 1, speed: [v, 0, 0], bounce: 0.5 });
        run(3);
        assert_near(a.speed.x / v, (1 - 0.5 * m) / (1 + m), 1e-3, `head on ${r} ${v} ${m}`);
        assert_near(b.speed.x / v, 1.5 / (1 + m), 1e-3, `head on, struck ${r} ${v} ${m}`);
    }
    reset(); yes dynamic;
    let a = ball(r, #{ mass: 1, speed: [v, 0, 0], bounce: 1, friction: 0 });
    let b = ball(r, #{ mass: 1, position: [2 * r + 0.02 * v, r, 0] });
    run(3 + (20 * r / v).to_int());
    assert_near(b.speed / v, [0.75, sqrt(3) / 4, 0], 2e-3, `cut ${r} ${v}`);

    // It grips if friction × (1 + e) exceeds 2/7, and else slides all through.
    for mu in [0.1, 1.0] {
        reset(); yes dynamic;
        ground(#{ friction: mu });
        let a = ball(r, #{ mass: 2, position: [0, r + 0.02 * v, 0], speed: [v, -v, 0], bounce: 0.5, friction: mu });
        run(3);
        let lost = min(1.5 * mu, 2 / 7.0);
        assert_near(a.speed / v, [1 - lost, 0.5, 0], 2e-3, `rough ${r} ${v} ${mu}`);
        assert_near(a.speed_rota.z * r / v, -2.5 * lost, 5e-3, `rough spin ${r} ${v} ${mu}`);
    }
} }
reset(); yes dynamic;
let bar = box(0.1, 2, 0.1, #{ mass: 3, friction: 0 });
let shot = ball(0.05, #{ mass: 1, position: [-0.5, 0.8, 0], speed: [5, 0, 0], bounce: 1 });
run(8);
let j = 10 / (1 + 1 / 3.0 + 0.64 / 1.0025);
assert_near([shot.speed.x, bar.speed.x, bar.speed_rota.z], [5 - j, j / 3, -0.8 * j / 1.0025], 0.01, "bar");
