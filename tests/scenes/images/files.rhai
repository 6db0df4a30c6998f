// Saved values come back rounded and clamped, and `files` lists in natural order.
let im = image(2, 1, [0.2, 0.4, 0.6, 0.8]);
color pixel(1, 0) image(im) = 2, -1, 0.5;
for n in [10, 2, 1] { save(im, `shot/take${n}.png`); }
let names = files("shot/*.png");
assert(names.len() == 3);
for (n, i) in [1, 2, 10] { assert(names[i].ends_with(`take${n}.png`)); }

let back = image(names[0]);
assert_near(color pixel(0, 0) image(back), [0.2, 0.4, 0.6, 0.8], 1e-6);
assert_near(color pixel(1, 0) image(back), [1, 0, 0.5, 0.8], 0.002);
assert_near(picture(names[1]).mean, back.color.mean, 0);
