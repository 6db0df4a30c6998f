// A solid comes back from being crushed flat, and from being turned inside out.
yes dynamic; no collision;
let solids = [];
for young in [1e4, 1e9] {
    for squeeze in [0.0, -0.3] {
        let options = #{ density: 1000, cell: 0.05, elasticity: young, damping_elastic: 0.3 };
        for solid in [cube(0.2, options), ball(0.12, options)] {
            solids.push([solid, position vertex(0..solid.vertices) vol(solid)]);
            position vertex(0..solid.vertices) vol(solid) = |i, p| vec(p.x, squeeze * p.y, p.z);
        }
    }
}
run(120);
for entry in solids {
    let now = position vertex(0..entry[0].vertices) vol(entry[0]);
    for i in 0..now.len() {
        let j = (7 * i + 3) % now.len();
        assert_near((now[i] - now[j]).length(), (entry[1][i] - entry[1][j]).length(), 0.002);
    }
}
