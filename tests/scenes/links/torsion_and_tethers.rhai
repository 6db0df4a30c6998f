// A torsion spring swings at √(k / I); tethers and distance limits between free bodies keep momentum.
yes dynamic;
let top = ball(1, #{ mass: 2.5, rota: [0.3, 0.5, 0], spring_rota: [TAU * TAU, 0], speed_rota: [0, 0, TAU] });
let wound = ball(1, #{ mass: 2.5, position: [0, 5, 0], spring_rota: [10, 6], force_rota: 5 });
let a = ball(0.1, #{ mass: 1, position: [0, 10, 0] });
let b = ball(0.1, #{ mass: 4, position: [100, 10, 0] });
collision anc vol(a) = b, 0, 1, 2;
let near = ball(0.1, #{ mass: 1, position: [1, 20, 0] });
collision anc vol(near) = [0, 20, 0], 3, 1000, 4;
let c = ball(0.1, #{ mass: 1, position: [0, 30, 0], speed: [5, 0, 0] });
limit dist vol(c) = [0, 30, 0], 0, 0.01;
run(300);
assert_near(top.speed_rota, [0, 0, TAU], 0.02, "five whole swings");
assert_near(wound.angle, 0.5, 1e-3);
assert_near(a.speed, [10, 0, 0], 1e-6);
assert_near(b.speed, [-2.5, 0, 0], 1e-6);
assert_near(near.speed.x, 4, 0.07, "pushed out over 2 m");
assert_near(c.position, [0.01, 30, 0], 1e-6);
assert_near(c.speed.x, 0, 1e-6, "no speed is stored against a limit");
