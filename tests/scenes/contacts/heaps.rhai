// A heap of any convex shape stays in its pen, gains no energy, and settles.
import "modules/kit" as kit;
for kind in ["box", "log", "capsule", "cone", "hull", "coin"] {
    reset(); seed(1); gravity(9.81); ground(); no sleep; yes dynamic;
    for side in [-1.2, 1.2] {
        box(0.4, 20, 3, #{ position: [side, 10, 0] });
        box(3, 20, 0.4, #{ position: [0, 10, side] });
    }
    let heap = [];
    for i in 0..45 {
        let body = if kind == "coin" { cylinder(0.25, 0.06) } else { kit::solid(kind, 0.4)[0] };
        body.density = 1000;
        body.position = vec(i % 3 - 1, div(i, 9) + 0.6, div(i, 3) % 3 - 1) * 0.65;
        body.rota = [random(-2, 2), random(-2, 2), random(-2, 2)];
        heap.push(body);
    }
    let before = energy();
    for frame in 0..300 {
        run(1);
        assert(energy() < 1.001 * before, `a heap of ${kind} gains energy`);
    }
    for at in heap.map(|body| body.position) { assert(abs(at.x) < 1 && abs(at.z) < 1 && at.y > 0.02, `a ${kind} is at ${at}`); }
    assert_near(heap.reduce(|sum, body| sum + body.speed.length(), 0.0) / heap.len(), 0, 0.02, `the mean speed of each ${kind}`);
}
