// Twenty coins, each turned and out of line, come to rest, also when they are dropped on each other.
for gap in [0, 0.0005] {
    reset(); gravity(9.81); ground(); no sleep; yes dynamic;
    let top = ();
    for i in 0..20 {
        let at = [0.001 * sin(2.0 * i), 0.002 * (i + 0.5) + gap * (i + 1), 0.001 * cos(3.0 * i)];
        top = cylinder(0.012, 0.002, #{ density: 8000, position: at, rota: [0, 0.7 * i, 0] });
    }
    run(90);
    assert_near(top.speed, [0, 0, 0], 1e-3);
    assert_near(top.position.y, 0.039, 0.001);
}
