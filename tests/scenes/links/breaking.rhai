// A link yields at its greatest force, or breaks once and says so; the switches and `active` let go.
gravity(10); yes dynamic;
let broken = [];
fn on_break(l) { broken.push(l.id); }
fn hang(x, options) {
    let b = ball(0.1, #{ mass: 1, position: [x, -1, 0] });
    #{ bob: b, tie: rod([x, 0, 0], b, options) }
}
let holds = hang(0, #{ max_force: 10.5, break_under_force: true });
let yields = hang(1, #{ max_force: 6 });
let snaps = hang(2, #{ max_force: 9.5, break_under_force: true });
let stays = hang(3, #{ max_force: 9.5, break_under_force: true, remove_on_break: false });
let tears = hang(4, #{ max_force: 6, max_error: 0.5, break_under_error: true });
let idle = hang(5, #{ active: false });
let slips = ball(0.1, #{ mass: 1, position: [6, 0, 0], force: [10, 0, 0] });
let joint = anc(slips, WORLD, #{ at: [6, 0, 0], max_force: 5 });
run(60);
assert_near(holds.bob.position.y, -1, 1e-4);
assert_near(yields.bob.speed.y, -4, 0.01);
assert_near(yields.tie.force, 6, 0.01);
assert_near(yields.tie.error, 2, 0.03);
assert_near(joint.force, 5, 0.01, "the cap is on the length");
assert(!exists(snaps.tie) && !exists(tears.tie) && !stays.tie.active);
assert_near(snaps.bob.speed.y, -10, 0.2);
assert_near(tears.bob.speed.y, -7, 0.15);
assert_near(idle.bob.speed.y, -10, 1e-6);
assert(broken == [3, 4, 5], `${broken}`);
holds.bob.mass = 2;
run(2);
assert(!exists(holds.tie), "a greater load wakes and breaks it");

reset(); gravity(10); yes dynamic;
let a = ball(0.1, #{ mass: 1 });
let b = ball(0.1, #{ mass: 1, position: [1, 0, 0] });
anc(a, WORLD); attach(b);
run(120);
no anc; run(60);
assert_near(a.speed.y, -10, 1e-3, "no anc");
assert_near(b.speed.y, 0, 1e-6);
no attach; run(60);
assert_near(b.speed.y, -10, 1e-3, "no attach");
