// Every shape has the textbook volume and moments of inertia, from 1 cm to 100 m.
import "modules/kit" as kit;
fn check(name, b, volume, gyration) {
    b.density = 2;
    assert_near(b.mass / (2 * volume), 1, 1e-6, `${name}: mass`);
    for (axis, i) in [vec(1, 0, 0), vec(0, 1, 0), vec(0, 0, 1)] {
        if gyration[i] == () { continue; }
        b.speed_rota = axis;
        assert_near(dot(b.momentum_rota, axis) / (b.mass * gyration[i]), 1, 1e-6, `${name}: inertia ${i}`);
    }
}
for s in [0.01, 1.0, 100.0] {
    let q = s * s;
    let v = q * s;
    check("ball", ball(s), 4 * PI * v / 3, [0.4 * q, 0.4 * q, 0.4 * q]);
    check("box", box(s, 2 * s, 3 * s), 6 * v, [13 * q / 12, 10 * q / 12, 5 * q / 12]);
    check("cylinder", cylinder(s, 2 * s), 2 * PI * v, [7 * q / 12, q / 2, 7 * q / 12]);
    check("cone", cone(s, 2 * s), 2 * PI * v / 3, [0.3 * q, 0.3 * q, 0.3 * q]);
    check("capsule", capsule(s, 2 * s), 10 * PI * v / 3, [1.21 * q, 0.46 * q, 1.21 * q]);
    check("torus", torus(2 * s, s), 4 * PI * PI * v, [2.625 * q, 4.75 * q, 2.625 * q]);
    check("hull", hull([[0, 0, 0], [s, 0, 0], [0, s, 0], [0, 0, s], [0.1 * s, 0.1 * s, 0.1 * s]]), v / 6, [0.075 * q, 0.075 * q, 0.075 * q]);
    check("ell", kit::ell(s), 3 * v, [7 * q / 18, 7 * q / 18, 11 * q / 18]);
    check("compound", compound([cube(s, #{ density: 1 }), cube(s, #{ density: 1, position: [2 * s, 0, 0] })]), 2 * v, [q / 6, 7 * q / 6, 7 * q / 6]);
    check("disc", disc(s), PI * q, [(), (), q / 2]);
    check("rect", rect(s, 2 * s), 2 * q, [(), (), 5 * q / 12]);
    check("polygon", polygon([[0, 2 * s], [s, 2 * s], [s, s], [2 * s, s], [2 * s, 0], [0, 0]]), 3 * q, [(), (), 11 * q / 18]);
}
