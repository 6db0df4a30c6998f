// The cost of path tracing: `simrun benches/rays.rhai --threads 2`. `--set only=triangles` runs one scene.
let only = param("only", "");

/// Prints the time of one picture at the default samples, with the denoiser.
fn report(name, width, height, make) {
    if only != "" && only != name { return; }
    reset();
    make.call();
    yes rays;
    let start = timestamp();
    shot(width, height);
    print(`${name}: ${fixed(start.elapsed, 2)} s`);
}

// A room that is open to the camera, with a lamp in its ceiling, a glass ball and a mirror ball.
report("room", 512, 512, || {
    for wall in [[0, -1, 0, "#ddd"], [0, 1, 0, "#ddd"], [0, 0, -1, "#ddd"], [-1, 0, 0, "#c44"], [1, 0, 0, "#4b4"]] {
        cube(2, #{ position: vec(wall[0], wall[1], wall[2]) * 2, color: wall[3], shine: 0 });
    }
    box(0.7, 0.01, 0.7, #{ position: [0, 1, 0], color: "white", glow: 8 });
    ball(0.35, #{ position: [0.45, -0.65, 0.35], glass: 1.5 });
    ball(0.35, #{ position: [-0.45, -0.65, -0.3], color: "white", metal: 1, roughness: 0 });
    sky("black");
    view(#{ eye: [0, 0, 3.8], aim: [0, 0, 0], fov: 38 });
});

// A sheet of a million triangles, in the built-in light.
report("triangles", 1280, 720, || {
    let hills = grid(708, 708, 8, 8, #{ color: "tan", collision: 0 });
    position vertex(0..hills.vertices) vol(hills) = |i, p| p + vec(0, 0.6 * noise(p.x, p.z) + 0.05 * noise(9 * p.x, 9 * p.z), 0);
    view(#{ eye: [0, 3, 6], aim: [0, 0, 0] });
});
