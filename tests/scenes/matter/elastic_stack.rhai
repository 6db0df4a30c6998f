// Solids rest on each other, soft on stiff and stiff on soft, and a snapshot of them replays exactly.
ground(); gravity(9.81); yes dynamic;
let tops = [];
for (pair, i) in [[1e6, 1e6], [1e9, 1e6], [1e6, 1e9], [1e9, 1e9]] {
    let options = #{ density: 1000, cell: 0.07, damping_elastic: 0.1 };
    box(0.4, 0.2, 0.4, options + #{ elasticity: pair[0], position: [i, 0.1, 0] });
    tops.push(cube(0.2, options + #{ elasticity: pair[1], position: [i + 0.02, 0.35, 0.01] }));
}
run(10);
let saved = snapshot();
run(30);
let ends = tops.map(|top| top.position);
for top in tops { assert_near(top.position.y, 0.3, 0.008); }
restore(saved);
run(30);
assert(tops.map(|top| top.position) == ends);
