// A tap delivers its bore times its speed, however fine it is and wherever it goes.
import "../modules/expect" as expect;

for radius in [0.003, 0.007, 0.012, 0.03] {
    reset();
    yes dynamic;
    let water = liquid(#{ grain: 0.01 });
    let tap = emitter(#{ into: water, radius: radius, speed: [2, 0, 0] });
    run(30);
    assert_near(water.mass / (1000 * PI * radius ** 2 * 2 * time), 1, 0.02);
    assert_near([water.position.x, water.speed.x], [0.5, 2], 0.02);
    assert_near(tap.rate, PI * radius ** 2 * 2 / 1e-6, 1e-6);

    let count = water.vertices;
    let rate = tap.rate;
    tap.rate = 0;
    run(2);
    assert(water.vertices == count);
    tap.rate = rate;
    run(2);
    assert(water.vertices > count);
    assert_near(tap.radius, radius, 1e-12);
    expect::error(|| tap.spread = 0.1, "a tap");
    remove(water);
    run(1);
}

// A flat tap is a slot. This one moves, and its jet moves with it.
reset();
let water = liquid(#{ grain: 0.01 });
yes planar; yes dynamic;
let tap = emitter(#{ into: water, radius: 0.025, speed: -1 });
tap.local = |me| me.position = [time, 0, 0];
run(30);
assert_near(water.mass / (1000 * 0.05 * time), 1, 0.02);
assert_near(speed vertex(water.vertices - 1) vol(water), [1, -1, 0], 0.01);
