// A pendulum that swings slowly is not at rest, and is not put to sleep.
for trial in [[1.0, 0.05], [1.0, 0.005], [100.0, 0.001], [0.01, 0.1]] {
    reset(); gravity(9.81); yes dynamic;
    let b = ball(trial[0] / 10, #{ mass: 1, position: vec(sin(trial[1]), -cos(trial[1]), 0) * trial[0] });
    rod([0, 0, 0], b);
    run(600);
    let fastest = 0.0;
    for i in 0..600 { run(1); fastest = max(fastest, b.speed.length()); }
    assert_near(fastest / (trial[1] * sqrt(9.81 * trial[0])), 1, 0.03, `small swing ${trial}`);
}
