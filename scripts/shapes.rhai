// Solids of every kind tumble onto a block whose top is a dynamic image. Each impact sends a ripple over it.
//
//     simrun scripts/shapes.rhai                     (drag them with the mouse)
//     simrun scripts/shapes.rhai --out shapes.mp4

let count = param("count", 28, #{ min: 1, max: 200 });

let tiles = image(384, 384, |x, y| {
    let line = min(abs(x % 48 - 24), abs(y % 48 - 24));
    mix("#e9fbff", mix("#3cc4d8", "#2277c4", (x + y) / 768), smoothstep(0.5, 2, line))
}, #{ dynamic: 1, refract: 160, tension: 9000, spring: [2, 1.6] });
let splash = brush(tiles, #{ radius: 9, hardness: 0, color: "white" });

gravity(9.81);
ground();
let block = box(3.4, 0.2, 3.4, #{ position: [0, 0.1, 0], color: "#f4f1ea" });
mesh([[-1.6, 0, -1.6], [-1.6, 0, 1.6], [1.6, 0, 1.6], [1.6, 0, -1.6]], [[0, 1, 2, 3]], #{ position: [0, 0.202, 0], texture: tiles, collision: 0 });

let makers = [
    || ball(0.24), || cube(0.38), || cone(0.24, 0.5), || torus(0.22, 0.08), || cylinder(0.17, 0.45), || capsule(0.13, 0.3),
    || ball(0.28, #{ color: "#7fe0ff70" }),
];
let solids = [];
for i in 0..count {
    let solid = makers[i % makers.len()].call();
    solid.density = 500;
    solid.bounce = 0.35;
    solid.rolling = 0.04;
    solid.position = vec(1.1 * cos(2.4 * i), 0, 1.1 * sin(2.4 * i)) * random(0.3, 1) + vec(0, 1 + 0.7 * i, 0);
    solid.rota = [random(-2, 2), random(-2, 2), random(-2, 2)];
    solid.limit_speed = 4;
    solids.push(solid);
}

fn on_contact(c) {
    if c.a == block && c.impulse > 8 { dab(splash, 192 + 120 * c.point.x, 192 + 120 * c.point.z); }
}

view(#{ eye: [3.4, 3.2, 5.6], aim: [0, 0.5, 0] });
yes dynamic; yes image;
interaction(480);
