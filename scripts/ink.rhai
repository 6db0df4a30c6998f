// A picture that dissolves in water, as ink does. Drag on it to stir.
//
//     simrun scripts/ink.rhai --out frames
//     simrun scripts/ink.rhai --out frames --set photo=portrait.jpg
//
// The picture floats on a transparent image. Ink is heavier than water, so it sinks in plumes.

// A sun over five ranges of hills.
fn landscape(x, y) {
    let color = mix("#e8452c", "#ffc15e", y / 130);
    color = mix(color, "#fff3d0", smoothstep(41, 39, hypot(x - 380, y - 85)));
    for (shade, k) in ["#e0708a", "#a8489a", "#5a3f9c", "#1f6f9f", "#0f8f86"] {
        let ridge = 95 + 27 * k + 34 * noise(x / (150 - 14 * k), k + 0.5) + 7 * noise(x / 31, k + 7.5);
        color = mix(color, shade, smoothstep(-1, 1, y - ridge));
    }
    color
}

let photo = param("photo", "");
let sheet = if photo == "" { picture(600, 240, |x, y| landscape(x, y)) } else { picture(photo) };
let scale = min(600.0 / sheet.width, 280.0 / sheet.height);
let source = image(ceiling(sheet.width * scale), ceiling(sheet.height * scale), sheet);
let left = 480 - source.width / 2.0;

let ink = image(960, 540, |x, y| {
    let color = color pixel(x - left, y - 40) image(source);
    let inside = min(min(x - left, left + source.width - x), min(y - 40, 40 + source.height - y));
    rgba(color.r, color.g, color.b, color.a * clamp(inside, 0.0, 1.0))
}, #{ border: "fixed", dynamic_flow: 1, viscosity: 6, damping_flow: 0.35, swirl: 0.1, blend: "multiply" });

// A faint stir decides where the plumes begin.
ink.flow = |x, y| vec(0, 14 * noise(x / 37, y / 60));

fn F2() { ink.rise = -param("weight", 320.0, #{ min: 0, max: 1000 }) * smoothstep(0.2, 1.2, time); }

display([image(960, 540, |x, y| mix("#fffdf6", "#e6edf0", y / 540)), ink]);
yes dynamic; yes image;
interaction(480);
