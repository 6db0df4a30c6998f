// In a cradle hung on rods, as many balls leave as arrive, and the energy lasts.
for trial in [[1.0, 1], [1.0, 2], [0.15, 1], [20.0, 3]] {
    reset(); gravity(9.81); yes dynamic;
    let l = trial[0];
    let lifted = trial[1];
    let balls = [];
    for i in 0..5 {
        let peg = vec(0.2 * l * i, 0, 0);
        let angle = if i < lifted { -0.5 } else { 0.0 };
        balls.push(ball(0.1 * l, #{ mass: 1, bounce: 1, friction: 0, position: peg + vec(sin(angle), -cos(angle), 0) * l }));
        rod(peg, balls[i]);
    }
    let before = energy();
    let half = PI * sqrt(l / 9.81) * 1.0159;
    while time < half - dt / 2 { run(1); }
    for (b, i) in balls { assert_near(b.position.x / l - 0.2 * i, if i >= 5 - lifted { sin(0.5) } else { 0.0 }, 0.01, `ball ${i} of ${trial}`); }
    while time < 10 * half { run(1); }
    assert_near((energy() - before) / (lifted * 9.81 * l * (1 - cos(0.5))), 0, 0.02, `energy of ${trial}`);
}
