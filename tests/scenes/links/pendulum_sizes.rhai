// From 1 cm to 100 m and at any mass, a pendulum released from level has the elliptic period and keeps its energy.
for trial in [[100.0, 5.0], [1.0, 1e6], [0.1, 1000.0], [0.01, 0.001]] {
    for hinged in [false, true] {
        reset(); gravity(9.81); yes dynamic;
        let l = trial[0];
        let m = trial[1];
        let bob = ball(l / 100, #{ mass: m, position: [l, 0, 0] });
        if hinged { anc(bob, WORLD, #{ kind: "hinge", at: [0, 0, 0] }); } else { rod(bob, [0, 0, 0]); }
        let period = 2.367842 * sqrt(l);
        let crossings = [];
        while crossings.len() < 6 && time < 8 * period {
            let last = bob.position.x;
            run(1);
            let x = bob.position.x;
            if last > 0 && x <= 0 { crossings.push(time + dt * x / (last - x)); }
        }
        assert_near((crossings[-1] - crossings[0]) / (crossings.len() - 1) / period, 1, 0.01, `period of ${l} m, hinged ${hinged}`);
        assert_near(energy() / (m * 9.81 * l), 0, 0.01, `energy of ${l} m, hinged ${hinged}`);
    }
}
