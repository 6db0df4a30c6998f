// A morph: the sun over the dunes becomes the moon over the mountains.
//
//     simrun scripts/morph.rhai --out frames
//     simrun scripts/morph.rhai --out frames --set from=cat.jpg --set to=owl.jpg
//
// Each picture has a subject, and the morph carries one onto the other. For your own pictures, say where it is with
// --set from_x=0.4, and likewise from_y, from_size, to_x, to_y and to_size, all as fractions of the width or height.

import "easing" as easing;
import "palettes" as palettes;

// Five ridges under a glowing disc. `rough` runs from 0 for dunes to 1 for crags.
fn landscape(x, y, ramp, disc, rough) {
    let r = hypot(x - 768 * disc.x, y - 432 * disc.y) / (768 * disc.z);
    let tone = mix(0.25 + y / 520, 0.03 + y / 640, rough) + 0.3 * exp(-0.45 * r);
    tone += rough * smoothstep(0.76, 0.98, noise(x / 1.9, y / 1.9, 0.5)) * max(1 - y / 260, 0.0);
    tone = mix(tone, 1.02 - 0.08 * rough * (0.7 + noise(x / 26, y / 26) + 0.4 * noise(x / 8, y / 8)), clamp((1 - r) * 768 * disc.z, 0.0, 1.0));
    for i in 0..5 {
        let dune = 30 * noise(x / 230, i + 0.4);
        let crag = 75 * abs(noise(x / 170, i + 7.3)) + 11 * noise(x / 31, i + 0.5) + 3 * noise(x / 8, i + 0.5) - 34;
        let below = y - 250 - 36 * i - mix(dune, crag, rough);
        tone = mix(tone, mix(0.66, 0.36, rough) * (1 - 0.24 * i) + min(below / 600, 0.1), clamp(below, 0.0, 1.0));
    }
    palettes::sample(ramp, tone)
}

// A subject is a vector: x and y are its position, and z is its radius. For a picture from a file, the subject is in
// the middle by default.
fn subject(name, painted) {
    let usual = if param(name) == "" { painted } else { vec(0.5, 0.5, 2.5 * painted.z) };
    vec(param(name + "_x", usual.x), param(name + "_y", usual.y), param(name + "_size", usual.z, #{ min: 0.001 }))
}

let from_file = param("from", "");
let to_file = param("to", "");
let a = subject("from", vec(0.42, 0.38, 0.085));
let b = subject("to", vec(0.6, 0.29, 0.06));
let from = if from_file == "" { image(768, 432, |x, y| landscape(x, y, palettes::DUSK, a, 0)) } else { image(from_file) };
let to = if to_file == "" { image(768, 432, |x, y| landscape(x, y, palettes::OCEAN, b, 1)) } else { image(to_file) };

// The colour of a picture at (u, v), when its subject has been dragged from `home` to `now`.
fn dragged(im, home, now, u, v) {
    let offset = vec(u - now.x, v - now.y);
    let pull = smoothstep(0, 1, 1.2 - 1.8 * length(offset)) * smoothstep(0, 0.2, min(min(u, 1 - u), min(v, 1 - v)));
    let at = mix(vec(u, v), home + offset * (home.z / now.z), pull);
    color pixel(at.x * im.width, at.y * im.height) image(im)
}

// The morph moves the rest colours; the colours follow on their springs, which leaves a soft trail.
let screen = image(picture(from), #{ dynamic: 1, spring: [1200, 50], tension: 0 });
display(screen);

fn F2() {
    let t = easing::smooth((time - 0.1) / 1.6);
    let now = mix(a, b, t);
    if time > 1.75 { return; }
    rest image(screen) = |x, y| {
        let u = x / screen.width;
        let v = y / screen.height;
        let change = smoothstep(0, 0.5, 1.5 * t - v);       // from the top down, as night falls
        mix(dragged(from, a, now, u, v), dragged(to, b, now, u, v), change)
    };
}

yes dynamic; yes image;
interaction(130);
