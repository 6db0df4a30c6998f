// In wind a particle ends up with the air, less the √(2·m·g / (ρ·π·r²)) at which it sinks. So does a ball, and a speck.
gravity(9.81);
field(#{ wind: [3, 0, 0], density: 1.2 });
let things = [
    particles([[0, 0, 0]], #{ mass: 0.001, radius: 0.02 }),
    ball(0.02, #{ mass: 0.001, position: [0, 0, 1] }),
    particles([[0, 0, 2]], #{ mass: 1e-9, radius: 0.02 }),
];
let sheet = grid(5, 5, 1, 2, #{ mass: 0.5, position: [0, 0, 9], spring: [100, 0.1], speed: [3, 0, 0] });
yes dynamic;
run(600);
for it in things { assert_near(it.speed, [3, -sqrt(2 * it.mass * 9.81 / (1.2 * PI * 0.0004)), 0], 1e-4); }

// Falling from rest, v = v∞·tanh(g·t / v∞).
reset();
gravity(9.81);
field(#{ wind: [0, 0, 0], density: 1 });
let plate = box(1, 0.01, 2, #{ mass: 1 });
yes dynamic;
run(20);
assert_near(plate.speed.y, -sqrt(9.81) * tanh(sqrt(9.81) / 3), 1e-3);
