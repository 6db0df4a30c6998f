// A brush with inertia, which takes its colours from a palette that keeps changing.
//
//     simrun scripts/dynamic_brush.rhai --out frames
//     simrun scripts/dynamic_brush.rhai --out last.png --set bristles=80
//
// Every bristle chases the same point on its own spring. The heavy ones swing wide, so the stroke fans out in the turns.

import "palettes" as palettes;

let canvas = image(960, 540, |x, y| mix("#161a33", "#05060d", hypot(x - 480, y - 270) / 550));

// The palette is a small dynamic image, stretched over the canvas. It starts displaced from its rest colours toward a
// second gradient, so its colours oscillate while the brush paints.
let paints = image(palettes::gradient(palettes::WHEEL, 64, 36, 0.3), #{ dynamic: 1, spring: [3, 0.1], tension: 60 });
color image(paints) = mix(paints, palettes::gradient(["#22d3ee", "#fff1c2", "#ff5a6e"], 64, 36, 1.2), 0.6);

// The path of the hand.
fn hand(t) { vec(480 + 290 * sin(2.1 * t - 1.2), 270 + 115 * sin(3.4 * t + 0.4)) }

let count = param("bristles", 36, #{ min: 1, max: 500 });
let bristles = [];
for i in 0..count {
    bristles.push(brush(canvas, #{
        radius: 1.5, hardness: 0, palette: paints, position: hand(0), down: true,
        dynamic: 1, mass: 0.3 + 2.6 * i / count, spring: [40, 6],
    }));
}

fn F2() { target brush(bristles) = hand(time); }

yes dynamic; yes image;
dynamic(6);     // a stroke is straight within a substep, so more of them make rounder curves
interaction(420);
