// A flag in a gusty wind. Its picture is a dynamic image, with ripples of its own.
//
//     simrun scripts/flag.rhai --set wind=4

import "soft" as soft;
import "palettes" as palettes;

let emblem = image(300, 200, |x, y| {
    let field = palettes::sample(palettes::DUSK, 0.25 + 0.6 * y / 200);
    let sun = mix("#fff1c2", field, smoothstep(46, 48, hypot(x - 150, y - 105)));
    mix(sun, "#123c69", smoothstep(-1, 1, y - 140 - 7 * sin(x / 14)))
}, #{ dynamic: 1, refract: 120, spring: [4, 1.5] });
let drop = brush(emblem, #{ radius: 8, hardness: 0, color: "white" });
fn F2() { if frame % 40 == 0 { dab(drop, random(30, 270), random(140, 190)); } }

gravity(9.81);
ground();
cylinder(0.025, 3, #{ position: [-0.03, 1.5, 0], color: "#e9edf2", collision: 0 });
ball(0.05, #{ position: [-0.03, 3.03, 0], color: "gold", collision: 0 });
soft::flag(vec(0, 2.95, 0), 1.5, 1, #{ cells: 36, weight: 0.12, texture: emblem });
soft::gusts(vec(1, 0, -0.2) * param("wind", 8.0, #{ min: 0, max: 20 }), 0.3);

view(#{ eye: [1.3, 2.5, 3.2], aim: [0.65, 2.35, 0] });
yes dynamic; yes image;
interaction(600);
