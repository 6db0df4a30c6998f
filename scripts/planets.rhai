// Planets, a moon and a belt of rubble in orbit. The sun and the outer planet each attract through a field.
//
//     simrun scripts/planets.rhai

import "soft" as soft;

const SUN = 30.0;
let sun = ball(0.45, #{ color: [3, 2.2, 0.6], collision: 0 });
field(#{ center: sun, strength: SUN });

let planets = [];
for (it, i) in [[1.3, 0.07, "#c9b79c"], [2.1, 0.12, "#f2b134"], [3.1, 0.13, "#3f9ff0"], [5.9, 0.24, "#e8905c"]] {
    let planet = ball(it[1], #{ mass: 1, color: it[2], trail: to_int(30 * it[0] ** 1.5), position: it[0] * vec(cos(2.2 * i), 0, sin(2.2 * i)) });
    planets.push(soft::orbit(planet, sun, SUN));
}
field(#{ center: planets[3], strength: 0.6 });
let moon = ball(0.05, #{ mass: 0.01, color: "white", trail: 150, position: planets[3].position + vec(0.45, 0, 0) });
soft::orbit(moon, planets[3], 0.6);

let rubble = [];
for i in 0..4000 {
    let angle = random(0, TAU);
    rubble.push(vec(cos(angle), random(-0.012, 0.012), sin(angle)) * (3.7 + random(0, 0.35) + random(0, 0.35)));
}
let belt = particles(rubble, #{ mass: 1, radius: 0.009 });
speed vertex(0..belt.vertices) vol(belt) = |i, p| cross([0, 1, 0], p).unit() * sqrt(SUN / p.length());
color vertex(0..belt.vertices) vol(belt) = |i, p| mix("#6f6a7d", "#d9cdb8", random());

background(image(1280, 720, |x, y| mix("#0a0d1c", "white", smoothstep(0.86, 1, noise(x * 0.71, y * 0.71)) * smoothstep(0.45, 0.9, noise(x / 3, y / 3, 5)))));
light(#{ direction: [-0.3, -0.6, -1], color: 0.95 });
view(#{ eye: [0, 6, 12], aim: [0, -0.7, 0] });
yes dynamic; no collision; dynamic(4);
interaction(900);
