// Looking ahead is refused in every callback but F1, and `stop` ends only the innermost loop.
import "../modules/expect" as expect;

ball(1, #{ mass: 1, speed: [1, 0, 0] });
yes dynamic;
let start = snapshot();
let checked = [];
for slot in 2..=5 {
    interaction func(slot) = || {
        expect::error(|| snapshot(), "`snapshot` cannot be used in F" + slot);
        expect::error(|| restore(start), "`restore` cannot be used in F" + slot);
        expect::error(|| simulate(1), "`simulate` cannot be used in F" + slot);
        checked.push(slot);
    };
    run(1);
    interaction func(slot) = ();
}
assert(checked == [2, 3, 4, 5]);
restore(start);
interaction func(1) = || simulate(100);
interaction func(3) = || { if simulating { stop(); } };
run(5);
assert_near(time, 10 * dt, 1e-12);
interaction func(1) = ();
interaction func(3) = || { throw "thrown by F3"; };
expect::error(|| simulate(5), "thrown by F3");
assert(!simulating);
