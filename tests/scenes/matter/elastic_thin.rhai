// Elements do not lock. A cantilever sags by ρgAL⁴/(8EI) though it is one cell thick, or round, or made of steel.
gravity(9.81); yes dynamic; no collision;
let cases = [
    [box(0.5, 0.004, 0.02, #{ cell: 0.02 }), 2e11, 0.004 ** 2 / 12],
    [box(0.5, 0.05, 0.05, #{ cell: 0.05 }), 3e7, 0.05 ** 2 / 12],
    [cylinder(0.03, 0.5, #{ cell: 0.012, rota: [0, 0, PI / 2] }), 1e9, 0.03 ** 2 / 4],
];
for c in cases {
    let beam = c[0];
    beam.density = 2000; beam.elasticity = [c[1], 0.0]; beam.damping_elastic = 0.8;
    for i in 0..beam.vertices { if vertex(beam, i).position.x < -0.249 { attach(vertex(beam, i)); } }
}
run(45);
for c in cases {
    let tip = (position vertex(0..c[0].vertices) vol(c[0])).filter(|p| p.x > 0.247);
    let sag = -tip.reduce(|total, p| total + p.y, 0.0) / tip.len();
    assert_near(sag / (2000 * 9.81 * 0.5 ** 4 / (8 * c[1] * c[2])), 1, 0.06);
}
