// A light rope keeps its length under a heavy pendulum, and carries an Atwood machine over a smooth peg.
gravity(9.81); yes dynamic;
let line = rope([0, 0, 0], [2 * sin(0.2), -2 * cos(0.2), 0], 21, #{ mass: 0.05 });
let bob = ball(0.05, #{ mass: 20, position: position vertex(20) vol(line) });
attach(vertex(line, 0)); attach(vertex(line, 20), bob);
fn F3() { if exists(bob) { assert_near(bob.position.length(), 2, 3e-3); } }
run(170);
assert_near(bob.position.x, 2 * sin(0.2), 0.005);

reset();
gravity(9.81); yes dynamic;
cylinder(0.3, 1, #{ rota: [PI / 2, 0, 0], friction: 0 });
let r = 0.31;
let length = 4 + PI * r;
let cord = rope([0, 0, 0], [length, 0, 0], 101, #{ mass: 0.01, radius: 0.01 });
position vertex(0..101) vol(cord) = |i, p| {
    let s = i * length / 100 - 2;
    if s < 0 { [-r, s, 0] } else if s < PI * r { [-r * cos(s / r), r * sin(s / r), 0] } else { [r, PI * r - s, 0] }
};
let loads = [[1, 0], [3, 100]].map(|it| ball(0.05, #{ mass: it[0], position: position vertex(it[1]) vol(cord) }));
attach(vertex(cord, 0), loads[0]); attach(vertex(cord, 100), loads[1]);
run(30);
assert_near(loads[1].speed.y, -4.905 / 2, 0.05);

// A load 10,000 times heavier than its rope swings without stretching it.
reset(); gravity(9.81); yes dynamic;
let twine = rope([0, 0, 0], [1, 0, 0], 10, #{ mass: 0.01 });
let anvil = ball(0.05, #{ mass: 100, position: [1, 0, 0] });
attach(vertex(twine, 0));
attach(vertex(twine, 9), anvil);
for i in 0..45 { run(1); assert_near(anvil.position.length(), 1, 0.01); }
assert(anvil.position.x < 0, `${anvil.position}`);
