// A parallelogram of four hinges, three rows too many in space, swings like a pendulum and keeps its energy.
for flat in [false, true] {
    reset(); gravity(9.81); yes dynamic;
    if flat { yes planar; }
    let bar = box(2, 0.05, 0.05, #{ mass: 5, position: [1.6, -0.8, 0] });
    for x in [0.0, 2.0] {
        let arm = box(0.05, 1, 0.05, #{ mass: 1, position: [x + 0.3, -0.4, 0], rota: atan2(0.6, 0.8) });
        anc(arm, WORLD, #{ kind: "hinge", at: [x, 0, 0] });
        anc(arm, bar, #{ kind: "hinge", at: [x + 0.6, -0.8, 0] });
    }
    let before = energy();
    run(1200);
    assert_near((energy() - before) / (6 * 9.81 * 0.2), 0, 0.01, `energy, planar ${flat}`);
    assert_near(bar.rota, [0, 0, 0], 1e-4);
    for l in links() { assert_near(l.error, 0, 1e-4); }
}
