// An undamped slab heaves with the period 2π·√(draft / g), and neither dies down nor grows.
gravity(9.81); yes dynamic;
let still = fluid(#{ drag: [0, 0] });
let slab = box(4, 1, 4, #{ density: 400, position: [0, 0.2, 0], buoyancy: still });
let rises = [];
let top = 0.0;
for i in 0..3600 {
    let before = slab.position.y - 0.1;
    run(1);
    let now = slab.position.y - 0.1;
    if before < 0 && now >= 0 { rises.push(time - dt * now / (now - before)); }
    if i > 3000 { top = max(top, now); }
}
assert_near((rises[-1] - rises[0]) / (rises.len() - 1), TAU * sqrt(0.4 / 9.81), 1e-3);
assert_near(top, 0.1, 2e-4);

// Drag brings a sinking stone to g·(1 − 1/2) / (drag / 2), and along with the flow.
reset(); gravity(9.81); yes dynamic;
let stone = ball(0.1, #{ density: 2000, position: [0, -1, 0], buoyancy: fluid(#{ drag: [8, 1], flow: [2, 0, 0] }) });
run(300);
assert_near(stone.speed, [2, -9.81 / 8, 0], 1e-6);
