// A soft link sags by g / ω² whatever it carries, and swings at its frequency when undamped.
for hertz in [1.0, 10.0] {
    for kind in ["rod", "attach", "ball", "weld", "wheel"] {
        reset(); gravity(9.81); yes dynamic;
        let b = ball(0.1, #{ mass: 7 * hertz, position: [0, -1, 0] });
        let l = switch kind {
            "rod" => rod([0, 0, 0], b),
            "attach" => attach(b),
            "wheel" => anc(b, WORLD, #{ kind: kind, at: b.position, suspension: [0, 1, 0] }),
            _ => anc(b, WORLD, #{ kind: kind, at: b.position }),
        };
        if kind != "wheel" { l.stiff = false; }
        l.frequency = hertz;
        run(240);
        assert_near((-1 - b.position.y) * pow(TAU * hertz, 2) / 9.81, 1, 0.01, `${kind} at ${hertz} Hz`);
        assert_near(l.force / (b.mass * 9.81), 1, 0.01, `load of ${kind} at ${hertz} Hz`);
    }
}
reset(); yes dynamic;
let b = ball(0.1, #{ mass: 3, speed: [TAU, 0, 0] });
attach(b, [0, 0, 0], #{ stiff: false, frequency: 1, damping: 0 });
run(315);
assert_near(b.position.x, 1, 0.02, "amplitude after five swings");
