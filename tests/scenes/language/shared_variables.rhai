// Functions share top-level variables and constants, unless they have a name of their own.
const STEP = 3;
let total = 1;
let log = [];
let table = #{ a: 1 };
fn work() { total += STEP + global::STEP; push(log, total); table.a += 1; table["b"] = 2; }
let before = total;
let copy = log;
work();
assert(total == 7 && log == [7] && table == #{ a: 2, b: 2 });
assert(before == 1 && copy == [], "a copy is not shared");

fn parameter(total) { total += 1; total }
fn local() { let total = 100; total }
assert(parameter(20) == 21 && local() == 100 && total == 7);

fn read() { total }
let total = 50;
assert(read() == 50, "the newest variable of a name is the shared one");
