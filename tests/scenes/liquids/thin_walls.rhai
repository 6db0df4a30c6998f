// A wall without thickness keeps two levels apart, and a cup that is shaken hard loses nothing through its sides.
yes planar; gravity(9.81); yes dynamic;
chain([[-0.3, 1], [-0.3, 0], [0.3, 0], [0.3, 1]]);
edge([0.004, 0], [0.004, 1]);
let water = liquid(rect(0.3, 0.4, #{ position: [-0.15, 0.2] }), #{ grain: 0.01 });
pour(water, rect(0.28, 0.1, #{ position: [0.16, 0.05] }));
run(240);
assert_near([level(water, -0.15), level(water, 0.15)], [0.395, 0.095], 0.008);
assert(water.energy / water.mass < 1e-4);

reset();
gravity(9.81); yes dynamic;
let corners = [];
for number in 0..8 { corners.push([number % 2 - 0.5, div(number, 2) % 2 - 0.5, div(number, 4) - 0.5].map(|it| 0.2 * it)); }
let shaker = mesh(corners, [[0, 2, 3, 1], [4, 5, 7, 6], [0, 1, 5, 4], [2, 6, 7, 3], [0, 4, 6, 2], [1, 3, 7, 5]]);
let drink = liquid(box(0.18, 0.08, 0.18, #{ position: [0, -0.05, 0] }), #{ grain: 0.015 });
traj(shaker, "position", [[0, 0, 0], [0.5, 0.3, 0], [-0.5, 0, 0.3], [0, 0, 0]], #{ duration: 0.5 });
traj(shaker, "rotation", [[0, 0, 0], [2, 1, 0], [0, 0, 0]], #{ duration: 0.5 });
run(60);
for p in position vertex(0..drink.vertices) vol(drink) { assert(max(abs(p.x), max(abs(p.y), abs(p.z))) < 0.1, `a drop at ${p}`); }
