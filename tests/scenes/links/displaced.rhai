// A body that the script moves off its joint returns without being thrown; joined volumes collide unless ignored.
for kind in ["ball", "hinge", "slider", "weld"] {
    for away in [0.1, 50.0] {
        reset(); yes dynamic;
        let b = box(1, 0.1, 0.1, #{ mass: 1, position: [0.5, 0, 0] });
        let j = anc(b, WORLD, #{ kind: kind, at: [0, 0, 0] });
        run(5);
        b.position += vec(1, 1, 0.3) * away;
        b.rota = [2, 1, 0.5];
        run(180);
        assert_near(j.error, 0, 1e-3, `${kind} moved by ${away}`);
        assert_near(b.energy, 0, 1e-3, `energy of ${kind} moved by ${away}`);
    }
}
for ignore in [true, false] {
    reset(); yes dynamic;
    let a = cube(1, #{ mass: 1, position: [-2, 0, 0], speed: [4, 0, 0] });
    let j = anc(a, cube(1, #{ mass: 1 }), #{ kind: "slider", axis: [1, 0, 0] });
    assert(j.ignore);
    j.ignore = ignore;
    run(60);
    assert_near(a.speed.x, if ignore { 4 } else { 2 }, 4e-3);
}
