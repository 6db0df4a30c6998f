// Between two walls, a force gives Poiseuille's parabola and a moving wall Couette's straight line, at any viscosity and
// wherever the walls lie among the cells. Rows 0 to 4 are a wall, so the fluid is between y = 4.5 and y = 47.5.
for setup in [#{ cell: 1, viscosity: 600 }, #{ cell: 1, viscosity: 1e6 }, #{ cell: 3, viscosity: 600 }, #{ cell: 4, viscosity: 6000 }] {
    reset();
    let options = setup + #{ border: "wrap", dynamic_flow: 1, pin: |x, y| y < 5 };
    let pipe = image(24, 48, options + #{ force_flow: [setup.viscosity / 10.0, 0] });
    let sheared = image(24, 48, options + #{ flow: |x, y| [if y < 1 { 86 } else { 0 }, 0] });
    yes dynamic; yes image;
    run(150);
    for y in [12, 26, 40] {
        assert_near((flow pixel(7, y) image(pipe)).x, (y - 4.5) * (47.5 - y) / 20, 0.25, `${setup}`);
        assert_near(flow pixel(7, y) image(sheared), [2 * (y - 4.5), 0, 0], 0.2, `${setup}`);
    }
    assert_near(curl pixel(7, 26) image(sheared), -2, 0.01);
    assert_near(flow pixel(7, 0) image(sheared), [86, 0, 0], 1e-4);
}

// The same pipe with open ends.
reset();
let pipe = image(30, 21, #{ dynamic_flow: 1, viscosity: 60, pin: |x, y| y < 1 || y > 19, force_flow: [100, 0] });
yes dynamic; yes image;
run(300);
for x in [0, 15, 29] { assert_near((flow pixel(x, 10) image(pipe)).x, 100 * 9.5 * 9.5 / 120, 0.5); }
