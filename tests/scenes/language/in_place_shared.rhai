// A built-in function changes a shared variable in place, wherever the call is.
import "../modules/expect" as expect;

let list = [3, 1, 2];
fn size() { len(list) }
fn add(x) { push(list, x) }
add(4);
let append_five = || push(list, 5);
append_five.call();
assert(list == [3, 1, 2, 4, 5]);

// The function that it calls may read the variable, or change it.
sort(list, |a, b| (a - b) * size());
assert(list == [1, 2, 3, 4, 5]);
assert(index_of(list, |x| x == list[2]) == 2 && filter(list, |x| x < size()).len() == 4);
fn is_small(x) { x < size() - 2 }
drain(list, "is_small");
assert(list == [3, 4, 5]);
map(list, |x, i| { list[i] = x * 2; });
assert(list == [6, 8, 10]);
let stock = #{ nuts: 0, bolts: 2 };
retain(stock, |name, count| { stock.checked = true; count > 0 });
assert(stock == #{ bolts: 2, checked: true }, "the changes to different keys are all kept");

// What was changed before an error is kept.
expect::error(|| for_each(list, || { if this > 8 { throw "too large"; } this = 0; }), "too large");
assert(list == [0, 0, 10]);

// Vectors are changed too, and a closure that captures the array can be added to it.
let points = [vec(1, 0), vec(2, 0)];
fn shift_points() { for_each(points, || this.x += len(points)); }
shift_points();
assert(points == [vec(3, 0), vec(4, 0)]);
let handlers = [];
fn listen() { push(handlers, || handlers.len()); }
listen();
let handler = handlers[0];
assert(handler.call() == 1);

// In a method, `this` is the variable.
fn add_seven() { push(this, 7) }
fn through_method() { list.add_seven() }
through_method();
assert(list == [0, 0, 10, 7]);

// A local variable that hides a shared one, or that a closure has captured, is changed like any other.
fn hidden() { let list = [2, 1]; sort(list); let first = || list[0]; remove(list, 0); first.call() }
assert(hidden() == 2 && size() == 4);

// A function of the script gets a copy, however it is called.
fn spoil(items) { items.clear(); }
spoil(list);
call(|items| items.clear(), list);
let count_earlier = curry(|items| items.len(), list);
assert(pop(list) == 7 && count_earlier.call() == 4 && list == [0, 0, 10]);

// So does a built-in function that would change a constant.
const PRIMES = [2, 3];
fn last_prime() { pop(PRIMES) }
assert(last_prime() == 3 && pop(PRIMES) == 3 && len(PRIMES) == 2);

fn reenter() { size() }
expect::error(|| list.map(|x| reenter()), "Data race");
