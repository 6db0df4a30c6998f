// A bar that hangs from its top stretches by ρgL²/(2E). A load F adds FL/(EA), and narrows it by Poisson's ratio.
gravity(10); yes dynamic; no collision;
let bars = [];
for young in [2e5, 7e10] {
    let bar = box(0.1, 0.6, 0.1, #{ density: 500, cell: 0.05, elasticity: [young, 0.25], damping_elastic: 0.7 });
    for i in 0..bar.vertices { if vertex(bar, i).position.y > 0.299 { attach(vertex(bar, i)); } }
    bars.push(bar);
}
// The vertices run along x, then y, then z: these are the middle of the foot, and two sides halfway up.
fn stretch(bar) { -0.3 - vertex(bar, 40).position.y }
fn width(bar) { vertex(bar, 59).position.x - vertex(bar, 57).position.x }
run(60);
for bar in bars { assert_near(stretch(bar) * bar.elasticity[0] / (500 * 10 * 0.36 / 2), 1, 0.03); }
gravity(0);
for bar in bars {
    for z in 0..3 { for x in 0..3 { force vertex(39 * z + x) vol(bar) = 0, -20.0 * [1, 2, 1][x] * [1, 2, 1][z] / 16, 0; } }
}
run(60);
for bar in bars {
    let strain = 20 / (bar.elasticity[0] * 0.01);
    assert_near(stretch(bar) / (0.6 * strain), 1, 0.03);
    assert_near((1 - width(bar) / 0.1) / strain, 0.25, 0.01);
}
