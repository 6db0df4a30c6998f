// A flock of 2,000 birds. Each sees only its neighbours: it keeps its distance, stays with them, and matches their
// speed (Reynolds 1987, "Flocks, herds, and schools").
//
//     simrun scripts/flock.rhai

const BIRDS = 2000;
const SIGHT = 0.5;
const CRUISE = 2.2;

let places = [];
for n in 0..BIRDS { places.push(vec(random_normal(0, 2.6), random_normal(0, 1.2), random_normal(0, 1.6))); }
let birds = particles(places, #{ mass: BIRDS, radius: 0.022, color: "#1d1b2a", trail_each: 5 });
speed vertex(0..BIRDS) vol(birds) = |i, p| CRUISE * vec(noise(p.x / 2, p.y / 2), 0.4 * noise(p.y / 2, p.z / 2, 3), noise(p.z / 2, p.x / 2, 7)).unit();

field(#{ range: SIGHT, pair: |a, b| {
    let to = b.position - a.position;
    let separation = -0.1 / (dot(to, to) + 0.002);
    to * (0.5 + separation) + (b.speed - a.speed) * 0.3
} });

// Each bird also keeps its cruising speed, is pushed by gusts, and turns back toward a roost that wanders.
field(|p, v, t| {
    let home = vec(2.5 * sin(0.5 * t), 0.8 * sin(0.8 * t), 0) - p;
    let gust = vec(noise(p.y / 2, p.z / 2, t / 3), noise(p.z / 2, p.x / 2, t / 3 + 9), noise(p.x / 2, p.y / 2, t / 3 + 18));
    v * 2 * (CRUISE / (v.length() + 0.01) - 1) + 3 * gust + vec(home.x, 3 * home.y, home.z) * 0.06 * home.length()
});

background(image(64, 36, |x, y| mix("#6f86b8", "#f8c795", y / 36)));
view(#{ eye: [0, 0, 17], aim: [0, 0, 0] });
yes dynamic; no collision;
interaction(900);
