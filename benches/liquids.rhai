// The cost of liquids and sand: `simrun benches/liquids.rhai --threads 1`. `--set only=million` runs one scene.
let only = param("only", "");

/// Prints the mean time of a frame, which is not drawn.
fn report(name, frames, make) {
    if only != "" && only != name { return; }
    reset();
    gravity(9.81); ground();
    let made = make.call();
    yes dynamic; no sleep;
    let start = timestamp();
    run(frames);
    print(`${name}: ${made.vertices} particles, ${fixed(1000 * start.elapsed / frames, 1)} ms a frame`);
}

// A column of water collapses in a channel. A wider one has more particles, and the same motion.
fn dam(width, viscosity) {
    for wall in [[[1, 0, 0], 0], [[-1, 0, 0], 2.5], [[0, 0, 1], 0], [[0, 0, -1], width]] { plane(wall[0], wall[1]); }
    liquid(box(0.5, 1, width, #{ position: [0.25, 0.5, width / 2] }), #{ grain: 0.02, viscosity: viscosity })
}

report("dam", 30, || dam(0.48, 0.001));
report("wide", 30, || dam(1.6, 0.001));
report("million", 30, || dam(16, 0.001));
report("honey", 30, || dam(0.48, 10));
report("sand", 30, || sand(cylinder(0.1, 0.1, #{ position: [0, 0.05, 0] }), #{ grain: 0.005 }));
report("floats", 60, || {
    for side in [-1, 1] {
        box(0.01, 1, 0.42, #{ position: [side * 0.305, 0.5, 0] });
        box(0.62, 1, 0.01, #{ position: [0, 0.5, side * 0.205] });
    }
    for number in 0..6 { cube(0.08, #{ density: 500, position: [0.1 * number - 0.25, 0.4, 0.1 * (number % 3 - 1)] }); }
    liquid(box(0.6, 0.25, 0.4, #{ position: [0, 0.125, 0] }), #{ grain: 0.0125 })
});
