// A body that lands, rests, sleeps and is lifted begins and ends one contact, whose impulse carries its weight.
import "modules/kit" as kit;
let heard = "";
fn on_contact(c) { heard += "in "; }
fn on_separate(c) { heard += "out "; }
for floor in ["ground", "box", "mesh"] { for kind in kit::solids() {
    reset(); gravity(9.81); yes dynamic; heard = "";
    let made = kit::solid(kind, 1.0);
    let b = made[0];
    b.mass = 2; b.position = vec(0, made[1] + 0.2, 0);
    kit::floor_of(floor, 4, 2.0);
    let what = `${kind} on ${floor}`;
    for frames in [25, 120] {
        run(frames);
        assert(contacts(b).len() == 1, `${what}: listed`);
        for c in contacts(b) {
            assert_near(c.impulse, 2 * 9.81 / 60, 0.005, `${what}: impulse after ${frames}`);
            assert_near(c.normal, [0, if c.a == b { -1 } else { 1 }, 0], 1e-3, `${what}: normal`);
            assert_near(c.point.y, 0, 5e-3, `${what}: point`);
        }
    }
    b.speed = vec(0, 5, 0);
    run(10);
    assert(heard == "in out ", `${what}: ${heard}`);
} }
