// A bar that is stretched past `plastic` and let go keeps the excess. One that is stretched less keeps nothing.
yes dynamic; no collision;
let cases = [];
for material in [[1e5, 0.02], [2e11, 0.002]] {
    for factor in [0.8, 3.0] {
        let bar = box(0.4, 0.1, 0.1, #{ density: 1000, cell: 0.05, elasticity: [material[0], 0.3], plastic: material[1], damping_elastic: 0.5 });
        let jaws = [cube(0.01), cube(0.01)];
        for i in 0..bar.vertices {
            let p = vertex(bar, i).position;
            if abs(p.x) > 0.199 { attach(vertex(bar, i), point(jaws[if p.x < 0 { 0 } else { 1 }], p)); }
        }
        traj(jaws[1], "position", [[0, 0, 0], [0.4 * factor * material[1], 0, 0]], #{ duration: 0.8, law: "ease" });
        cases.push([bar, jaws[1], max(0, factor - 1) * material[1], material[1]]);
    }
}
run(70);
for c in cases { remove(c[1]); }
run(50);
for c in cases { assert_near((vertex(c[0], 44).position - vertex(c[0], 36).position).length() / 0.4 - 1, c[2], 0.12 * c[3]); }
