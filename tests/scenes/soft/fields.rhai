// Each kind of field, on volumes and on vertices.
yes dynamic; no collision;
let a = ball(0.1, #{ mass: 2 });
let b = ball(0.1, #{ mass: 2, limit_force: 1 });
let left_out = ball(0.1, #{ mass: 1 });
let push = field(#{ force: [4, 0, 0], on: [a, b] });
run(60);
assert_near(a.position.x, 1, 1e-9);
assert_near(b.speed.x, 0.5, 1e-9);
no field; run(1); yes field; remove(push); run(1);
assert(a.acc.length() == 0 && left_out.speed.length() == 0);

// Two stars circle each other, with a field about each.
reset(); yes dynamic;
let stars = [-1, 1].map(|side| ball(0.1, #{ mass: 1, position: [side, 0, 0], speed: [0, side * PI / 2, 0] }));
for star in stars { field(#{ center: star, strength: PI * PI }); }
run(480);
assert_near(stars[1].position, [1, 0, 0], 3e-3);
assert_near(momentum(), [0, 0, 0], 1e-9);

reset(); yes dynamic;
field(#{ center: [0, 0, 0], axis: [0, 1, 0], strength: 3, law: 1 });
let speck = particles([[2, 7, 0]], #{ mass: 1 });
run(1);
assert_near(speck.acc, [0, 0, -1.5], 1e-3);

// A closure gives the same for a few places, which are interpreted, as for many, which are compiled.
reset(); yes dynamic;
let rate = TAU;
field(|p, v, t| if p.y > 100 { () } else { -rate * rate * vec(p.x, 0, 0) + vec(0, t, -v.z) });
let one = ball(0.1, #{ mass: 1, position: [1, 0, 0], speed: [0, 0, 1], collision: 0 });
let points = []; points.pad(64, [1, 0, 0]);
let many = particles(points, #{ mass: 64, speed: [0, 0, 1] });
run(60);
assert_near(one.position, [1, 1 / 6.0, 1 - exp(-1)], 1e-4);
assert_near(position vertex(9) vol(many), one.position, 1e-12);

field(|p, v, t| { one.mass = 5; [0, 0, 0] });
let refused = "";
try { run(1); } catch (error) { refused = `${error}`; }
assert(refused.contains("cannot change the world") && one.mass == 1, refused);
