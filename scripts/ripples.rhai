// Rain on a pond.
//
//     simrun scripts/ripples.rhai --out frames
//     simrun scripts/ripples.rhai --out frames --set photo=garden.jpg --set rain=12

import "effects" as effects;
import "palettes" as palettes;

const STONES = ["#39434a", "#7d8a8c", "#a8623f", "#d6b588", "#6b6a58", "#f0e6d2", "#b98a55", "#55636e"];

// A number from 0 to 1 that is always the same for one cell of a grid.
fn chance(i, j, salt) {
    let n = (i * 7.13 + j * 3.71 + salt) * (i * 2.39 - j * 5.87 + salt + 41.3);
    n - floor(n)
}

// Three layers of pebbles, fine to coarse. Each has one pebble, and its shadow, in each cell of a crooked grid.
fn pond_bed(x, y) {
    let kind = 0.5;
    let light = 0.4;
    for size in [17, 37, 76] {
        let u = x / size + 0.13 * noise(x / size, y / size, size);
        let v = y / size + 0.13 * noise(x / size, y / size, -size);
        for j in [floor(v - 0.5), floor(v + 0.5)] {
            for i in [floor(u - 0.5), floor(u + 0.5)] {
                let radius = 0.3 + 0.24 * chance(i, j, size);
                let dx = (u - i - 0.25 - 0.5 * chance(i, j, 1.7)) / radius;
                let dy = (v - j - 0.25 - 0.5 * chance(i, j, 2.9)) / radius;
                let r = length(vec(dx, 1.1 * dy + (chance(i, j, 3.3) - 0.5) * dx));
                let cover = clamp((1 - r) * radius * size, 0.0, 1.0);
                light *= 0.4 + 0.6 * smoothstep(0.75, 1.2, length(vec(dx - 0.12, dy - 0.16)));
                light = mix(light, 0.5 + 0.5 * sqrt(max(1 - r * r, 0.0)) - 0.2 * dx - 0.27 * dy, cover);
                if cover > 0.3 { kind = chance(i, j, size + 4.1); }
            }
        }
    }
    let color = palettes::sample(STONES, kind) * light * (1 + 0.09 * noise(x / 1.7, y / 1.7) + 0.1 * noise(x / 11, y / 6));

    // A net of sunlight in the shallows, and green water over the deep end.
    let depth = smoothstep(0, 1.25, x / 1500 + y / 900 + 0.15 * noise(x / 300, y / 300));
    let net = exp(-9 * abs(noise(x / 75 + 0.4 * noise(x / 50, y / 50, 9), y / 55, 5)));
    color *= rgb(1.2, 1.2, 1.05) + rgb(0.6, 0.55, 0.35) * net * (1 - depth);
    mix(color, rgb(0.0, 0.25, 0.31), 0.1 + 0.62 * depth)
}

let photo = param("photo", "");
let pond = if photo == "" { image(960, 540, |x, y| pond_bed(x, y)) } else { image(photo) };
let scale = max(sqrt(pond.width * pond.height) / 720, 0.25);   // keeps the look at any size

// The sky that the water mirrors: pale, and clear except towards the sun at the top left.
let glare = picture(pond.width, pond.height, "#e4f4ff");
glare.a = |x, y| 0.6 * (1 - 0.3 * x / pond.width - 0.7 * y / pond.height) ** 4;
let sky = image(glare);

// Both images carry the same waves. Only alpha is dynamic, which is a third of the work of red, green and blue.
// `refract` bends each picture by the slope of the waves: the bed a little, and the sky so much that any slope toward
// the sun glints.
dynamic image(pond, sky) = 2;
spring image(pond, sky) = 2, 0.9;
tension image(pond, sky) = (95 * scale) ** 2;
refract image(pond) = 130 * scale * scale;
refract image(sky) = 12000 * scale * scale;
display([pond, sky]);

let rate = param("rain", 7.0, #{ min: 0, max: 100 });          // drops a second
interaction func(2) = effects::rain([pond, sky], #{ rate: rate, radius: 30 * scale, strength: 2 });

yes dynamic; yes image;
interaction(240);
