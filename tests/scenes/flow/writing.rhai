import "../modules/expect" as expect;

let im = image(1100, 20, #{ dynamic_flow: 1, border: "wrap", flow: vec(10, 0) });
assert(im.cell == 3.0);
yes dynamic; yes image;
run(2);

// What is written reads back at once, however large the cells are.
flow pixel(4, 5) image(im) = 7, -3;
assert_near(flow pixel(4, 5) image(im), [7, -3, 0], 1e-5);
assert_near(flow pixel(5, 5) image(im), [10, 0, 0], 1e-4);
flow pixel(4, 5) image(im) += [3, 3];
im.flow += [0, 2];
im.flow *= 2;
assert_near([im.flow.min.r, im.flow.max.g], [20, 4], 1e-3);

// The flow outlives a change of the cells, and stays as it is once it is not dynamic.
run(1);
im.cell = 5;
run(1);
im.dynamic_flow = 0;
im.damping_flow = 5;
run(5);
assert_near(flow pixel(9, 9) image(im), [20, 4, 0], 1e-3);

// An interpreted closure may give two numbers too.
im = image(8, 8);
im.shift = |x, y| [x + random(0.0, 1e-9), 2];
assert_near(shift pixel(3.5, 0) image(im), [3.5, 2, 0], 1e-5);

expect::error(|| im.flow = 5, "expected a vector");
expect::error(|| im.flow = "red", "expected a vector");
expect::error(|| im.shift = [1e13, 0], "within ±1e12");
expect::error(|| im.flow = |x, y| [1 / x, 0], "at pixel (0, 0)");
expect::error(|| im.flow = |x, y| (), "expected a vector");
expect::error(|| flow pixel(8, 0) image(im) = [1, 0], "beyond the edge");
expect::error(|| im.cell = 0.5, "1 or more");
expect::error(|| im.viscosity = -1, "from 0");
expect::error(|| im.curl = 1, "only be read");
expect::error(|| image(1, 100000, #{ dynamic_flow: 1 }), "65536");
assert_near(shift pixel(3.5, 0) image(im), [3.5, 2, 0], 1e-5);

// A trajectory can drive a whole layer.
reset();
let driven = image(4, 4);
traj(driven, "shift", [0, vec(6, 0)]);
traj(driven, "flow", [[0, 2], picture(4, 4, |x, y| vec(x, 0, 0))]);
yes dynamic; yes image;
run(31);
assert_near(shift pixel(1, 1) image(driven), [3, 0, 0], 0.11);
assert_near(flow pixel(2, 1) image(driven), [1, 1, 0], 0.04);
expect::error(|| traj(driven, "flow", [0, |x, y| [x, y]]), "make a picture of a closure");
