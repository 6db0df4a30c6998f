// Oil that starts under water ends above it.
yes planar; gravity(9.81); yes dynamic;
chain([[0, 1], [0, 0], [0.3, 0], [0.3, 1]]);
let oil = liquid(rect(0.3, 0.1, #{ position: [0.15, 0.05] }), #{ grain: 0.01, density: 800 });
let water = liquid(polygon([[0, 0.1], [0.3, 0.1], [0.3, 0.18], [0, 0.22]]), #{ grain: 0.01 });
run(900);
assert_near([water.position.y, oil.position.y], [0.05, 0.15], 0.008);
