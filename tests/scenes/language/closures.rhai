// Closures, methods and function pointers work as in Rhai.
assert([1, 2, 3].map(|x| x * 2).filter(|x| x > 2).reduce(|sum, x| sum + x, 0) == 10);

let counter = #{ count: 1, add: |n| this.count += n };
counter.add(2);
assert(counter.count == 3);

let getters = [];
for i in 0..3 { let own = i; getters.push(|| own); }
assert(getters.map(|get| get.call()) == [0, 1, 2], "each closure has its own capture");

fn add(a, b) { a + b }
assert([1, 2].map(Fn("add").curry(10)) == [11, 12]);
fn int.twice() { this * 2 }
assert(4.twice() == 8);
