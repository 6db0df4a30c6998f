import "palettes" as p;

let ramp = ["red", rgb(0, 1, 0), [0, 0, 1]];
assert_near(p::sample(ramp, -2), rgb(1, 0, 0), 1e-6, "held before the start");
assert_near(p::sample(ramp, 0.25), rgb(0.5, 0.5, 0), 1e-6);
assert_near(p::sample(ramp, 0.5), rgb(0, 1, 0), 1e-6);
assert_near(p::sample(ramp, 9), rgb(0, 0, 1), 1e-6, "held after the end");
assert_near(p::sample(["white"], 0.7).g, 1, 1e-6, "one colour is a ramp");
assert_near(p::sample(["white"], 0.7).a, 1, 1e-6, "and is opaque");
assert_near(p::sample(["#ffffff00", "white"], 0.25).a, 0.25, 1e-6, "alpha is blended too");

fn luma(c) { 0.2126 * c.r + 0.7152 * c.g + 0.0722 * c.b }
for ramp in [p::EMBER, p::OCEAN, p::DUSK, p::MOSS] {
    for i in 0..20 { assert(luma(p::sample(ramp, (i + 1) / 20.0)) > luma(p::sample(ramp, i / 20.0)), "dark to light"); }
}
assert(luma(p::sample(p::BALANCE, 0.5)) > 0.9, "zero is near white");
assert_near(p::sample(p::WHEEL, 0), p::sample(p::WHEEL, 1), 1e-6, "the wheel closes");

let across = image(p::gradient(p::DUSK, 11, 3));
assert(across.dim == [11, 3]);
for x in 0..11 { assert_near(color pixel(x, 2) image(across), p::sample(p::DUSK, x / 10.0), 1e-6); }

let upward = image(p::gradient(["black", "white"], 3, 5, PI / 2));
assert_near(color pixel(0, 4) image(upward), "black", 1e-6);
assert_near(color pixel(2, 0) image(upward), "white", 1e-6);
assert_near(p::gradient(["black", "white"], 1, 1).mean, 0.5, 1e-6, "one pixel is the middle");

for wrong in [[], "red"] {
    let message = "";
    try { p::sample(wrong, 0.5); } catch (error) { message = `${error}`; }
    assert("array of one or more colours" in message, message);
}
