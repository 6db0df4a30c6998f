// The cost of a frame of many bodies: `simrun benches/many_bodies.rhai --threads 1`.
// `--set only=million` runs one scene.
let only = param("only", "");

/// Prints the median time of so many frames, after `warm` that are not timed.
fn report(name, warm, frames, make) {
    if only != "" && only != name { return; }
    reset();
    make.call();
    yes dynamic; no collision;
    run(warm);
    let laps = [];
    for lap in 0..frames {
        let start = timestamp();
        run(1);
        laps.push(start.elapsed * 1000);
    }
    laps.sort();
    print(`${name}: ${fixed(laps[div(frames, 2)], 1)} ms`);
}

/// Particles at the places that a closure gives for their indices.
fn cloud(side, mass, place) {
    let all = particles(picture(side, side, "white"), #{ mass: mass, radius: 0.001 });
    position vertex(0..all.vertices) vol(all) = place;
    all
}

/// A Plummer sphere, which falls in from rest.
fn stars(side) {
    cloud(side, 1, |i, p| {
        let z = 2 * random([i, 0]) - 1;
        let turn = TAU * random([i, 1]);
        let radius = 1 / sqrt((0.001 + 0.99 * random([i, 2])) ** (-2.0 / 3) - 1);
        (vec(cos(turn), sin(turn), 0) * sqrt(1 - z * z) + vec(0, 0, z)) * radius
    });
    field(#{ mutual: 1, softening: 0.01 });
}

report("stars", 0, 30, || stars(142));
report("million", 0, 3, || stars(1000));
report("flock", 120, 120, || {
    let birds = cloud(45, 45 * 45, |i, p| vec(random([i, 0]), random([i, 1]), random([i, 2])) * 4);
    field(#{ range: 0.6, pair: |a, b| {
        let to = b.position - a.position;
        to * (0.45 - 0.12 / (dot(to, to) + 0.002)) + (b.speed - a.speed) * 0.35
    } });
    field(|p, v, t| v * 2 * (2 / (v.length() + 0.01) - 1) - p * 0.3);
});
