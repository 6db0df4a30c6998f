// Rings that are meshes hang in a chain, each by the inside of the one above: their centres are 2·(ring − tube) apart.
gravity(9.81); yes dynamic;
const AROUND = 24;
const ACROSS = 8;
let points = [];
let faces = [];
for i in 0..AROUND { for j in 0..ACROSS {
    let from_axis = 0.1 + 0.015 * cos(TAU * j / ACROSS);
    points.push([from_axis * cos(TAU * i / AROUND), from_axis * sin(TAU * i / AROUND), 0.015 * sin(TAU * j / ACROSS)]);
    faces.push([[0, 0], [1, 0], [1, 1], [0, 1]].map(|by| (i + by[0]) % AROUND * ACROSS + (j + by[1]) % ACROSS));
} }
let rings = [];
for i in 0..4 {
    rings.push(mesh(points, faces, #{ position: [0, -0.15 * i, 0], rota: [0, 1.65 * i, 0] }));
    if i > 0 { rings[i].density = 1000; rings[i].damping = 1; }
}
run(120);
for i in 1..4 { assert_near(dist(rings[i].position, rings[i - 1].position), 0.17, 0.002); }
