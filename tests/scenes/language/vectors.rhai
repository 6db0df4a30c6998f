// Vectors have arithmetic and geometry, and arrays serve in their place.
let v = vec(1, 2, 2);
assert(v * 2 == vec(2, 4, 4) && 2 * v == v + v && -v == v * -1 && v / 2 == vec(0.5, 1, 1));
assert(v + [1, 1] == vec(2, 3, 2) && vec(1, 2) == vec(1, 2, 0));
assert(length(v) == 3 && v.length == 3 && dot(v, [1, 1, 1]) == 5 && dist(v, [1, 2]) == 2);
assert_near(unit(v) * 3, v, 1e-15);
assert(cross([1, 0, 0], [0, 1, 0]) == vec(0, 0, 1));

let w = v;
w.x = 5;
w += v;
assert(w == vec(6, 4, 4) && v.x == 1, "a vector is a value");
