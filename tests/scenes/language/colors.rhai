// Colours come as constructors, names, hex codes, arrays and single numbers.
assert_near(hsv(0.5, 1, 1), rgb(0, 1, 1), 1e-6);
assert_near(mix("red", "blue", 0.25), rgb(0.75, 0, 0.25), 1e-6);
assert_near(rgb(0.1, 0.2, 0.3) * 2 + rgb(0.1, 0, 0), rgb(0.3, 0.4, 0.6), 1e-6);
assert(rgba(1, 0, 0, 0.5).a == 0.5 && rgb(1, 0, 0).a == 1);

let im = image(1, 1, [0, 0, 0, 0.5]);
for written in [
    ["#ff8800", [1, 136 / 255.0, 0, 0.5]],
    ["lime", [0, 1, 0, 0.5]],
    [0.25, [0.25, 0.25, 0.25, 0.5]],
    [[2, -1, 0], [2, -1, 0, 0.5]],
    [rgba(0, 0, 1, 0.75), [0, 0, 1, 0.75]],
] {
    color pixel(0, 0) image(im) = written[0];
    assert_near(color pixel(0, 0) image(im), written[1], 1e-6, `${written[0]}`);
}
