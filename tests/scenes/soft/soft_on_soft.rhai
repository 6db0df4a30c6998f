// Jellies stack, a box rests on a jelly, a jelly on a box that rests on the ground, and all the weight arrives there.
gravity(9.81); yes dynamic;
let floor = ground();
fn jelly(side, y) { cube(side, #{ mass: 2, divisions: 3, spring: [600, 1], position: [0, y, 0], damping: [2, 0] }) }
let base = box(1.4, 0.2, 1.4, #{ mass: 1, position: [0, 0.1, 0] });
let stack = [jelly(1, 0.75), jelly(0.7, 1.7), box(0.3, 0.2, 0.3, #{ mass: 1, position: [0, 2.3, 0] })];
run(300);
for (y, i) in [0.7, 1.55, 2.0] { assert_near(stack[i].position, [0, y, 0], 0.06); assert(stack[i].energy < 1e-3); }
assert_near(contacts(floor)[0].impulse * 60, 6 * 9.81, 0.6);

// A sheet that is folded over lies on itself.
reset(); gravity(9.81); yes dynamic;
ground();
let sheet = grid(21, 5, 2, 0.4, #{ mass: 0.2, spring: [50, 0.02], radius: 0.02, collision_self: 1, damping: [2, 0] });
position vertex(0..105) vol(sheet) = |i, p| if p.x < 0.01 { [p.x, 0.03, p.z] } else { [0.1 - p.x, 0.13, p.z + 0.01] };
run(120);
assert_near((position vertex(60) vol(sheet)).y, 0.06, 0.005);
