// A plus after a value adds, unless its list would then be short of entries.
import "../modules/expect" as expect;
fn position_under(statements) {
    reset(); yes dynamic;
    let b = ball(0.1, #{ mass: 1 });
    constraint(statements, #{ b: b });
    run(2);
    b.position
}
let cases = [
    ["+v", [3, 4]], ["[+1 +2]", [1, 2]], ["[-1 +.5e+1]", [-1, 5]], ["[s +1]", [2, 1]], ["[s + 1 +2]", [3, 2]], ["[1, +s]", [1, 2]],
    ["[+1 +2 ; -3 +4] * v", [11, 7]], ["[1 +2 ; 3 +4] * v", [11, 25]], ["v * +2 - +v", [3, 4]],
    // These are complete as sums.
    ["[s +1 5]", [3, 5]], ["[1 +2 3]", [3, 3]], ["[v +v]", [-8, 6]], ["[v +2*v]", [-12, 9]], ["[[s +1 ; s +2] * v 0]", [25, 0]],
];
for c in cases {
    assert_near(position_under(`body b  scalar s = +2  vector v = [3 4]  constraint b.position - (${c[0]})`), c[1], 1e-6, c[0]);
}
assert_near(position_under("space 3  body b  constraint b.position - [1 -2 +3]"), [1, -2, 3], 1e-6);

for bounds in ["+2 +3", "2 +inf", "1 +1 3"] {
    assert_near(position_under(`body b  constraint b.position.x  limit constraint ${bounds}`).x, 2, 1e-3, bounds);
}
position_under("body b  scalar k = 1  limit k -1 +1  limit k +0 +2  constraint b.position");
expect::error(|| position_under("body b  scalar k = 2  limit k -1 +1  constraint b.position"), "from -1 to 1");
expect::error(|| constraint("body b  constraint +b"), "`+` does not work on a body");
