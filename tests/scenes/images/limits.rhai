// `limit color` and `limit acc` hold per channel, and a channel switched off stops.
fn pulled() {
    let im = image(2, 2);
    im.dynamic = 1;
    im.spring = [1000, 0];
    im.rest = [1, -1, 0];
    im
}
let fenced = pulled();
limit color image(fenced) = -0.25, 1.25;
let gentle = pulled();
limit acc image(gentle) = 0.5;
let halted = pulled();
fn F5() { assert(fenced.color.max.r <= 1.25 + 1e-6 && fenced.color.min.g >= -0.25 - 1e-6); }
yes dynamic; yes image;
run(2);
halted.dynamic = 0;
let caught = halted.color.mean;
run(58);
assert_near(gentle.color.mean, [0.25, -0.25, 0, 1], 1e-3);
assert_near(halted.color.mean, caught, 0);
