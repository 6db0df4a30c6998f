// A setter refuses a bad value at once, and the old one stays.
let b = ball(1, #{ mass: 2, speed: [1, 0] });
let im = image(2, 2, "gray");
let before = color pixel(1, 1) image(im);
let attempts = [
    || b.mass = 0,
    || b.mass = INF,
    || b.density = -1,
    || b.speed = [0.0 / 0.0, 0],
    || b.speed = [1, 2, 3, 4],
    || b.speed = "fast",
    || b.energy = 1,
    || b.limit_speed = -1,
    || b.limit_position = [[1, 1, 1], [0, 0, 0]],
    || im.dynamic = 4,
    || im.border = "open",
    || im.mass = 0,
    || im.color = |x, y| 1 / (1 - x * y),
    || { color pixel(2, 0) image(im) = 1; },
    || fps(0),
    || dynamic(0),
];
for (attempt, i) in attempts {
    let refused = false;
    try { attempt.call(); } catch { refused = true; }
    assert(refused, `attempt ${i}`);
}
assert(b.mass == 2 && b.speed == vec(1, 0) && im.dynamic == 0 && fps == 60 && dynamic == 2);
assert_near(im.color.max, before, 0);
