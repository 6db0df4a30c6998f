// A title: gold letters drop into place, and glass letters fall on them and shatter.
//
// Add --rays for real glass, reflections and the blur of the lens:
//
//     simrun scripts/title.rhai --rays --out title.mp4
//     simrun scripts/title.rhai --set glass=SLOW --set gold=MOTION

import "easing" as easing;

let glass_text = param("glass", "LIGHT");
let gold_text = param("gold", "WEIGHT");
let shards = param("shards", 6, #{ min: 2, max: 40 });

// A dark studio with three soft lights: a long one overhead, a warm one behind the camera, and a cool one at the side.
fn soft_light(x, y, center_x, center_y, half_width, half_height) {
    smoothstep(1.3, 0.7, abs(x - center_x) / half_width) * smoothstep(1.3, 0.7, abs(y - center_y) / half_height)
}
sky(picture(256, 128, |x, y| {
    let overhead = 2.2 * soft_light(x, y, 128, 22, 60, 10);
    // Flat faces mirror the warm light, so its bands make highlights that wander over them as the camera moves.
    let bands = 0.7 + 0.3 * sin(0.45 * x + 0.5 * y);
    let warm = bands * (1.6 * soft_light(x, y, 20, 54, 34, 18) + 1.2 * soft_light(x, y, 244, 58, 24, 14));
    let cool = 2.0 * soft_light(x, y, 182, 48, 7, 16);
    let haze = 0.05 + 0.16 * soft_light(x, y, 128, 62, 22, 12);
    rgb(0.8 * haze + overhead + warm + 0.6 * cool, 0.9 * haze + overhead + 0.92 * warm + 0.8 * cool, 1.3 * haze + overhead + 0.8 * warm + cool)
}));
ground(#{ color: "#101218", roughness: 0.12, friction: 0.4 });

// Half of Earth's gravity reads as slow motion.
gravity(4.9);

let gold = letters(gold_text, #{
    depth: 0.24, align: "center", at: [0, 0.01, 0],
    color: "#ffd27a", metal: 1, roughness: 0.14,
});
let glass = letters(glass_text, #{
    depth: 0.2, align: "center", at: [0, 1.35, 0],
    color: "#e4f6ff", glass: 1.5, density: 2500, bounce: 0, friction: 0.3, dynamic: 0,
});
let gold_homes = gold.map(|letter| letter.position);
let glass_homes = glass.map(|letter| letter.position);

// The height of something that is dropped from 3.2 m, and keeps a quarter of its speed in each bounce. The gold follows
// this as scenery, since free letters would topple.
fn dropped(age) {
    let half = sqrt(2 * 3.2 / 4.9);
    let since_top = max(age, 0);
    while since_top > half && half > 0.01 {
        since_top -= 1.25 * half;
        half *= 0.25;
    }
    max(0.5 * 4.9 * (half ** 2 - since_top ** 2), 0)
}

// The glass is lowered from above the frame, hangs for a moment, and is let go from right to left.
fn F2() {
    for (letter, i) in gold { move_to(letter, gold_homes[i] + vec(0, dropped(time + 0.3 - 0.1 * i), 0)); }
    for (letter, i) in glass {
        if !exists(letter) || letter.dynamic == 1 { continue; }
        let left = 1 - easing::ease_out(clamp((time - 1.0 - 0.08 * i) / 1.1, 0, 1), 3);
        move_to(letter, glass_homes[i] + vec(0, 2.8 * left, 0), [0, 2.5 * left, 0]);
        if time > 3.0 + 0.11 * (glass.len() - 1 - i) {
            letter.dynamic = 1;
            letter.speed = vec(0, -1.5, 0.15);
            letter.speed_rota = vec(0.5, random(-0.6, 0.6), random(-0.6, 0.6));
        }
    }
    // The camera drifts across the front, and slowly closes in.
    let along = easing::smooth(time / 6.5);
    view(#{ eye: mix(vec(-2.6, 0.9, 7.2), vec(1.5, 0.75, 6.0), along), aim: [0, mix(1.05, 0.6, along ** 2), 0] });
}

fn on_contact(hit) {
    for letter in [hit.a, hit.b] {
        if letter !in glass || !exists(letter) || letter.dynamic == 0 { continue; }
        // Glass is under stress, which throws its pieces apart.
        for shard in shatter(letter, shards, #{ at: hit.point }) {
            shard.speed += (shard.position - hit.point) * 1.2 + vec(0, 0, random(-0.5, 1.1));
        }
    }
}

for letter in gold { letter.position += vec(0, 3.2, 0); }
for letter in glass { letter.position += vec(0, 2.8, 0); }
view(#{ fov: 28, aperture: 0.07, shutter: 0.5, bloom: 0.12, tone: "film" });
yes dynamic;
interaction(390);
