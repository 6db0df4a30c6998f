// A field or a fluid wakes the sleeping volumes that it begins or ceases to act on.
gravity(9.81); yes dynamic;
ground();
fn crate_at(x, y) { cube(1, #{ mass: 1, position: [x, y, 0] }) }
let a = crate_at(0, 0.5);
let rider = crate_at(0, 1.5);
let b = crate_at(5, 0.5);
let c = crate_at(10, 0.5);
run(70);
let resting = snapshot();

let lift = field(#{ force: [0, 40, 0], on: [a] });
run(15);
assert(a.position.y > 0.7 && rider.position.y > 1.7 && b.speed.y == 0);
lift.on = [b];
run(10);
assert(b.position.y > 0.7 && c.speed.y == 0);
lift.on = ();
run(10);
assert(c.position.y > 0.7);

// One that hangs still in a field falls when the field lets go of it.
for release in [|f| { f.on = [c]; }, |f| { f.force = [0, 0, 0]; }, |f| remove(f)] {
    restore(resting);
    b.position = [5, 5, 0];
    let hold = field(#{ force: [0, 9.81, 0], on: [b] });
    run(70);
    assert_near(b.position.y, 5, 1e-6);
    release.call(hold);
    run(15);
    assert(b.position.y < 4.9);
}

restore(resting);
let sea = fluid(#{ level: -5, density: 3 });
b.buoyancy = sea;
run(70);
sea.level = 10;
run(20);
assert(b.position.y > 0.7 && c.speed.y == 0);
