// A script's own functions, variables and methods keep their meaning where they share a name with a built-in word.
fn sum(items) { "own sum" }
fn plot(x, y) { x + y }
fn fit(a, b) { a * b }
fn scientific(item, index) { item + index }
fn deviation() { this.len() }
let table = #{ mean: || 7, histogram: 2 };
let mean = 3;
fn twice() { 2 * mean }

assert(sum([1]) == "own sum" && plot(1, 2) == 3 && fit(2, 3) == 6 && [4, 5].deviation() == 2);
assert([[1]].map(sum) == ["own sum"] && [2, 3].reduce(fit, 1) == 6 && [5, 5].map(scientific) == [5, 6]);
assert(table.mean() == 7 && table.histogram == 2 && twice() == 6 && mean([mean, 5]) == 4);
assert_near(picture(2, 2, 0.5).mean.r, 0.5, 1e-6);
let painted = image(2, 2, |x, y| fit(x, 0.25));
let corner = color pixel(1, 1) image(painted);
assert_near(corner.r, 0.25, 1e-6);
yes plot;
