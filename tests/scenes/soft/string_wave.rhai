// A pulse runs along a taut string at √(tension / mass per metre).
let n = 201;
let string = rope([0, 0, 0], [2, 0, 0], n, #{ mass: 0.201, spring: [2000, 0] });
position vertex(0..n) vol(string) = |i, p| [0.02 * i, 0.002 * exp(-(((i - 40) / 8.0) ** 2)), 0];
attach(vertex(string, 0));
let far = attach(vertex(string, n - 1));
dt(0.005); yes dynamic;
run(20);
let speed = sqrt(2000 * 0.01 / (0.001 / 0.02));
let heights = (position vertex(0..n) vol(string)).map(|p| max(p.y, 0) ** 2);
let middle = heights.reduce(|sum, h, i| sum + h * i * 0.02, 0) / heights.reduce(|sum, h| sum + h, 0);
assert_near(middle, 0.8 + speed * 0.1, 0.01);
assert_near(far.force, 20, 0.01);
