// A wheel that rolls along the seams of a level mesh keeps its speed, its height and its heading.
import "modules/kit" as kit;
for kind in ["wide", "narrow", "tyre"] {
    reset(); gravity(9.81); yes dynamic;
    kit::floor_of("mesh", 100, 0.5);
    let r = if kind == "wide" { 0.3 } else { 0.1 };
    let wheel = switch kind { "wide" => cylinder(r, 0.2), "narrow" => cylinder(r, 0.01), _ => torus(0.08, 0.02) };
    let speed = 120 * r;
    wheel.mass = 0.3;
    wheel.position = [-24, r, 0];
    wheel.rota = [PI / 2, 0, 0];
    wheel.speed = [speed, 0, 0];
    wheel.speed_rota = [0, 0, -speed / r];
    for frame in 0..70 {
        run(1);
        assert_near(wheel.position.y, r, 2e-4, `the height of the ${kind} wheel`);
    }
    assert_near(wheel.speed, [speed, 0, 0], 0.01, `the speed of the ${kind} wheel`);
}
