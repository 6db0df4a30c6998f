// A block of ice that stands on the bottom rises when it is flooded, and a stone stays.
yes planar; gravity(9.81); yes dynamic;
ground();
for side in [-1, 1] { plane([side, 0, 0], 0.4); }
let ice = rect(0.16, 0.08, #{ density: 917, position: [-0.15, 0.04] });
let stone = rect(0.16, 0.08, #{ density: 1200, position: [0.15, 0.04] });
liquid(rect(0.8, 0.3, #{ position: [0, 0.15] }), #{ grain: 0.01 });
run(240);
assert(ice.position.y > 0.22);
assert_near(stone.position.y, 0.04, 0.003);
