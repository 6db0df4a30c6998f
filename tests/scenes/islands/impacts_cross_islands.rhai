// A blow runs through a row of balls within one frame, though each begins that frame in an island of its own.
for count in [3, 40] {
    for sleeps in [false, true] {
        reset(); gravity(9.81); yes dynamic;
        let floor = ground();
        floor.friction = 0;
        let balls = [];
        for n in 0..count { balls.push(ball(0.1, #{ mass: 1, bounce: 1, friction: 0, position: [0.25 * n, 0.1, 0] })); }
        if sleeps { run(60); assert(balls[-1].speed.length() == 0); }
        // The blow crosses a gap of 5 cm for each ball, and then the last one flies on.
        let speed = 0.05 * count * 60;
        balls[0].speed = [speed, 0, 0];
        run(1);
        assert_near(balls[-1].speed.x, speed, 1e-6 * speed);
        assert_near(balls[-1].position.x, 0.25 * (count - 1) + 0.05, 1e-4);
        for n in 0..count - 1 { assert_near([balls[n].position.x, balls[n].speed.x], [0.25 * n + 0.05, 0], 1e-4); }
    }
}

// A ball that is struck from the side meets one that flies across its new path.
reset(); yes dynamic; fps(1);
let cue = ball(0.1, #{ mass: 1, bounce: 1, friction: 0, position: [-1.2, 0, 0], speed: [4, 0, 0] });
let struck = ball(0.1, #{ mass: 1, bounce: 1, friction: 0 });
cue.limit_speed = 100;
let far = ball(0.1, #{ mass: 1, bounce: 1, friction: 0, position: [4.2, 0, 0], speed: [-0.1, 0, 0] });
run(1);
assert_near(struck.position.x, 3, 1e-4);
run(1);
assert_near([cue.speed.x, struck.speed.x, far.speed.x], [0, -0.1, 4], 1e-6);

// A ball that is knocked into a sheet moves it in the same frame, whether or not the cue itself was bound for the sheet.
for (cue_mass, i) in [1, 1000] {
    reset(); yes dynamic; fps(20);
    let sheet = grid(9, 9, 1, 1, #{ mass: 1, spring: [200, 1], position: [0, 1, 0] });
    let speed = [30, 14][i];
    ball(0.1, #{ mass: cue_mass, bounce: 1, position: [0, -0.25, 0], speed: [0, speed, 0] });
    ball(0.1, #{ mass: 1, bounce: 1 });
    run(1);
    assert(sheet.speed.y > 1, `the sheet moves at ${sheet.speed.y}`);
    assert_near(momentum().y, cue_mass * speed, 1e-3);
}
