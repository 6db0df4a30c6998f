// Each expression has the value that the manual gives it, which is where it puts a body.
fn value_of(text) {
    reset(); yes dynamic;
    let b = ball(0.1, #{ mass: 1 });
    constraint(`body b  scalar s = 2, dot = 5  vector v = [3 4], w = [1 -2]  constraint b.position - (${text})`, #{ b: b });
    run(1);
    b.position
}
let cases = [
    ["-v + w", [-2, -6]], ["[v]", [-4, 3]], ["[s -1]", [2, -1]], ["[s - 1 s-1]", [1, 1]], ["[(v dot w) v cross w]", [-5, -10]],
    ["s cross v", [-8, 6]], ["v cross s", [8, -6]], ["unit v * 10", [6, 8]], ["[unit -s |-s|]", [-1, 2]], ["[||v| - 7| (s dot 3)]", [2, 6]],
    ["(v outer w) * w", [15, 20]], ["[1 2 ; 3 4] * [0 1 ; 1 0] * w", [0, -2]], ["[[1 ; 2] * v (s outer w) * [1 0 ; 0 2] * v]", [11, -26]],
    ["(v * [1 ; 0]) * w / s", [1.5, 2]], ["relative (pi / 2) v", [-4, 3]], ["let s = s * s in let v = [s s] in v + w", [5, 2]],
    ["[1 dot]", [1, 5]], ["[atan2(1, 1) * 4 pow(s, 3)]", [PI, 8]], ["[ln(exp(v.x)) sqrt(v.y) + sin 0 + cos(0) + tan(0)]", [3, 3]],
    ["unit [0 0] + [eps * 1e10 .5]", [1, 0.5]],
];
for c in cases { assert_near(value_of(c[0]), c[1], 1e-6, c[0]); }

let refusals = [
    ["constraint 1 + [1 2]", "a scalar and a vector"], ["body b constraint b.positon", ".position"], ["constraint [1 2 3]", "space 3"],
    ["body b", "no `constraint`"], ["scalar a, a", "twice"], ["constraint [1 2] limit constraint { 1 2 3 } 4", "block"],
    ["constraint { 1 [1 2] } + { [1 2] 1 }", "does not work"], ["scalar a = time constraint a", "constant"], ["constraint (1", "`)`"],
];
for c in refusals {
    let message = "";
    try { constraint(c[0]); } catch (error) { message = error; }
    assert(message.contains(c[1]), `${c[0]}: ${message}`);
}
