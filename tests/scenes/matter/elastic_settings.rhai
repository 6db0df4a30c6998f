// The order of `cell` and `elasticity` does not matter, and what cannot be done is refused with its reason.
import "../modules/expect" as expect;
let a = box(1, 0.2, 0.1);
a.cell = 0.05; a.elasticity = [1e6, 0.2];
let b = box(1, 0.2, 0.1, #{ elasticity: 1e6 });
assert(b.vertices > 1500 && b.vertices < 4000);
b.cell = 0.05;
assert(a.vertices == 21 * 5 * 3 && b.vertices == a.vertices);
a.elasticity = 2e6;
assert(a.elasticity == [2e6, 0.2] && b.elasticity == [1e6, 0.3]);

expect::error(|| { a.cell = 0.001; }, "about 20000000 elements");
expect::error(|| ball(1, #{ cell: 1e-9 }), "a `cell` of 0.048 would do");
expect::error(|| { a.elasticity = [1e6, 0.5]; }, "Poisson's ratio");
expect::error(|| { a.spring = 10; }, "no springs");
expect::error(|| cube(1, #{ spring: 10, elasticity: 1e6 }), "soft already");
expect::error(|| mesh([[0, 0, 0], [1, 0, 0], [0, 1, 0]], [[0, 1, 2]], #{ elasticity: 1e6 }), "closed mesh");
attach(vertex(a, 0));
expect::error(|| { a.cell = 0.1; }, "a link ends on");
assert(a.vertices == 21 * 5 * 3);
