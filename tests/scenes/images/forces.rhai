// A standing force settles at F / k, one from F2 acts for a frame, and mass may differ by pixel.
let steady = image(3, 3);
steady.dynamic = 1;
steady.spring = [100, 20];
force image(steady) = 50, 25, 0;

let loose = image(2, 1);
loose.dynamic = 1;
loose.spring = [0, 0];
loose.tension = 0;
assert(loose.mass == 1);
mass pixel(1, 0) image(loose) = 4;
assert(type_of(loose.mass) == "picture");
fn F2() { if frame == 0 { force image(loose) = 60; } }

yes dynamic; yes image;
run(1);
assert_near((acc pixel(1, 0) image(loose)).r, 15, 1e-3);
run(179);
assert_near(steady.color.mean, [0.5, 0.25, 0, 1], 1e-4);
assert_near((speed pixel(0, 0) image(loose)).r, 1, 1e-5);
assert_near((speed pixel(1, 0) image(loose)).r, 0.25, 1e-5);
