// A column that collapses in a tank keeps its volume through a minute, comes to rest and falls asleep.
yes planar; gravity(9.81);
chain([[-0.203, 2], [-0.203, 0.004], [0.197, 0.004], [0.197, 2]]);
let water = liquid(rect(0.2, 0.6, #{ position: [-0.103, 0.304] }), #{ grain: 0.01 });
yes dynamic;
run(3600);
assert_near((water.position.y - 0.004) / 0.15, 1, 0.02);
assert_near((level(water, 0) - 0.004) / 0.3, 1, 0.02);
assert(water.energy == 0, "it does not fall asleep");
