// A pinned sheet that is drawn out slowly tears at the strain asked for, and then hangs slack.
for strain in [0.1, 0.3] {
    reset();
    let sheet = grid(6, 2, 1, 0.2, #{ mass: 0.1, spring: [100, 0.1], tear: strain });
    let hand = ball(0.01, #{ position: [0.5, 0, 0], collision: 0 });
    let pins = [0, 6].map(|i| attach(vertex(sheet, i)));
    for i in [5, 11] { attach(vertex(sheet, i), point(hand, (position vertex(i) vol(sheet)) - hand.position)); }
    traj(hand, "position", [[0.5, 0, 0], [1.5, 0, 0]], #{ duration: 10 });
    let whole = sheet.edges;
    let greatest = 0.0;
    yes dynamic;
    while sheet.edges == whole {
        for i in 0..5 { greatest = max(greatest, dist(position vertex(i) vol(sheet), position vertex(i + 1) vol(sheet)) / 0.2 - 1); }
        run(1);
    }
    assert(greatest <= strain && greatest > strain - 0.003, `${greatest}`);
    run(600);
    assert(pins[0].force < 0.5, `${pins[0].force}`);
}
