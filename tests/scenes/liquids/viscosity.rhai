// A layer of depth d runs down a slope θ at the mean speed ρ·g·sin θ·d² / 3η (Nusselt), and slips freely without friction.
fn mean_speed(viscosity, friction) {
    reset();
    yes planar; yes dynamic;
    gravity(9.81 * sin(0.2), -9.81 * cos(0.2), 0);
    ground(#{ friction: friction });
    let layer = liquid(rect(1.2, 0.05, #{ position: [0, 0.025] }), #{ grain: 0.004166667, viscosity: viscosity });
    run(30);
    let middle = [];
    for i in 0..layer.vertices { if abs(vertex(layer, i).position.x - layer.position.x) < 0.1 { middle.push(vertex(layer, i).speed.x); } }
    mean(middle)
}
for viscosity in [10, 100] { assert_near(mean_speed(viscosity, 0.5) / (9810 * sin(0.2) * 0.0025 / 3 / viscosity), 1, 0.15); }
assert_near(mean_speed(10, 0) / (9.81 * sin(0.2) * 0.5), 1, 0.03);
