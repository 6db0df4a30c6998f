// Forces, damping and buoyancy on a uniform flow are exact, whenever they begin.
yes dynamic; yes image;
for border in ["wrap", "free"] {
    let im = image(20, 12, #{ border: border, dynamic_flow: 1, flow: [30, -10] });
    run(10);
    assert_near(flow pixel(0, 5) image(im), [30, -10, 0], 1e-3);
    im.force_flow = [60, 0];
    run(30);
    assert_near(flow pixel(19, 0) image(im), [60, -10, 0], 0.01);
    im.force_flow = 0;
    im.damping_flow = 2;
    run(30);
    assert_near(flow pixel(3, 3) image(im), vec(60, -10) * exp(-1.0), 0.01);
    im.damping_flow = 600;
    im.force_flow = [0, 1200];
    run(10);
    assert_near(flow pixel(3, 3) image(im), [0, 2, 0], 0.01);
    remove(im);
}

let smoke = image(16, 16, rgba(0.9, 0.6, 0.3, 0.5), #{ border: "wrap", dynamic_flow: 1, rise: 100 });
run(60);
assert_near(flow pixel(3, 3) image(smoke), [0, -30, 0], 0.01);

// In a closed tank the pressure bears the weight, and nothing moves.
let tank = image(16, 40, #{ border: "fixed", dynamic_flow: 1 });
let kicked = image(8, 8, #{ border: "wrap", dynamic_flow: 1 });
run(5);
tank.force_flow = [0, 50];
interaction func(2) = || if frame % 30 == 0 { kicked.force_flow = [600, 0]; };
run(30);
assert_near(pressure pixel(8, 30) image(tank), 50 * (30 - 19.5), 1);
assert_near(flow pixel(8, 30) image(tank), [0, 0, 0], 0.01);

// A force that is written in F2 lasts for that frame.
assert_near(flow pixel(1, 1) image(kicked), [10, 0, 0], 1e-3);
