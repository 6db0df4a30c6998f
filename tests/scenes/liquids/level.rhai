// The surface lies half a grain outside the particles, is level up to the walls, and does not come through them.
import "../modules/expect" as expect;

let grain = 0.02;
ground();
for side in [-1, 1] {
    box(0.002, 1, 0.42, #{ position: [side * 0.301, 0.5, 0] });
    box(0.62, 1, 0.002, #{ position: [0, 0.5, side * 0.201] });
}
let water = liquid(box(0.6, 0.2, 0.4, #{ position: [0, 0.1, 0] }), #{ grain: grain });
for place in [[0, 0], [0.123, 0.07], [0.297, 0], [-0.297, 0.197]] {
    assert_near(level(water, place[0], place[1]), 0.2, 0.08 * grain);
}
assert(level(water, 0.304, 0) == () && level(water, 0, -0.204) == ());
expect::error(|| level(water, 0), "level(liquid, x, z)");
expect::error(|| level(cube(1, #{ position: [9, 0, 0] }), 0, 0), "a liquid or sand");

// Disorder among the particles leaves no lumps.
for i in 0..water.vertices {
    position vertex(i) vol(water) += vec(random(-1.0, 1.0), random(-1.0, 1.0), random(-1.0, 1.0)) * 0.45 * grain;
}
let heights = [];
for i in 0..200 { heights.push(level(water, random(-0.29, 0.29), random(-0.19, 0.19))); }
assert_near(mean(heights), 0.2, 0.08 * grain);
assert(deviation(heights) < 0.05 * grain, `${deviation(heights) / grain}`);

// A drop counts only where nothing deeper lies under it.
position vertex(0) vol(water) = [0, 0.5, 0];
position vertex(1) vol(water) = [1, 0.5, 0];
assert_near(level(water, 0, 0), 0.2, 0.2 * grain);
assert_near(level(water, 1, 0), 0.5 + 0.6 * grain, 0.15 * grain);

// A jet that is one particle thick is unbroken, wherever it lies in the grid.
for offset in [0.0, 0.003, 0.007, 0.011] {
    let jet = liquid(box(0.4, grain, grain, #{ position: [0, 2 + offset, offset] }), #{ grain: grain });
    for i in 0..30 { assert_near(level(jet, -0.15 + 0.01 * i, offset), 2 + offset + 0.55 * grain, 0.3 * grain); }
}
assert(level(liquid(), 0, 0) == ());

reset();
yes planar;
chain([[-0.5, 1], [-0.5, 0], [0.5, 0], [0.5, 1]]);
let wave = liquid(polygon([[-0.5, 0], [0.5, 0], [0.5, 0.55], [-0.5, 0.45]]), #{ grain: 0.01 });
for x in [-0.498, -0.2, 0.0, 0.33, 0.498] { assert_near(level(wave, x), 0.5 + 0.1 * x, 0.004); }
assert(level(wave, 0.503) == ());
