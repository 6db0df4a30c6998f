// A pond whose surface is a dynamic image. What falls in makes waves, and the waves rock what floats.
//
//     simrun scripts/pond.rhai

let ripples = image(160, 120, "#3f9cc4", #{ dynamic: 1, spring: [0.5, 0.5], tension: 1500 });
let water = fluid(#{ surface: ripples, size: [6, 4.5], height: 0.35, drag: [2, 2] });

let sand = image(128, 96, |x, y| mix("#c9b583", "#8f8562", 0.5 + 0.5 * noise(x / 6, y / 6)));
box(6.4, 0.2, 4.9, #{ position: [0, -0.8, 0], texture: sand });
for side in [-1, 1] {
    box(6.6, 1, 0.3, #{ position: [0, -0.35, side * 2.4], color: "#d8d2c4" });
    box(0.3, 1, 4.5, #{ position: [side * 3.15, -0.35, 0], color: "#d8d2c4" });
}

torus(0.36, 0.12, #{ density: 200, position: [-1.5, 0.05, 0.6], buoyancy: water, color: "#e8604c" });
box(1, 0.12, 0.6, #{ density: 450, position: [1.5, 0, -0.6], rota: [0, 0.5, 0], buoyancy: water, color: "#d9b27c" });
for i in 0..5 { cylinder(0.2, 0.03, #{ density: 400, position: [random(-2.5, 2.5), 0, random(1.2, 1.9)], buoyancy: water, color: "#4c9a45" }); }

fn F2() {
    if frame % 90 != 0 || frame > 1000 { return; }
    let is_stone = frame % 180 == 90;
    let look = if is_stone { #{ density: 2500, color: "#6f7682" } } else { #{ density: 400, color: hsv(random(), 0.7, 0.95) } };
    ball(0.2, look + #{ position: [random(-1, 1), 1.5, random(-1.2, 0.5)], buoyancy: water });
}

gravity(9.81);
view(#{ eye: [1.5, 4.2, 6.2], aim: [0, -0.4, 0] });
yes dynamic; yes image;
interaction(600);
