import "games" as games;
import "../modules/expect" as expect;
for is_flat in [true, false] {
    let slab = |left, right, top, options| {
        let made = #{ position: [(left + right) / 2.0, top - 0.5, 0] } + options;
        if is_flat { rect(right - left, 1, made) } else { box(right - left, 1, 8, made) }
    };
    let begin = || {
        reset(); gravity(9.81); yes dynamic;
        if is_flat { yes planar; }
        games::character(#{ flat: is_flat })
    };

    // It climbs two steps, is stopped by a wall, and jumps to its height.
    let hero = begin.call();
    slab.call(-5, 20, 0, #{});
    slab.call(2, 20, 0.3, #{});
    let landing = slab.call(3, 20, 0.6, #{});
    slab.call(6, 20, 1.1, #{});
    games::walk(hero, 1);
    run(15);
    assert_near(hero.speed.x, 4, 0.01);
    run(105);
    assert_near(hero.position, [5.7, 1.5, 0], 0.005, `flat: ${is_flat}`);
    games::walk(hero, 0);
    assert(games::footing(hero) == landing);
    games::jump(hero);
    let highest = 0.0;
    for frame in 0..70 {
        run(1);
        if frame == 20 { games::jump(hero); }
        highest = max(highest, hero.position.y - 1.5);
    }
    assert_near(highest, 1.2, 0.01, "a second jump in the air does nothing");

    // It rides a lift that moves both ways, and a belt.
    hero = begin.call();
    let lift = slab.call(-1, 1, 0, #{ local: |me| move_to(me, [2 * (time + dt), -0.5 - 0.5 * (1 - cos(time + dt)), 0]) });
    run(30);
    let offset = hero.position - lift.position;
    run(90);
    assert_near(hero.position - lift.position, offset, 0.005);
    hero = begin.call();
    slab.call(-9, 9, 0, #{ speed_surface: [-1.5, 0, 0] });
    run(30);
    assert_near(hero.speed.x, -1.5, 0.01);

    // It stands still on a slope, and walks up it.
    hero = begin.call();
    slab.call(-20, 20, -0.2, #{ rota: [0, 0, 0.4] });
    run(40);
    let stood = hero.position;
    run(60);
    assert_near(hero.position, stood, 0.002);
    games::walk(hero, [1, 0, 0]);
    run(30);
    assert_near(hero.speed, [4, 4 * tan(0.4), 0], 0.05);
}
expect::error(|| games::character(#{ hight: 2 }), "no option");
expect::error(|| games::jump(ball(1)), "games::character");
