// At a Reynolds number of 100, a cylinder sheds vortices at a Strouhal number of 0.165 (Williamson 1996). The edges of a
// finite tunnel raise that a little.
for setup in [#{ size: 16, speed: 120, cell: 1 }, #{ size: 48, speed: 360, cell: 4 }] {
    reset();
    let d = setup.size;
    let u = setup.speed;
    let tunnel = image(18 * d, 12 * d, #{ dynamic_flow: 1, viscosity: u * d / 100.0, cell: setup.cell });
    let in_disc = |x, y| hypot(x - 6 * d + 0.5, y - 6 * d + 0.5) < d / 2;
    tunnel.pin = |x, y| x < 1 || in_disc.call(x, y);
    tunnel.flow = |x, y| if in_disc.call(x, y) { [0, 0] } else { [u, 0.5 * u * exp(-((x - 7 * d) ** 2 + (y - 6 * d) ** 2) / (d * d))] };
    yes dynamic; yes image;
    run(400);
    let crossings = [];
    let last = 1.0;
    while crossings.len() < 5 && frame < 800 {
        run(1);
        let sideways = (flow pixel(9 * d, 6 * d) image(tunnel)).y;
        if last < 0 && sideways >= 0 { crossings.push(time - dt * sideways / (sideways - last)); }
        last = sideways;
    }
    assert_near(4 / (crossings[4] - crossings[0]) * d / u, 0.168, 0.008, `${setup}`);
}
