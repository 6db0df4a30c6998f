// The cost of a frame of flows and of jelly: `simrun benches/moving_images.rhai --threads 2`.
// `--set only=jelly` runs one scene, and `--set photo=file.jpg` uses a picture of your own.
let only = param("only", "");
let photo = param("photo", "");
const K = TAU / 128;

/// Prints the median and the mean time of two seconds of frames. The time includes taking the image's look.
fn report(name, make) {
    if only != "" && only != name { return; }
    reset();
    let im = make.call();
    yes dynamic; yes image;
    let laps = [];
    for lap in 0..120 {
        let start = timestamp();
        run(1);
        picture(im);
        laps.push(start.elapsed * 1000);
    }
    laps.sort();
    print(`${name}: median ${fixed(laps[60], 1)} ms, mean ${fixed(laps.reduce(|sum, lap| sum + lap, 0.0) / 120, 1)} ms`);
}

fn shear_layers(border, radius) {
    let in_disc = |x, y| hypot(x - 256, y - 256) < radius;
    image(512, 512, |x, y| rgb(0.5, 0.5, 0.5) + 0.4 * rgb(sin(K * x), sin(2 * K * y), sin(K * (x + y))), #{
        border: border, dynamic_flow: 1, viscosity: 1, pin: in_disc,
        flow: |x, y| if in_disc.call(x, y) { vec(0, 0) } else { vec(120 * tanh(5 * sin(K * y)), 12 * sin(K * x)) },
    })
}

fn full_hd(options) {
    let colors = |x, y| hsv(0.5 + noise(x / 400, y / 400), 0.6, 0.6 + 0.3 * noise(x / 60, y / 60) + 0.1 * noise(x / 3, y / 3));
    if photo == "" { image(1920, 1080, colors, options) } else { image(1920, 1080, picture(photo), options) }
}

report("shear", || shear_layers("wrap", 0));
report("obstacle", || shear_layers("fixed", 40));
report("moving", || {
    let im = shear_layers("fixed", 0);
    interaction func(2) = || im.pin = |x, y| hypot(x - 100 - frame, y - 256) < 40;
    im
});
interaction func(2) = ();
report("ink", || full_hd(#{ border: "fixed", dynamic_flow: 1, rise: -300, swirl: 0.1, flow: |x, y| 200 * vec(sin(y / 100), sin(x / 100)) }));
report("jelly", || full_hd(#{ border: "fixed", dynamic_shift: 1, shift: |x, y| 20 * vec(sin(x / 70) * cos(y / 90), sin(y / 60 + x / 200)) }));
