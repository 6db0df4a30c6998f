// Scripts may use the names of these words for their own variables and functions.
fn pour(amount) { 2 * amount }
fn sand(x) { x + 1 }
fn liquid() { "mine" }
fn level(a, b, c) { a + b + c }
let viscosity = 2;
let grain = #{ repose: 3, grain: 4 };
assert(pour(viscosity) == 4 && liquid() == "mine" && level(1, 2, 3) == 6);
assert([1, 2].map(sand) == [2, 3]);
let sand = grain.repose + grain.grain;
assert(sand == 7);
