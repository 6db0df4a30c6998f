// Every solid, dropped a little onto a box floor, lies at its true height and stays put, from 1 cm to 100 m.
import "modules/kit" as kit;
for s in [0.01, 1.0, 100.0] { for kind in kit::solids() {
    reset(); gravity(9.81); yes dynamic; no sleep;
    kit::floor_of("box", 4, 2 * s);
    let made = kit::solid(kind, s);
    let b = made[0];
    b.density = 1000;
    b.position = vec(0.1 * s, made[1] + 0.05 * s, 0.07 * s);
    run(120);
    assert_near(b.position / s, [0.1, made[1] / s, 0.07], 0.01, `${kind} of ${s} m: place`);
    assert_near(b.speed / sqrt(9.81 * s), [0, 0, 0], 1e-3, `${kind} of ${s} m: speed`);
} }
