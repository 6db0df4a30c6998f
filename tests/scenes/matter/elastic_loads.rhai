// A block on the floor carries a rigid slab of 100 times its mass, is squeezed by FL/(EA), and comes to rest.
ground();
gravity(10); yes dynamic; no sleep;
let cases = [];
for (young, i) in [2e6, 5e7, 2e11] {
    let block = cube(0.2, #{ mass: 4, cell: 0.05, elasticity: [young, 0.0], damping_elastic: 1, position: [i, 0.1, 0] });
    cases.push([block, box(0.4, 0.1, 0.4, #{ mass: 400, damping: 30, position: [i, 0.25, 0] })]);
}
run(60);
for c in cases {
    let squeeze = 4020 * 0.2 / (c[0].elasticity[0] * 0.04);
    // Its centre sinks half as far as its top. The slab may rest as far off as the radius of a vertex.
    assert_near(0.1 - c[0].position.y, squeeze / 2, 0.03 * squeeze + 2e-5);
    assert_near(0.25 - c[1].position.y, squeeze, 1.1 * c[0].radius);
    assert(c[0].speed.length() < 5e-3 && c[1].speed.length() < 1e-3);
}
