// Row vectors and matrices are declared, bound, limited and given rates as scalars and vectors are.
import "../modules/expect" as expect;
yes dynamic; no collision;
let b = ball(0.1, #{ mass: 1 });
let c = constraint(`
    body b
    matrix m = [1 2 ; 0 4], zero
    rowvector r = [3 ; 5]
    limit m -10 [10 10 ; 10 20]
    limit r [0 ; 0] inf
    constraint (m + zero) * b.position - [r * [1 0] r.y]
`, #{ b: b });
run(5);
assert_near(b.position, [0.5, 1.25, 0], 1e-6);
assert(c["m"] == [[1, 2], [0, 4]] && c.get_matrix("zero") == [[0, 0], [0, 0]] && c.get_rowvector("r") == vec(3, 5, 0));
assert("m.xy" in describe(c) && "r.y" in describe(c));

c.set_matrix("m", [vec(2, 0, 0), [1, 15]]);
c["r"] = [4, 17];
run(5);
assert_near(b.position, [2, 1, 0], 1e-6);

for wrong in [3, [1, 2], [1, 0, 0, 1], [[1, 0]], [[1, 0], [0]], [[1, 0, 0], [0, 1, 0]], [[1, 0], [0, INF]]] {
    expect::error(|| { c["m"] = wrong; }, "an array of 2 rows, each of 2 numbers");
}
expect::error(|| c.set_vector("r", [1, 0]), "is a rowvector");
expect::error(|| constraint("matrix m = [1 2]  constraint 0"), "`m` is a matrix, but this is a vector");
expect::error(|| constraint("rowvector r = [1 2]  constraint 0"), "`r` is a row vector, but this is a vector");
expect::error(|| constraint("matrix m  constraint m"), "but found a matrix");
c["m"] = [[1, 11], [0, 1]];
expect::error(|| run(1), "component 2 of `m` is 11");

// In space, a matrix has three rows of three.
reset(); yes dynamic;
b = ball(0.1, #{ mass: 1 });
constraint("space 3  body b  matrix m  constraint m * b.position - [1 2 3]", #{ b: b, m: [[0, 1, 0], [0, 0, 1], [1, 0, 0]] });
run(5);
assert_near(b.position, [3, 1, 2], 1e-6);

// A matrix changes at its rate during a frame.
reset(); yes dynamic;
b = ball(0.1, #{ mass: 1 });
constraint("body b  matrix m -> [0 2 ; 0 0]  constraint b.position - m * [0 1]", #{ b: b });
run(1);
assert_near(b.position, [2 * dt, 0, 0], 1e-6);

// The keywords are not reserved.
c = constraint("scalar matrix = 2, rowvector = 3  constraint { 1 matrix rowvector }");
assert(c["matrix"] == 2 && c["rowvector"] == 3);
