// A raft displaces its own weight, also when it is a twentieth as dense as the water, and so does a hollow hull of steel.
yes planar; gravity(9.81); yes dynamic;
chain([[-0.5, 1], [-0.5, 0], [0.5, 0], [0.5, 1]]);
let water = liquid(rect(1, 0.3, #{ position: [0, 0.15] }), #{ grain: 0.01 });
let start = snapshot();
fn mean_height(body) {
    run(240);
    let sum = 0.0;
    for n in 0..120 { run(1); sum += body.position.y; }
    sum / 120
}
for part in [0.05, 0.3, 0.7] {
    let raft = rect(0.4, 0.1, #{ density: 1000 * part, position: [0.02, 0.36] });
    assert_near(mean_height(raft), 0.3 + 0.04 * part + 0.05 - 0.1 * part, 0.007);
    assert_near(raft.angle, 0, 0.03);
    restore(start);
}

let plates = [rect(0.4, 0.004, #{ density: 7800, position: [0, 0.31] })];
for side in [-1, 1] { plates.push(rect(0.004, 0.15, #{ density: 7800, position: [side * 0.198, 0.387] })); }
let hull = compound(plates);
let above_keel = hull.position.y - 0.308;
assert_near(mean_height(hull) - above_keel, 0.3 + hull.mass / 1000 * (1 - 1 / 0.4), 0.007);
