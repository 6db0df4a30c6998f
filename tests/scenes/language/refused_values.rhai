// A setter refuses a bad value at once, and the old one stays.
import "../modules/expect" as expect;

let b = ball(1, #{ mass: 2, speed: [1, 0] });
let im = image(2, 2, "gray");
let before = color pixel(1, 1) image(im);
expect::error(|| b.mass = 0, "mass vol(1) cannot be 0: expected a finite number above 0");
expect::error(|| b.mass = INF, "mass vol(1) cannot be INF");
expect::error(|| b.density = -1, "density vol(1) cannot be -1");
expect::error(|| b.speed = [0.0 / 0.0, 0], "speed vol(1) cannot be [NaN, 0]");
expect::error(|| b.speed = [1, 2, 3, 4], "speed vol(1) cannot be [1, 2, 3, 4]: expected a vector of two or three");
expect::error(|| b.speed = "fast", `speed vol(1) cannot be "fast"`);
expect::error(|| b.energy = 1, "energy vol(1) can only be read");
expect::error(|| b.limit_speed = -1, "limit speed vol(1) cannot be -1");
expect::error(|| b.limit_position = [[1, 1, 1], [0, 0, 0]], "the first nowhere above the second");
expect::error(|| im.dynamic = 4, "dynamic image(1) cannot be 4");
expect::error(|| im.border = "open", `border image(1) cannot be "open": expected one of "free", "fixed", "wrap"`);
expect::error(|| im.mass = 0, "mass image(1) cannot be 0");
expect::error(|| im.color = |x, y| 1 / (1 - x * y), "color image(1) cannot be INF at pixel (1, 1)");
expect::error(|| { color pixel(2, 0) image(im) = 1; }, "color pixel(2, 0) image(1) is beyond the edge");
expect::error(|| fps(0), "`fps` cannot be 0");
expect::error(|| dynamic(0), "`dynamic` cannot be 0");
assert(b.mass == 2 && b.speed == vec(1, 0) && im.dynamic == 0 && fps == 60 && dynamic == 2);
assert_near(im.color.max, before, 0);
