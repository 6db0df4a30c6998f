// A pulse travels at √(T/m) pixels a second.
let im = image(200, 1);
im.dynamic = 1;
im.spring = [0, 0];
im.mass = 4;
im.color = |x, y| exp(-pow((x - 100) / 8, 2));
yes dynamic; yes image;
run(120);
for x in [40, 160] { assert_near((color pixel(x, 0) image(im)).r, 0.5, 0.01); }
assert_near((color pixel(100, 0) image(im)).r, 0, 0.01);
