// A slope below the angle of repose stands, and a steeper one slides until it is below it. A bed carries a ball.
fn final_slope(repose, slope) {
    reset();
    yes planar; gravity(9.81); yes dynamic;
    ground(#{ friction: 2 });
    let half = 0.15 / tan(slope);
    let heap = sand(polygon([[-half, 0], [half, 0], [0, 0.15]]), #{ grain: 0.005, repose: repose });
    run(420);
    assert(heap.energy == 0, "it does not fall asleep");
    // The centre of a triangle lies at a third of its height.
    atan((3 * heap.position.y) ** 2 / (0.15 * half))
}
for repose in [0.4, 0.7] {
    assert_near(final_slope(repose, repose - 0.05), repose - 0.05, 0.02);
    assert_near(final_slope(repose, repose + 0.25), repose - 0.04, 0.07);
}

reset();
yes planar; gravity(9.81); yes dynamic;
chain([[-0.3, 0.3], [-0.3, 0], [0.3, 0], [0.3, 0.3]]);
sand(rect(0.6, 0.15, #{ position: [0, 0.075] }), #{ grain: 0.005 });
let stone = disc(0.04, #{ density: 2500, position: [0, 0.19] });
run(120);
assert(stone.position.y > 0.15 && stone.speed.length() < 1e-3);
