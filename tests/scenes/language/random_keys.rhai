// `random(key)` depends only on the key and the seed, and is spread evenly.

let first = random();
seed(0);
let at_key = random([3, 4]);
assert(random() == first, "a key must not move the sequence on");
assert(at_key == random([3.0, 4.0]) && at_key == random(vec(3, 4)) && random(0) == random(-0.0));
assert(at_key != random([4, 3]) && random([1, 2, 3, 4, 5, 6]) != random([1, 2, 3, 4, 5, 7]));
seed(1);
assert(at_key != random([3, 4]));

// The mean and the deviation of a uniform number are 1/2 and 1/√12, and neighbours do not correlate.
let values = [];
let products = [];
for i in 0..4000 {
    let value = random([i % 64, div(i, 64)]);
    assert(value >= 0 && value < 1);
    values.push(value);
    products.push((value - 0.5) * (random([i % 64 + 1, div(i, 64)]) - 0.5));
}
assert_near(mean(values), 0.5, 0.015);
assert_near(deviation(values), 1 / sqrt(12), 0.01);
assert_near(mean(products), 0, 0.004);
