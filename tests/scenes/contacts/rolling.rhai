// Round bodies roll down a slope at g sin θ / (1 + I / m r²), and keep rolling on the level however slowly.
import "modules/kit" as kit;
fn roller(kind, r) {
    let across = #{ mass: 2, position: [0, r, 0.3 * r], rota: [PI / 2, 0, 0], friction: 1 };
    switch kind {
        "ball" => [ball(r, across), 0.4],
        "cylinder" => [cylinder(r, 2 * r, across), 0.5],
        "capsule" => [capsule(r, 2 * r, across), 0.46],
        "torus" => [torus(0.8 * r, 0.2 * r, across), 0.67],
    }
}
for r in [0.01, 1.0, 50.0] { for floor in ["ground", "box", "mesh"] { for kind in ["ball", "cylinder", "capsule", "torus"] {
    if kind == "torus" && r != 1.0 { continue; }
    reset(); gravity(9.81 * sin(0.2), -9.81 * cos(0.2), 0); yes dynamic;
    kit::floor_of(floor, 6, max(2 * r, 0.3));
    let made = roller(kind, r);
    run(45);
    assert_near(made[0].speed / (0.75 * 9.81 * sin(0.2) / (1 + made[1])), [1, 0, 0], 0.01, `${kind} of ${r} m down a ${floor}`);
    gravity(9.81);
    made[0].position = vec(0, r, 0.3 * r);
    made[0].speed = vec(0.2 * r, 0, 0);
    made[0].speed_rota = vec(0, 0, -0.2);
    run(60);
    assert_near(made[0].speed / (0.2 * r), [1, 0, 0], 0.01, `${kind} of ${r} m slowly on a ${floor}`);
} } }
