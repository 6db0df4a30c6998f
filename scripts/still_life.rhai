// A still life in glass, metal and glaze, by the light of a window. A marble rolls through it.
//
//     simrun scripts/still_life.rhai --rays                 # pause it to see the rays
//     simrun scripts/still_life.rhai --rays --frames 60 --out still_life.png

import "solids" as solids;

// A hollow vessel whose outer radius at each part of its height is `radius`.
fn vessel(height, wall, radius, at, options) {
    let profile = [[0, 0]];
    for step in 0..=32 { profile.push([radius.call(step / 32.0), height * step / 32]); }
    profile.push([radius.call(1.0) - wall / 2, height + wall / 2]);
    for step in 0..=29 { let part = 1 - step / 32.0; profile.push([radius.call(part) - wall, height * part]); }
    profile.push([0, height * 3 / 32]);
    let made = solids::lathe(profile, options + #{ sides: 64 });
    made.position += at;
}

let wood = image(768, 768, |x, y| {
    let grain = noise(x / 260, y / 9, 3 * floor(y / 96)) + 0.4 * noise(x / 40, y / 2.5);
    mix("#4e2f1b", "#8a5a34", 0.5 + 0.4 * grain + 0.25 * noise(7.3 * floor(y / 96), 0.5)) * if y % 96 < 1 { 0.4 } else { 1.0 }
});
box(1.8, 0.04, 1.2, #{ position: [0, -0.02, 0], texture: wood, roughness: 0.28, shine: 0.6 });
box(3, 1.5, 0.04, #{ position: [0, 0.7, -0.5], color: "#5d6b6e", roughness: 1 });

vessel(0.3, 0.006, |h| 0.045 + 0.05 * sin(PI * min(1.25 * h, 1)) ** 2 - 0.022 * smoothstep(0.4, 0.8, h) + 0.02 * smoothstep(0.85, 1.1, h),
       vec(-0.12, 0, -0.14), #{ color: "#1f4f8f", roughness: 0.08 });
vessel(0.13, 0.003, |h| 0.033 + 0.01 * h, vec(0.06, 0.0002, 0.03), #{ glass: 1.5, color: "#f2fbf7" });
vessel(0.06, 0.003, |h| 0.04 + 0.065 * sqrt(h), vec(0.23, 0, -0.12), #{ metal: 1, roughness: 0.25, color: "#f0b48c" });

let peel = image(256, 128, |x, y| mix("#dd7410", "#e8981f", 0.5 + 0.5 * noise(x / 30, y / 30) + 0.2 * noise(x, y)));
for at in [[0.2, 0.048, -0.11], [0.272, 0.066, -0.135], [-0.23, 0.04, 0.04]] { ball(0.04, #{ position: at, texture: peel, roughness: 0.42 }); }
torus(0.022, 0.005, #{ position: [0.17, 0.005, 0.11], metal: 1, roughness: 0.12, color: "#ffd98a" });
ball(0.03, #{ position: [-0.06, 0.03, 0.08], metal: 1, roughness: 0, color: "#e8e8ec" });
ball(0.018, #{ position: [-0.16, 0.018, 0.17], mass: 0.06, speed: [0.2, 0, 0], glass: 1.5, color: "#8fe0b8" });

// A dim room, with a window of four panes to the left.
sky(picture(512, 256, |x, y| {
    let pane = abs(abs(x - 100) - 13) < 11.5 && abs(abs(y - 88) - 13) < 11.5;
    if pane { rgb(4.6, 4.5, 4.2) } else { mix("#8b9099", "#5a524b", y / 200) }
}));
view(#{ eye: [0.08, 0.27, 1.05], aim: [0.02, 0.115, 0], fov: 0.42, aperture: 0.012, shutter: 0.5, tone: "film", exposure: -0.3 });
gravity(9.81);
yes dynamic;
interaction(150);
