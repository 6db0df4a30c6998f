// An alpha dissolve: an old map burns away and leaves the night sky.
//
//     simrun scripts/dissolve.rhai --out frames
//     simrun scripts/dissolve.rhai --out frames --set top=letter.jpg --set bottom=sea.jpg
//
// No callback runs from frame to frame. Alpha starts far above 1, by more in some places than in others, and a spring
// pulls it far below 0. Only the range from 1 to 0 is visible, so each pixel vanishes quickly, at its own moment.

import "palettes" as palettes;

// Noise with detail at five sizes.
fn clouds(x, y, salt) {
    let sum = 0.0;
    for k in [1, 2, 4, 8, 16] { sum += noise(x * k, y * k, salt + k) / k; }
    sum
}

fn old_map(x, y) {
    let height = clouds(x / 330, y / 330, 3.4) + 0.04;
    let paper = if height > 0 { mix("#ecd9a8", "#b9824a", height * 1.3) } else { mix("#b4cdbb", "#5f9396", -height * 1.5) };
    let contour = smoothstep(0.3, 0, abs(sin(height * 36))) * if height > 0 { 0.35 } else { 0.1 };
    let coast = smoothstep(0.012, 0.002, abs(height));
    let grid = if x % 120 == 60 || y % 120 == 30 { 0.2 } else { 0.0 };
    let age = 0.22 * (hypot(x - 480, y - 270) / 550) ** 3 + 0.035 * noise(x / 1.5, y / 2.5);
    mix(paper, "#4a2f1c", max(max(contour, coast), grid)) * (1 - age)
}

fn night(x, y) {
    let band = exp(-(((y - 400 + 0.3 * x) / 170) ** 2));
    let star = smoothstep(0.74, 1, noise(x / 1.7, y / 1.7, 0.5));
    palettes::sample(palettes::DUSK, band * (0.3 + 0.36 * clouds(x / 210, y / 210, 8.2))) * (0.45 + 0.5 * band) + star
}

let top = param("top", "");
let bottom = param("bottom", "");
let sheet = if top == "" { picture(960, 540, |x, y| old_map(x, y)) } else { picture(top) };
let w = sheet.width;
let h = sheet.height;
let behind = image(w, h, if bottom == "" { picture(960, 540, |x, y| night(x, y)) } else { picture(bottom) });

// How long each pixel lasts: longer the farther it is from where the fire starts, with noise for a ragged edge.
let fuse = picture(w, h, |x, y| hypot(x - 0.36 * w, y - 0.6 * h) / hypot(w, h) + 0.17 * clouds(5 * x / w, 5 * y / w, 0.6));
fuse = (fuse - fuse.min) / (fuse.max - fuse.min);

// A layer that dissolves later by `lag`, with a fading edge of width `soft`. Both are in the units of `fuse`, 0 to 1.
fn layer(colors, lag, soft) {
    let start = picture(w, h, colors);
    let end = start;
    start.a = (fuse + lag + 0.035) / soft;
    end.a = (lag - 0.55) / soft;
    let im = image(start, #{ dynamic: 2, tension: 0, spring: [1.2, 3.4] });
    rest image(im) = end;
    im
}

let glow = layer("#ff4a10", 0.065, 0.035);
let flame = layer("#ffe08a", 0.03, 0.008);
let soot = layer("#241008", 0.018, 0.004);
display([behind, glow, flame, soot, layer(sheet, 0.01, 0.045)]);

yes dynamic; yes image;
interaction(200);
