// A chaotic double pendulum keeps its energy within 1% of its depth for 20 s, on rods and as hinged bars.
for l in [10.0, 1.0, 0.2] {
    for bars in [false, true] {
        reset(); gravity(9.81); yes dynamic;
        if bars {
            let a = box(l, l / 20, l / 20, #{ mass: 1, position: [l / 2, 0, 0] });
            let b = box(l, l / 20, l / 20, #{ mass: 1, position: [1.5 * l, 0, 0] });
            anc(b, a, #{ kind: "hinge", at: [l, 0, 0] });
            anc(a, WORLD, #{ kind: "hinge", at: [0, 0, 0] });
        } else {
            let a = ball(l / 100, #{ mass: 1, position: [l, 0, 0] });
            rod([0, 0, 0], a);
            rod(a, ball(l / 100, #{ mass: 1, position: [2 * l, 0, 0] }));
        }
        let worst = 0.0;
        for i in 0..120 { run(10); worst = max(worst, abs(energy())); }
        assert_near(worst / (9.81 * l * if bars { 2 } else { 3 }), 0, 0.01, `${l} m, bars ${bars}`);
    }
}
