// A skidding ball ends at 5/7 of its speed, rolling slows it by rolling × g, and spin resistance stops a spin.
for r in [0.01, 0.1, 5.0] { for m in [0.001, 1000] {
    reset(); gravity(9.81); yes dynamic;
    ground(#{ material: "cloth" });
    material("top", "cloth", #{ spin: 0.01 });
    let skid = ball(r, #{ mass: m, position: [0, r, 0], speed: [7, 0, 0] });
    let roll = ball(r, #{ mass: m, position: [0, r, 4 * r], speed: [1, 0, 0], speed_rota: [0, 0, -1 / r], rolling: 0.05 });
    let top = ball(r, #{ mass: m, position: [0, r, 8 * r], speed_rota: [0, 0.5 / r, 0], material: "top" });
    let creep = ball(r, #{ mass: m, position: [0, r, 12 * r], speed: [0.002, 0, 0], speed_rota: [0, 0, -0.002 / r] });
    run(60);
    assert_near(skid.speed.x, 5, 0.01, `skid ${r}`);
    assert_near(roll.speed.x, 1 - 0.4905, 0.005, `roll ${r}`);
    assert_near(top.speed_rota.y * r, 0.5 - 2.5 * 0.0981, 0.003, `spin ${r}`);
    run(180);
    assert_near(roll.position.x, 1 / 0.981, 0.01, `stopping distance ${r}`);
    assert_near(top.speed_rota.y, 0, 1e-6, `spin stops ${r}`);
    assert_near(creep.speed.x, 0.002, 2e-5, `a creeping ball is not at rest ${r}`);
} }
