// Two sets of particles collide if either has `collision self`.
fn wall(x, count, options) {
    let points = [];
    for i in 0..count { points.push([x, div(i, 20) * 0.5, (i % 20) * 0.5]); }
    particles(points, #{ mass: 1, radius: 0.05, bounce: 1, speed: [-x, 0, 0] } + options)
}
for meets in [0, 1] {
    reset(); yes dynamic;
    let sets = [wall(-1, 40, #{ collision_self: meets }), wall(1, 40, #{})];
    run(90);
    assert_near(sets[0].speed, vec(1 - 2 * meets, 0, 0), 1e-6);
    assert_near(momentum(), vec(0, 0, 0), 1e-9);
}

// Particles of one set that overlap at rest ease apart, and gain no speed.
reset(); yes dynamic;
let twins = particles([[0, 0, 0], [0.05, 0, 0]], #{ mass: 1, radius: 0.05, collision_self: 1 });
run(30);
assert_near(dist(vertex(twins, 0).position, vertex(twins, 1).position), 0.1, 0.003);
assert_near(twins.energy, 0, 1e-12);
