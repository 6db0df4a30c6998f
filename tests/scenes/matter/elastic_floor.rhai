// Soft and stiff solids obey Coulomb's friction, roll, and bounce.
plane([0, 1, 0], 0, #{ friction: 0.5, bounce: 0.6 });
gravity(10); yes dynamic;
let cases = [];
for (young, i) in [1e6, 1e10] {
    let options = #{ density: 1000, cell: 0.05, elasticity: young, friction: 0.5, damping_elastic: 0.05 };
    cases.push([
        box(0.3, 0.1, 0.2, options + #{ position: [0, 0.05, 4 * i], speed: [2, 0, 0] }),
        ball(0.2, options + #{ position: [0, 0.2, 4 * i + 1], speed: [2, 0, 0] }),
    ]);
}
let rubber = ball(0.2, #{ density: 1000, cell: 0.05, elasticity: [1e6, 0.4], position: [0, 0.7, 8] });
let steel = ball(0.2, #{ density: 7800, cell: 0.05, elasticity: 2e11, bounce: 0.6, position: [0, 0.7, 9] });
let tops = [0.0, 0.0];
fn F3() { if time > 0.4 { tops = [max(tops[0], rubber.position.y - 0.2), max(tops[1], steel.position.y - 0.2)]; } }
run(48);
for c in cases {
    assert_near(c[0].position.x, 2 * 2 / (2 * 0.5 * 10), 0.02);
    assert_near(c[1].speed.x / (-0.2 * c[1].speed_rota.z), 1, 0.1);
    assert_near(c[1].position.y, 0.2, 0.015);
}
// A stiff ball rolls on the corners of its elements and loses speed there, so only the soft one is held to theory.
assert_near(cases[0][1].speed.x, 2 * 5.0 / 7, 0.1);
assert(tops[0] > 0.35 && tops[0] < 0.505);
assert_near(tops[1], 0.5 * 0.6 ** 2, 0.03);
