// A picture made of jelly, which an unseen finger prods. Drag on it to prod it yourself.
//
//     simrun scripts/jelly_picture.rhai --out frames
//     simrun scripts/jelly_picture.rhai --out frames --set photo=portrait.jpg

import "palettes" as palettes;

const GLAZES = ["#ffc15e", "#f2704b", "#d0467f", "#6a4bb0", "#2a8fbd", "#2fc4a8"];

// Glazed tiles, each with a ring of another colour.
fn tiles(x, y) {
    let column = floor(x / 60);
    let row = floor(y / 60);
    let at = vec(x % 60 - 29.5, y % 60 - 29.5);
    let shade = if (column + row) % 2 == 0 { 1.0 } else { 0.8 };
    let glaze = palettes::sample(GLAZES, (column + 1.4 * row) / 26.2) * shade;
    let ring = smoothstep(5, 3.8, abs(length(at) - 13 - 6 * noise(column / 3 + 0.3, row / 3 + 0.3)));
    let joint = smoothstep(27.3, 28.7, max(abs(at.x), abs(at.y)));
    mix(mix(glaze, "#fff6e6", ring), "#27203a", joint)
}

let photo = param("photo", "");
let jelly = if photo == "" { image(960, 540, |x, y| tiles(x, y)) } else { image(photo) };
let size = min(jelly.width, jelly.height);

// The frame holds the edges, and a wobble crosses the picture in about two seconds.
jelly.border = "fixed";
jelly.dynamic_shift = 1;
jelly.tension_shift = (0.6 * size) ** 2;

let finger = brush(jelly, #{ radius: size / 4.0, hardness: 0, push: 0.5, color: () });
let flick = vec(0, 0);

fn F2() {
    jelly.spring_shift = [param("stiffness", 25.0, #{ min: 0, max: 200 }), param("damping", 1.2, #{ min: 0, max: 10 })];
    let beat = frame % 75;
    if beat == 0 {
        let angle = random(0.0, TAU);
        finger.position = vec(random(0.25, 0.75) * jelly.width, random(0.3, 0.7) * jelly.height);
        flick = size / 60.0 * vec(cos(angle), sin(angle));
    }
    finger.position += flick;
    finger.down = beat < 10;
}

yes dynamic; yes image;
interaction(300);
