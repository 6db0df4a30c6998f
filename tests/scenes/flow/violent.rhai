// No speed, viscosity, border or shape makes the flow run away, or takes a colour out of its range.
fn energy_of(im) { let square = (im.flow * im.flow).mean; square.r + square.g }
for border in ["wrap", "fixed", "free"] {
    for setup in [[48, 40, 300, 0], [48, 40, 3e3, 0], [48, 40, 1e5, 1e18], [33, 7, 1e11, 0.01], [1, 9, 500, 3], [2, 1, 500, 0]] {
        reset();
        let speed = setup[2];
        let im = image(setup[0], setup[1], |x, y| x % 2, #{ border: border, dynamic_flow: 1, viscosity: setup[3] });
        im.flow = |x, y| speed * vec(noise(x / 7, y / 7, 0.5), noise(x / 7, y / 7, 9.5));
        // An open edge may go on letting in what was written there.
        let before = energy_of(im) * if border == "free" { 2 } else { 1.001 };
        yes dynamic; yes image;
        for round in 0..4 {
            run(30);
            assert(energy_of(im) <= before, `${border} ${setup}: ${energy_of(im) / before}`);
        }
        assert(picture(im).min.r >= 0 && picture(im).max.r <= 1);
    }
}
