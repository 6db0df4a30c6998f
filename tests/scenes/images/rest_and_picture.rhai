// `color`, `rest` and `picture` each move what they should and leave the rest.
let im = image(4, 4, [0.25, 0.25, 0.25, 1]);
im.dynamic = 1;
im.spring = [100, 20];
color image(im) = 0.5, 0.5, 0.5, 0.5;
assert_near(im.rest.mean, [0.25, 0.25, 0.25, 0.5], 1e-6, "only a channel that is not dynamic is repainted");
picture image(im) = 0.5;
assert_near(im.color.mean.r, 0.75, 1e-6, "the offset is kept");
rest image(im) = 0.1;
assert_near(im.color.mean.r, 0.75, 1e-6, "the colour is kept");
yes dynamic; yes image;
run(180);
assert_near(im.color.mean, [0.1, 0.1, 0.1, 0.5], 1e-5);
