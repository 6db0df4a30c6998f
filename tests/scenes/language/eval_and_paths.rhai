// The whole language works inside `eval`.
import "../modules/expect" as expect;

let b = ball(1);
eval("mass vol(b) = .5; limit speed vol(b) = 3");
assert(b.mass == 0.5 && eval("limit speed vol(b)") == 3);
assert(eval(`eval("mass vol(${b.id}) * 2")`) == 1);
assert(eval("1 < INF"));
eval("let fresh = vol(1).mass");
assert(fresh == 0.5);
let help = 4;
assert(eval("help") == 4 && eval("") == ());
let caught = "";
try { eval("mas vol(b)"); } catch (error) { caught = error; }
assert(`${caught}`.contains("unknown word `mas`; did you mean `mass`?"), `${caught}`);

// An assignment reaches an object through whatever a call gives.
let string = rope([0, 5, 0], [1, 5, 0], 3);
vertex(string, 0).position = [0, 6, 0];
vertex(string, 0).position.x += 0.25;
assert_near(position vertex(0) vol(string), vec(0.25, 6, 0), 1e-12);
raycast([-5, 0, 0], [1, 0, 0]).vol.mass = 3;
assert(b.mass == 3);
volumes()[0].position.y = 0.125;
assert(b.position.y == 0.125);
expect::error(|| { raycast([-5, 0, 0], [1, 0, 0]).point.x = 3; }, "assigning to a part of it would change nothing");

// The name of a colour serves in arithmetic, except that `+` joins texts.
assert(rgb(1, 1, 1) - "red" == rgb("cyan") && "yellow" * rgb(0, 1, 1) == rgb("lime"));
assert(type_of(rgb(1, 1, 1) + "red") == "string");

// A density counts for the size that the other options give.
assert_near(ball(1, #{ density: 3, radius: 2 }).density, 3, 1e-12);

// An assignment also reaches an object through method calls, and `?.` skips it if a ray hits nothing.
volumes().filter(|v| v.id == 1)[0].mass = 5;
string.vertex(1).position = [0, 7, 0];
assert(b.mass == 5 && (position vertex(1) vol(string)).y == 7);
raycast([-50, 50, 0], [0, 1, 0])?.vol.mass = 3;
raycast([-50, 0.125, 0], [1, 0, 0])?.vol.name = "hit";
assert(volumes().some(|v| v.name == "hit"));

// A method changes what a phrase names.
data vol(b) = #{ list: [1] };
data vol(b).list.push(2);
assert(data vol(b).list.pop() == 2 && b.data.list == [1] && data vol(1, 2).len() == 2);
name vol(b) = "bob";
name vol(b).make_upper();
assert(b.name == "BOB");

// In a function, `eval` reaches the top-level variables, and keeps its own.
let total = 1;
let list = [];
fn add(code) { eval("let total = 0"); eval(code) }
fn read(name) { eval(name) }
add("push(list, 4)");
eval("let late = 8");
fn use_late() { late }
assert(read("total") == 1 && list == [4] && use_late() == 8);

// A mass that has become the same everywhere reads as a number.
let pond = image(4, 3);
for level in [3, 1] { mass pixel(0, 0) image(pond) = level; }
assert(pond.mass == 1);

// Reading through a method is no change to the world, and `eval` takes a trailing comma as any call does.
b.data = [1, 2];
b.dynamic = 1;
field(|p, v, t| vec(data vol(b).len(), 0, 0));
yes dynamic;
run(1);
assert(b.speed.x > 0 && eval("total",) == 1);
