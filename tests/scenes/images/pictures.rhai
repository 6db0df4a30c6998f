// A picture is a copy with statistics, which can be blended and stretched to fit.
let ramp = image(5, 1);
ramp.color = |x, y| x / 4;
let copy = ramp.color;
ramp.color = "red";
assert_near([copy.min.g, copy.mean.g, copy.max.g], [0, 0.5, 1], 1e-6);
assert(images().len() == 1);

let blue = image(5, 1, "blue");
assert_near(mix(ramp.color, blue.color, 0.25).mean, [0.75, 0, 0.25, 1], 1e-6);
blue.color = mix(ramp.color, blue.color, copy);
assert_near(color pixel(3, 0) image(blue), [0.25, 0, 0.75, 1], 1e-6, "through a mask");

let large = image(50, 7);
large.color = copy;
assert_near([large.color.min.r, large.color.mean.r, large.color.max.r], [0, 0.5, 1], 0.05);
