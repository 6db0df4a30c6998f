// A box spun about its middle axis flips over, and keeps its energy and angular momentum.
let b = box(1, 2, 3, #{ mass: 12, speed_rota: [0.01, 5, 0.01] });
let spin = b.momentum_rota;
let start = b.energy;
let flipped = false;
let axis = point(b, [0, 1, 0]);
fn F5() { if axis.position.y < -0.9 { flipped = true; } }
yes dynamic;
run(1200);
assert(flipped);
assert_near(b.momentum_rota, spin, 1e-6);
assert_near(b.energy / start, 1, 1e-3);
