// Soft volumes that have come to rest sleep with the bodies that they carry, and keep their contacts.
import "soft" as soft;
fn is_asleep(v) { v.speed == vec(0, 0, 0) && v.speed_rota == vec(0, 0, 0) && (speed vertex(0..v.vertices) vol(v)).all(|s| s == vec(0, 0, 0)) }
fn build() {
    reset(); gravity(9.81); yes dynamic;
    ground();
    let jelly = soft::jelly(cube(0.5, #{ mass: 2, position: [0, 0.26, 0] }), #{ divisions: 2, damping: 0.5, frequency: 10 });
    let lid = box(0.6, 0.05, 0.6, #{ mass: 0.5, position: [0, 0.55, 0] });
    let sheet = soft::cloth(1, 1, #{ cells: 5, position: [3, 1, 0], damping: [6, 6] });
    soft::pin(sheet, |p| abs(p.x - 3) > 0.49);
    let weight = ball(0.05, #{ mass: 0.2, position: [3, 0.7, 0], damping: [6, 6] });
    rod(weight, vertex(sheet, 14));
    let grains = particles([[6, 0.1, 0], [6.2, 0.2, 0], [6.4, 0.3, 0]], #{ mass: 1, radius: 0.02, bounce: 0 });
    [jelly, lid, sheet, weight, grains]
}
let all = build();
let ended = 0;
fn on_separate(contact) { ended += 1; }
run(420);
for v in all { assert(is_asleep(v), `${v} moves at ${v.speed}`); }
ended = 0;
assert(contacts(all[0]).len() == 2);

ball(0.1, #{ mass: 1, position: [20, 50, 0] });
run(30);
for v in all { assert(is_asleep(v), `${v} was woken from afar`); }
assert([contacts(all[0]).len(), ended] == [2, 0]);

// A snapshot replays the waking and the falling asleep.
ball(0.05, #{ mass: 0.1, position: [0, 1, 0], bounce: 0 });
let start = snapshot();
let paths = [];
for again in 0..2 {
    restore(start);
    let path = [];
    for i in 0..20 { run(10); path.push(all[0].position); }
    paths.push(path);
}
assert(paths[0] == paths[1]);
assert(paths[0][0] != paths[0][3]);

all = build();
no sleep;
run(420);
assert(!is_asleep(all[2]));
