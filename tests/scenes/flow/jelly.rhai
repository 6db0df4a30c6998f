// A shift obeys the same equation as a colour, to the bit, with the image's mass, pins and border.
let options = #{ border: "fixed", mass: |x, y| 1 + x / 20, pin: |x, y| x == 30 && y < 20 };
let bump = |x, y| 5 * exp(-((x - 20) ** 2 + (y - 15) ** 2) / 20);
let colors = image(60, 40, options + #{ dynamic: 1, spring: [30, 0.5], tension: 900 });
let jelly = image(60, 40, options + #{ dynamic_shift: 1, spring_shift: [30, 0.5], tension_shift: 900 });
colors.color = |x, y| rgb(bump.call(x, y), 0, 0);
colors.force = rgb(0, 40, 0);
jelly.shift = |x, y| [bump.call(x, y), 0];
jelly.force_shift = [0, 40];

// Without springs, a shift keeps its speed. With a wrapping border the picture comes round again.
let belt = image(30, 4, |x, y| x / 30, #{ border: "wrap", speed_shift: [40, 0] });
yes dynamic; yes image;
run(60);
let miss = jelly.shift - picture(colors);
assert_near([miss.min.r, miss.max.r, miss.min.g, miss.max.g], [0, 0, 0, 0], 0);
assert_near((speed shift pixel(20, 15) image(jelly)).x, (speed pixel(20, 15) image(colors)).r, 0);
assert_near(shift pixel(30, 5) image(jelly), [0, 0, 0], 0);
assert_near((color pixel(5, 0) image(image(picture(belt)))).r, 25.0 / 30, 1e-3);

// Squeezed stripes turn grey instead of sparkling, and stripes across them stay sharp.
for squeeze in [1.6, 2, 3, 7.3, 40] {
    let im = image(400, 40, |x, y| rgb(x % 2, y % 2, 0), #{ border: "wrap" });
    im.shift = |x, y| [if abs(x - 200) < 100 { (200 - x) * (squeeze - 1) } else { 0.0 }, 0];
    let seen = image(picture(im));
    for x in 150..250 {
        assert_near((color pixel(x, 21) image(seen)).r, 0.5, 0.1, `squeeze ${squeeze}`);
        if squeeze < 10 { assert_near((color pixel(x, 21) image(seen)).g, 1, 1e-3); }
    }
    assert_near(color pixel(21, 20) image(seen), rgb(1, 0, 0), 0);
}

// The edge of a cut-out keeps its colour.
let cutout = image(20, 4, |x, y| if x < 10 { rgba(1, 1, 0, 1) } else { rgba(0, 0, 0, 0) }, #{ shift: [0.5, 0] });
assert_near(color pixel(10, 1) image(image(picture(cutout))), rgba(1, 1, 0, 0.5), 1e-4);
