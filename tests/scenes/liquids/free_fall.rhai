// A drop falls as a stone does and keeps its shape, however fast it gets. A field moves it as gravity does.
let drop = liquid(ball(0.05), #{ grain: 0.01 });
fn width() { (position vertex(0..drop.vertices) vol(drop)).reduce(|widest, p| max(widest, dist(p, drop.position)), 0.0) }
let before = width();
gravity(9.81); yes dynamic;
run(600);
assert_near(drop.position.y / (-0.5 * 9.81 * 100), 1, 1e-4);
assert_near(width(), before, 0.005);

reset();
let pushed = liquid(cube(0.1), #{ grain: 0.02 });
field(|p, v, t| vec(0.016, 0, 0));
yes dynamic;
run(60);
assert_near(pushed.position.x, 0.5 * 125 * 0.016 / pushed.mass, 1e-3);
