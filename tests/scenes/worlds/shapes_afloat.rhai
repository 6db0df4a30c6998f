// Every shape comes to displace its own weight, with the lift under its centre.
gravity(9.81); yes dynamic; no collision;
let sea = fluid(#{ drag: [4, 4] });
let corner = [[0, 0], [2, 0], [2, 0.5], [0.5, 0.5], [0.5, 1.5], [0, 1.5]];
let points = corner.map(|p| [p[0], p[1], 0]) + corner.map(|p| [p[0], p[1], 2]);
let faces = [[5, 4, 3, 2, 1, 0], [6, 7, 8, 9, 10, 11]];
for i in 0..6 { faces.push([i, (i + 1) % 6, (i + 1) % 6 + 6, i + 6]); }
let shapes = [
    mesh(points, faces), cylinder(1, 0.5), capsule(0.3, 1), cone(0.7, 0.6), torus(1, 0.3), rect(2, 0.3), polygon(corner),
    hull([[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1]]), compound([ball(0.5), cube(1, #{ position: [2, 0, 0] })]),
];
for shape in shapes { shape.density = 300; shape.rota = [0.2, 0.1, 0.3]; shape.buoyancy = sea; }
let jelly = box(2, 0.5, 2, #{ density: 300, divisions: 3, spring: [20000, 50], buoyancy: sea });
run(2400);
for shape in shapes + [jelly] {
    assert_near(shape.submerged * 1000 / shape.mass, 1, 1e-3, `${shape}`);
    assert_near(cross(shape.lift_center - shape.position, [0, 1, 0]), [0, 0, 0], 5e-3, `${shape}`);
}

// Half a ball, a disc and a tilted cylinder; and a context of a volume's own.
reset(); gravity(9.81);
let tilted = fluid(#{ plane: [3, 4, 0, 0] });
let halves = [ball(1), disc(1), cylinder(1, 2)];
buoyancy vol(halves) = tilted;
for (wanted, i) in [2 * PI / 3, PI / 2, PI] { assert_near(submerged vol(halves[i]), wanted, 1e-9); }
assert_near(lift center vol(halves[0]), vec(-0.6, -0.8, 0) * 3 / 8, 1e-9);
assert_near(lift center vol(halves[1]), vec(-0.6, -0.8, 0) * 4 / (3 * PI), 1e-9);
tilted.plane = |part, matrix, context| if context == () { false } else { [0, 1, 0, -(matrix * [0, context.above, 0]).y] };
buoyancy vol(halves[0]) = tilted, #{ above: 5 };
run(1);
assert_near(lift vol(halves[0]), [0, 9810 * 4 * PI / 3, 0], 1e-6);
assert(submerged vol(halves[1]) == 0);

// Soft shapes displace what their rigid twins do, and a compound floats as its parts did.
reset();
let deep = fluid(#{ level: 9 });
for shape in [torus(1, 0.2), disc(0.5), rect(1, 2)] {
    shape.buoyancy = deep;
    let rigid = shape.submerged;
    shape.spring = [100, 1];
    assert_near(shape.submerged, rigid, 1e-9, `${shape}`);
}
assert(compound([cube(1), ball(1, #{ buoyancy: deep })]).buoyancy == deep);
