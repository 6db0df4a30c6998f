// However strong a motor is, it stalls at the stop of its joint.
for kind in ["slider", "hinge"] {
    for strength in [100, 1e6, 1e9, INF] {
        for way in [1, -1] {
            reset(); gravity(9.81); yes dynamic;
            let load = cube(0.2, #{ mass: 1 });
            let joint = anc(load, WORLD, #{ kind: kind, at: [0, 0, 0], axis: [0, 1, 0], motor: [way, strength], limit: [-0.5, 0.5] });
            run(15);
            assert_near(joint.travel, 0.25 * way, 0.01);
            run(45);
            assert_near([joint.travel, load.speed.y, load.speed_rota.y], [0.5 * way, 0, 0], 1e-4, `${kind} of ${strength}`);
        }
    }
}
