// Rays stay right when there are many of them, and volumes fall, move, change, come and go in between.
gravity(9.81); yes dynamic;
let floor = ground();
let balls = [];
for i in 0..100 { balls.push(ball(0.5, #{ mass: 1, position: [2 * i, 5, 0] })); }
fn under(x) { raycast([x, 20, 0], [0, -1, 0]) }
fn check_all() {
    for b in balls {
        let hit = under(b.position.x);
        assert(hit.vol == b);
        assert_near(hit.point.y, b.position.y + 0.5, 1e-6);
    }
}
check_all();
let start = snapshot();
for frame in 0..4 { run(5); check_all(); }
for b in balls {
    let x = b.position.x;
    b.position = [x + 1, 3, 0];
    assert(under(x).vol == floor && under(x + 1).vol == b);
    let lid = cube(1, #{ position: [x + 1, 8, 0] });
    assert(under(x + 1).vol == lid);
    lid.sensor = true;
    assert(under(x + 1).vol == b);
    remove(lid);
    b.radius = 0.25;
    assert(under(x + 1.4).vol == floor);
}
restore(start);
check_all();

// A ray meets a shape whose vertices were moved just before it.
let block = cube(1, #{ position: [-5, 1, 0] });
assert_near(under(-5).point.y, 1.5, 1e-6);
for i in 0..block.vertices { let v = vertex(block, i); v.position += vec(-3, 2, 0); }
assert(under(-5).vol == floor);
assert_near(under(-8).point.y, 3.5, 1e-6);
