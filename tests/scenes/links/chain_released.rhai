// A chain of 50 links, released from level, holds 100 times a link's mass and stretches by less than 0.1%.
let along = vec(0.1, 0, 0);
for kind in ["rod", "ball", "hinge"] {
    reset(); gravity(9.81); no collision; yes dynamic;
    let last = WORLD;
    for i in 0..50 {
        let mass = if i == 49 { 100 } else { 1 };
        let next;
        if kind == "rod" {
            next = ball(0.02, #{ mass: mass, position: along * (i + 1) });
            rod(next, if i == 0 { vec(0, 0, 0) } else { last });
        } else {
            next = box(max(abs(along.x), 0.02), max(abs(along.y), 0.02), 0.02, #{ mass: mass, position: along * (i + 0.5) });
            anc(next, last, #{ kind: kind, at: along * i });
        }
        last = next;
    }
    let before = energy();
    let stretch = 0.0;
    for i in 0..120 {
        run(1);
        stretch = max(stretch, links().reduce(|sum, l| sum + abs(l.error), 0.0) / 5);
    }
    assert_near(stretch, 0, 0.001, `stretch with ${kind}`);
    assert_near((energy() - before) / (125 * 9.81 * 5), 0, 0.01, `energy with ${kind}`);
}
