// A block of wood that stands on the bottom rises when it is flooded, and a stone stays.
yes planar; gravity(9.81); yes dynamic;
ground();
for side in [-1, 1] { plane([side, 0, 0], 0.4); }
let wood = rect(0.16, 0.08, #{ density: 700, position: [-0.15, 0.04] });
let stone = rect(0.16, 0.08, #{ density: 1300, position: [0.15, 0.04] });
liquid(rect(0.8, 0.3, #{ position: [0, 0.15] }), #{ grain: 0.01 });
run(240);
assert(wood.position.y > 0.25);
assert_near(stone.position.y, 0.04, 0.003);
