// Reading between pixels is bilinear, and beyond the edge gives the nearest pixel.
let im = image(3, 2);
assert(im.width == 3 && im.height == 2);
assert_near(color pixel(2, 1) image(im), [0, 0, 0, 1], 0);
color image(im) = |x, y| rgb(x, y, x * y);
assert_near(color pixel(1.5, 0.25) image(im), [1.5, 0.25, 0.375, 1], 1e-6);
assert_near(color pixel(-5, 9) image(im), [0, 1, 0, 1], 0);

color image(im) = |x, y| color pixel(x - 1, y) image(im);
assert((color pixel(2, 0) image(im)).r == 1, "a closure sees the old values");
