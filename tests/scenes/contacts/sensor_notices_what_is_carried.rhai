// A sensor reports scenery that a trajectory moves through it, but not scenery that has always stood inside it.
yes dynamic;
ground();
let lift = cube(1);
let gate = cube(1, #{ sensor: 1, position: [3, 0] });
traj(lift, "position", [[0, 0], [6, 0]], #{ duration: 1 });
let heard = [];
fn on_contact(c) { assert(c.a == gate && c.b == lift); heard.push(time); }
fn on_separate(c) { heard.push(time); }
run(60);
assert(heard.len() == 2);
assert_near(heard[0], 2.0 / 6, 0.02);
assert_near(heard[1], 4.0 / 6, 0.04);
