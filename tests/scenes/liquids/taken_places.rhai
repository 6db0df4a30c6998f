// New liquid keeps out of solids, and out of the liquid that is there.
import "../modules/expect" as expect;

let water = liquid(#{ grain: 0.1 });
pour(water, cube(1));
pour(water, cube(1, #{ position: [0.5, 0, 0] }));
assert_near([water.vertices, water.mass, water.position.x], [1500, 1500, 0.25], 1e-9);
cube(0.4, #{ position: [5, 0, 0] });
pour(water, cube(1, #{ position: [5, 0, 0] }));
assert(water.vertices == 2500 - 64);
assert(volumes().len() == 2);

// What is poured is at rest, so the momentum stays.
water.speed = [0, 0, 2];
let momentum = water.momentum;
pour(water, cube(1, #{ position: [0, 5, 0] }));
assert_near(water.momentum, momentum, 1e-6);
assert_near(speed vertex(water.vertices - 1) vol(water), [0, 0, 0], 1e-12);

// A new liquid gives way in its first frame: to the ground, to a body made later, and to a smaller liquid.
reset();
ground();
let pool = liquid(cube(1, #{ position: [0, 0.3, 0] }), #{ grain: 0.1 });
cube(0.2, #{ position: [0.3, 0.5, 0] });
cube(0.2, #{ position: [0, 0.5, 0], sensor: 1 });
let oil = liquid(cube(0.2, #{ position: [-0.3, 0.5, 0] }), #{ grain: 0.1, density: 900 });
yes dynamic;
run(1);
assert_near([pool.vertices, pool.density, oil.vertices], [800 - 16, 1000, 8], 1e-9);

yes planar;
expect::error(|| run(1), "write `yes planar` before");
