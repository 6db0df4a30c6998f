// Letters have the measures of their font, are set as text is, and take their options one by one.
import "../modules/expect" as expect;

// The I of DejaVu Sans is a bar from 201 to 403 across and 1493 high, in an em of 2048.
for size in [0.002, 1, 300] {
    let bar = letters("I", #{ size: size, depth: 0.3 * size, density: 1000 })[0];
    let sides = vec(202.0 / 2048, 1493.0 / 2048, 0.3) * size;
    assert_near(bar.mass / (1000 * sides.x * sides.y * sides.z), 1, 1e-5);
    assert_near(bar.position / size, vec(302.0 / 2048, 0.5 * 1493 / 2048, 0), 1e-5);
    assert_near(bar.inertia.z / (bar.mass * (sides.x ** 2 + sides.y ** 2) / 12), 1, 1e-5);
}

// Spaces give no solid. A letter of several parts, or with a combining mark, gives one, and "fi" is no ligature.
assert(letters(" a\tb ").len() == 2 && letters("").len() == 0 && letters(2025).len() == 4);
assert(letters("iä%a\u0308fi").len() == 6);
let umlauts = letters("äa\u0308", #{ density: 1 });
assert_near(umlauts[0].mass / umlauts[1].mass, 1, 0.01);

// A V tucks under an A.
fn step(text) { let row = letters(text); row[1].position.x - row[0].position.x }
assert(step("AV") + step("VA") < step("AA") + step("VV") - 0.05);

// The last line stands on y = 0, and Hebrew runs to the left.
let lines = letters("I\n\nI", #{ size: 2 });
assert_near(lines[0].position - lines[1].position, vec(0, 5, 0), 1e-6);
assert_near(lines[1].position.y, 1493.0 / 2048, 1e-5);
assert(step("אב") < 0);

let centred = letters("HH", #{ align: "center", at: [10, 1, 2], id: 500, color: "red" });
assert_near(0.5 * (centred[0].position + centred[1].position), vec(10, 1 + 0.5 * 1493 / 2048, 2), 0.02);
assert(centred[1] == vol(501) && centred[1].color == centred[0].color);

let before = volumes().len();
expect::error(|| letters("a漢"), "the built-in font lacks `漢` (U+6F22)");
expect::error(|| letters("abc", #{ dept: 1 }), "`depth`");
expect::error(|| letters("abc", #{ depth: 1e-6 }), "within a factor of 1000");
expect::error(|| letters("abc", #{ id: 498 }), "500");
assert(volumes().len() == before);
