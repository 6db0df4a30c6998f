// A load that is far heavier than its support sinks by less than 2 mm and stays still, even if it was dropped there.
for trial in [[0.1, 100, 0.0], [1.0, 1000, 0.0], [1.0, 100, 1.0], [3.0, 100, 0.0]] { for is_round in [false, true] {
    reset(); gravity(9.81); ground(); no sleep; yes dynamic;
    let side = trial[0];
    let make = |options| if is_round { cylinder(side / 2, side, options) } else { cube(side, options) };
    make.call(#{ mass: 1, position: [0, side / 2, 0] });
    let rest = vec(0.1, 1.5, 0) * side;
    let load = make.call(#{ mass: trial[1], position: rest + vec(0, trial[2], 0) });
    run(150);
    assert_near(load.position, rest, 0.002, `${trial}, round: ${is_round}`);
    assert_near(load.speed, [0, 0, 0], 1e-3, `the speed of ${trial}, round: ${is_round}`);
} }

// However great the load, it does not press a plank through an edge.
reset(); gravity(9.81); yes dynamic; yes planar;
edge([-5, 0], [5, 0]);
let plank = rect(0.3, 0.05, #{ mass: 1, position: [0, 0.025] });
rect(1, 1, #{ mass: 50000, position: [0, 1] });
for frame in 0..60 { run(1); assert(plank.position.y > 0, "the plank went through"); }
