// A flat shape is in plane stress: a cantilever sags by 3ρgL⁴/(2Eh²), and round and pointed shapes rest on a floor.
yes planar; gravity(9.81); yes dynamic;
plane([0, 1, 0], 1);
let beams = [];
let discs = [];
for (young, i) in [3e7, 1e10] {
    let beam = rect(1, 0.1, #{ density: 100, cell: 0.05, elasticity: [young, 0.4], damping_elastic: 0.7, position: [2 * i, 0, 0] });
    for j in 0..beam.vertices { if vertex(beam, j).position.x < 2 * i - 0.499 { attach(vertex(beam, j)); } }
    beams.push(beam);
    discs.push(disc(0.2, #{ density: 100, cell: 0.04, elasticity: young / 30, damping_elastic: 0.5, position: [2 * i, -0.75, 0] }));
}
let wedge = polygon([[5, -1], [5.6, -1], [5.1, -0.6]], #{ density: 100, cell: 0.04, elasticity: 1e6, damping_elastic: 0.5 });
let start = wedge.position;
run(60);
for beam in beams { assert_near(-vertex(beam, 41).position.y * beam.elasticity[0] / (1.5 * 100 * 9.81 / 0.01), 1, 0.03); }
for each in discs { assert_near(each.position.y, -0.8, 0.004); }
assert_near(wedge.position, start, 0.004);
