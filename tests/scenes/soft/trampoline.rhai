// A sheet in a free frame throws a ball back, and momentum is kept. The ball is smaller than the gaps between the vertices.
let frame = box(2.4, 0.1, 2.4, #{ mass: 50, collision: 0 });
let sheet = grid(11, 11, 2, 2, #{ mass: 0.05, spring: [4000, 0], friction: 0 });
for i in 0..121 { if i % 11 % 10 == 0 || div(i, 11) % 10 == 0 { attach(vertex(sheet, i), point(frame, position vertex(i) vol(sheet))); } }
let b = ball(0.03, #{ mass: 2, position: [0.1, 0.3, 0.06], speed: [0, -5, 0] });
let start = #{ momentum: momentum(), energy: energy() };
let touches = 0;
fn on_contact(c) { touches += 1; assert(c.a == sheet && c.b == b && c.normal.y > 0.9); }
fn F3() { assert_near(momentum(), start.momentum, 1e-6); assert(energy() < 1.01 * start.energy, `${energy()}`); }
yes dynamic;
run(30);
assert(touches > 0 && b.position.y > frame.position.y);
assert_near(b.speed.y, 5 * 48 / 52.0, 0.3);
