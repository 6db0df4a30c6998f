// Looking ahead is refused in every callback but F1, and `stop` ends only the innermost loop.
ball(1, #{ mass: 1, speed: [1, 0, 0] });
yes dynamic;
let start = snapshot();
let refused = 0;
for slot in 2..=5 {
    interaction func(slot) = || {
        try { snapshot(); } catch { refused += 1; }
        try { restore(start); } catch { refused += 1; }
        try { simulate(1); } catch { refused += 1; }
    };
    run(1);
    interaction func(slot) = ();
}
assert(refused == 12);
restore(start);
interaction func(1) = || simulate(100);
interaction func(3) = || { if simulating { stop(); } };
run(5);
assert_near(time, 10 * dt, 1e-12);
interaction func(1) = ();
interaction func(3) = || { throw "no"; };
try { simulate(5); } catch { refused += 1; }
assert(refused == 13 && !simulating);
