// A hanging strand stretches by Σ (weight below) / k, whatever its stiffness, its damping and the length of a frame.
let cases = [[50, 0.1, 1 / 60.0], [1e4, 0, 1 / 60.0], [1e4, 1e4, 1 / 60.0], [1e6, 1, 1.0], [1e9, 0, 1 / 60.0], [1e12, 1e6, 0.1], [1e3, 1, 10.0]];
for c in cases {
    for load in [0, 2] {
        reset();
        gravity(9.81); dt(c[2]); yes dynamic; no sleep;
        let strand = rope([0, 0, 0], [0, -1, 0], 11, #{ mass: 1.1, spring: [c[0], c[1]], damping: [3, 0] });
        let pin = attach(vertex(strand, 0));
        if load > 0 { attach(vertex(strand, 10), ball(0.05, #{ mass: load, position: [0, -1, 0], damping: [3, 3] })); }
        run(if c[2] < 0.05 { 480 } else { 200 });
        let stretch = 9.81 * (5.5 + 10 * load) / c[0];
        assert_near(-(position vertex(10) vol(strand)).y - 1, stretch, 0.01 * stretch + 2e-5, `${c} with ${load} kg`);
        assert_near(pin.force, 9.81 * (1.1 + load), 0.2, `${c} with ${load} kg`);
    }
}

// A jelly too stiff for explicit steps lands, and lies still on the ground.
reset();
gravity(9.81); ground(); yes dynamic;
let jelly = cube(1, #{ mass: 10, divisions: 3, spring: [1e13, 0], position: [0, 0.8, 0], rota: [0.2, 0, 0.1] });
run(180);
assert_near(jelly.position.y, 0.5 + jelly.radius, 2e-3);
assert(jelly.energy < 0.02, `${jelly.energy}`);
