// Links can be taken off one volume in any order, and those that are left still pull it and go with it.
yes dynamic; no collision;
let hub = ball(0.1, #{ mass: 1e6 });
let springs = [];
for i in 0..50 { springs.push(spring(hub, [2, 0, 0], #{ stiffness: i + 1, damping: 0, length: 1 })); }
let pull = 50 * 51 / 2.0;
for step in 0..45 {
    let i = step * 17 % 50;
    remove(springs[i]);
    pull -= i + 1;
    run(1);
    assert_near(hub.acc.x * 1e6, pull, 0.01 * pull);
}
remove(hub);
assert(links().is_empty());
