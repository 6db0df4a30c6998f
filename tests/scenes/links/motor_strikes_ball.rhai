// A paddle that a strong motor turns is a moving wall: a ball leaves it at (1 + bounce) times the speed of the point that hit.
for bounce in [0.5, 1] {
    reset(); yes dynamic;
    let paddle = box(2, 0.02, 0.1, #{ mass: 1, bounce: bounce, friction: 0, speed_rota: [0, 0, 3] });
    anc(paddle, WORLD, #{ kind: "hinge", at: [0, 0, 0], motor: [3, 1e9] });
    let b = ball(0.1, #{ mass: 0.1, bounce: bounce, friction: 0, position: [0.8, 0.15, 0] });
    run(4);
    let arm = sqrt(0.8 * 0.8 + 0.15 * 0.15 - 0.11 * 0.11);
    assert_near(b.speed.length(), (1 + bounce) * 3 * arm, 1e-3);
    assert_near(paddle.speed_rota.z, 3, 1e-4);
}
