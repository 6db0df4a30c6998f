// A restored world repeats itself to the bit, with joints, breaks, sleepers and sensors; looking ahead leaves no trace.
gravity(9.81); yes dynamic;
ground();
cube(1, #{ sensor: 1, position: [0, 1, 0] });
for i in 0..3 { cube(0.4, #{ mass: 1, position: [0.5, 0.2 + 0.4 * i, 0] }); }
let last = WORLD;
for i in 0..4 {
    let next = box(0.6, 0.1, 0.1, #{ mass: 3, position: [-0.3 - 0.6 * i, 3, 0] });
    anc(next, last, #{ kind: "hinge", at: [-0.6 * i, 3, 0], limit: [-2, 2] });
    last = next;
}
rod(last, ball(0.2, #{ mass: 5, bounce: 0.5, position: [-2.8, 3, 0] }), #{ max_force: 120, break_under_force: true });
let heard = [];
fn on_contact(c) { heard.push(`${time} + ${c.a.id} ${c.b.id}`); }
fn on_separate(c) { heard.push(`${time} - ${c.a.id} ${c.b.id}`); }
fn on_break(l) { heard.push(`${time} broke`); }
fn state() {
    let numbers = [time, contacts().len()];
    for b in volumes() { for v in [b.position, b.speed, b.rota, b.speed_rota, b.acc] { numbers += [v.x, v.y, v.z]; } }
    for l in links() { numbers += [l.force, l.error]; }
    `${numbers}`
}
let start = snapshot();
for lead in [0, 40, 200] {
    restore(start);
    run(lead);
    let fork = snapshot();
    let at_fork = state();
    heard = [];
    run(100);
    let first = state();
    let first_heard = heard;
    remove(links()[0]); gravity(1); no sleep; dynamic(5);
    run(3);
    restore(fork);
    assert(state() == at_fork, `restored at ${lead}`);
    heard = [];
    simulate(100);
    assert(state() == first, `repeated from ${lead}`);
    assert(heard == first_heard, `events from ${lead}`);
}
restore(start);
run(100);
let plain = state();
restore(start);
let ahead = 0;
interaction func(1) = || { assert(!simulating); let now = snapshot(); simulate(3); restore(now); };
interaction func(2) = || { if simulating { ahead += 1; } };
run(100);
assert(ahead == 300);
assert(state() == plain, "looking ahead in F1");
