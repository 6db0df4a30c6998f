// Two disc galaxies pass each other, throw out tidal tails, and merge. Every star attracts every other, with G = 1.
//
//     simrun scripts/galaxies.rhai
//     simrun scripts/galaxies.rhai --set stars=200000 --out galaxies.mp4

let count = div(param("stars", 30000), 2);
const CORE = 0.55;
const DISC = 0.45;
const SCALE = 0.32;
const SOFTENING = 0.12;

// A galaxy is a heavy core, and a disc of stars that thins out exponentially. `axis` is that of its spin.
fn galaxy(center, travel, axis, inner, outer) {
    let across = cross(axis, [1, 0, 0]).unit();
    let along = cross(axis, across);
    let places = [];
    for n in 0..count {
        let radius = -SCALE * ln(random(0.03, 1) * random(0.03, 1));
        let angle = random(0, TAU);
        places.push(center + (across * cos(angle) + along * sin(angle)) * radius + axis * random_normal(0, 0.015));
    }
    let stars = particles(places, #{ mass: DISC, radius: 0.012, blend: "add" });
    // Each star starts on a circle, about the mass that lies inside it.
    speed vertex(0..count) vol(stars) = |i, p| {
        let r = dist(p, center);
        let inside = CORE + DISC * (1 - (1 + r / SCALE) * exp(-r / SCALE));
        travel + cross(axis, p - center) * sqrt(inside / (r * r + SOFTENING * SOFTENING) ** 1.5)
    };
    let light = min(1, 4000.0 / count);
    color vertex(0..count) vol(stars) = |i, p| {
        let tint = mix(inner, outer, smoothstep(0.1, 0.9, dist(p, center)));
        [tint.r, tint.g, tint.b, light]
    };
    particles([center], #{ mass: CORE, speed: travel, radius: 0.03, color: inner, blend: "add" });
}

galaxy(vec(-2.1, 0, -0.7), vec(0.17, 0, -0.07), vec(0, -1, 0.15).unit(), "#ffd9a0", "#6f9dff");
galaxy(vec(2.1, 0, 0.7), vec(-0.17, 0, 0.07), vec(0.3, -1, -0.5).unit(), "#ffc890", "#ff7fa8");
field(#{ mutual: 1, softening: SOFTENING });

background("#04050c");
view(#{ eye: [0, 10, 5], aim: [0, 0, 0] });
yes dynamic; no collision; dynamic(1);
interaction(840);
