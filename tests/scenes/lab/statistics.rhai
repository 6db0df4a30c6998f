// Sums, means, deviations, normal numbers, scientific notation and the counts of a histogram.
fn error_of(action) { let message = "no error"; try { action.call(); } catch (error) { message = `${error}`; } message }

assert(sum([]) == 0 && type_of(sum([1, 2])) == "i64" && sum([1, 2.5]) == 3.5);
assert(sum([1e16, 1.0, -1e16]) == 1 && sum([INF, 1]) == INF);
assert_near(sum([vec(1, 2, 3), [1, 1]]), [2, 3, 3], 0);
assert_near([[0, 0, 2], [1, 0, 0]].mean(), [0.5, 0, 1], 0);
assert(deviation([1e9 + 1, 1e9 + 3, 1e9 + 5]) == 2);
assert("needs 1 or more" in error_of(|| mean([])) && "needs 2 or more" in error_of(|| deviation([1])));
assert("item 1" in error_of(|| sum([1, ()])) && "expected a vector" in error_of(|| sum([vec(1, 2), 3])));
assert("too large" in error_of(|| sum([9223372036854775807, 1])));

let draws = [];
for i in 0..20000 { draws.push(random_normal(5, 2)); }
assert_near([mean(draws), deviation(draws)], [5, 2], 0.05);
assert_near(draws.filter(|x| abs(x - 5) < 2).len() / 20000.0, 0.6827, 0.01);
seed(0);
assert(random_normal(5, 2) == draws[0] && random_normal(3, 0) == 3);

assert(scientific(9.996, 2) == "1.00e1" && scientific(-1500, 1) == "-1.5e3" && scientific(-0.0, 0) == "0e0");

let bins = histogram([0, 1, 1, 2, 3, 4, -1, ()], #{ bins: 3, range: [0, 3] });
assert(bins.counts == [1, 2, 2] && bins.edges == [0.0, 1.0, 2.0, 3.0]);
assert_near(sum(histogram(draws, #{ bins: 40, range: [0, 10], density: true }).counts) * 0.25, 1, 1e-12);
assert(sum(histogram([7, 7, 7]).counts) == 3 && sum(histogram([]).counts) == 0);
assert("lower one first" in error_of(|| histogram([1], #{ range: [2, 1] })));
assert("as many ys as xs" in error_of(|| plot([1, 2], [1])) && ".keys()" in error_of(|| plot((), [1])));
