// Rhai's statements, literals and operators keep their meaning.
fn kind(x) { switch x { 1 | 2 => "few", 3 if x > 2 => "three", 4..9 => "some", _ => "many" } }
assert([1, 3, 5, 20].map(kind) == ["few", "three", "some", "many"]);

let i = 0;
do { i += 1; } while i < 3;
do { i += 1; } until i > 5;
assert(loop { break i; } == 6);

assert(`a${`b${1 + 1}`}c` == "ab2c" && #"yes "no" mass"#.len() == 13);
assert(1_000 + 0xff == 1255 && .5 + .25 == 0.75 && 2 ** 3 == 8 && -7 % 3 == -1);
assert(2 in [1, 2] && 3 !in [1, 2] && (1..5).contains(2));
let nothing = ();
assert((nothing?.mass ?? 4) == 4);
assert(eval("i * 2") == 12);

let caught = ();
try { throw #{ code: 7 }; } catch (error) { caught = error.code; }
assert(caught == 7);

fn depth(n) { if n == 0 { 0 } else { 1 + depth(n - 1) } }
assert(depth(500) == 500);
