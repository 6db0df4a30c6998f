// Random numbers and noise keep to their ranges and follow the seed.
let first = [random(), random()];
seed(0);
assert([random(), random()] == first, "the seed starts at 0");
seed(1);
assert(random() != first[0]);

let sum = 0.0;
for i in 0..2000 {
    let x = random(2, 4);
    assert(type_of(x) == "f64" && x >= 2 && x < 4);
    sum += x;
    let n = noise(i * 0.37, x, 0.5);
    assert(abs(n) <= 1 && n == noise(i * 0.37, x, 0.5));
    assert_near(noise(i * 0.37 + 1e-4, x, 0.5), n, 1e-2, "noise is smooth");
}
assert_near(sum / 2000, 3, 0.05);
