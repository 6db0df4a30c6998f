// Bindings are read and written, bodies can be changed, and the reaction can be read.
gravity(9.81); yes dynamic; yes planar; no collision;
let bar = rect(2, 0.1, #{ mass: 3 });
let other = rect(2, 0.1, #{ mass: 1 });
let c = constraint("body a, b  vector at  scalar length = 4  constraint { a.position + (relative a.rotation at) - b.position  a.rotation }");
assert(c["a"] == () && c["length"] == 4 && c.get_vector("at") == vec(0, 0, 0));
let message = "";
c.set_body("a", bar);
try { run(1); } catch (error) { message = error; }
assert(message.contains("`b` is not bound"), message);
c["b"] = WORLD;
c.set_vector("at", [-1, 0]);
run(5);
assert(c.get_body("a") == bar && c["b"] == WORLD && c.error < 1e-5);
assert_near(bar.position, [1, 0], 1e-5);
for (wanted, row) in [0, 3 * 9.81 * dt, 3 * 9.81 * dt] { assert_near(impulse(c)[row], wanted, 1e-4); }
assert_near(impulse(c, bar).linear, [0, 3 * 9.81 * dt], 1e-4);
assert_near(impulse(c, bar).angular, [0, 0, 0], 1e-4);
assert_near(impulse(c, WORLD).linear, [0, -3 * 9.81 * dt], 1e-4);

c["a"] = other;
remove(bar);
run(5);
assert_near(other.position, [1, 0], 1e-5);
remove(other);
assert(!exists(c));

// A vertex of a rope slides on a rail, and bears the rope.
reset(); gravity(9.81); yes dynamic;
let strand = rope([0, 0, 0], [0, -1, 0], 6, #{ mass: 0.6, speed: [1, 0, 0], spring: [500, 20] });
let rail = constraint("space 3  body top  constraint { top.position.y top.position.z }", #{ top: vertex(strand, 0) });
run(300);
assert_near(position vertex(0) vol(strand), [5, 0, 0], 1e-3);
assert_near(rail.force, 0.6 * 9.81, 0.01);
