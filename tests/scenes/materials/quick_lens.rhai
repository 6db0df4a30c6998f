// The light of a small lamp over the whole picture, and its root mean square distance from the middle along x and y.
fn spread() {
    let seen = image(shot(48, 48));
    let sums = vec();
    for y in 0..48 {
        for x in 0..48 {
            let level = (color pixel(x, y) image(seen)).g;
            let light = if level < 0.04045 { level / 12.92 } else { ((level + 0.055) / 1.055) ** 2.4 };
            sums += vec(1, (x - 23.5) ** 2, (y - 23.5) ** 2) * light;
        }
    }
    #{ light: sums.x, x: sqrt(sums.y / sums.x), y: sqrt(sums.z / sums.x) }
}
sky("black");
let lamp = ball(0.1, #{ color: 1, glow: 4, shine: 0, mass: 1 });
view(#{ eye: [0, 0, 5], aim: [0, 0, 0], fov: 2 * atan(0.24) });
let sharp = spread();

// What is in focus stays sharp. Elsewhere a point becomes a disc of A·f·|1/z − 1/focus| pixels, and no light is lost.
view(#{ aperture: 0.8 });
assert_near(spread().x, sharp.x, 0.05);
view(#{ focus: 2.5 });
let blurred = spread();
let diameter = 0.8 * 100 * (1 / 2.5 - 1 / 5.0);
assert_near(blurred.light / sharp.light, 1, 0.03);
assert_near(hypot(blurred.x, blurred.y), sqrt(2 * sharp.x ** 2 + diameter ** 2 / 8), 0.2);

// A streak of length s ends where the lamp is, so its mean square distance from there is s²/3.
view(#{ aperture: 0, shutter: 0.5 });
fps(10); gravity(0); yes dynamic;
lamp.position = vec(-1.2, 0, 0);
lamp.speed = vec(12, 0, 0);
run(1);
let streak = spread();
assert_near(streak.light / sharp.light, 1, 0.03);
assert_near(streak.x, sqrt(sharp.x ** 2 + 12.0 ** 2 / 3), 0.2);
assert_near(streak.y, sharp.y, 0.05);

// Bloom moves light outward.
view(#{ shutter: 0, bloom: 0.5 });
let bloomed = spread();
assert_near(bloomed.light / sharp.light, 1, 0.03);
assert(bloomed.x > 1.2 * sharp.x);
