// A disc or a hoop that wobbles on its rim without slipping keeps its energy, on any floor.
import "modules/kit" as kit;
for trial in [[0.5, 0.2, "ground"], [0.012, 0.7, "box"], [0.1, 0.4, "mesh"]] { for is_hoop in [false, true] {
    reset(); gravity(9.81); yes dynamic;
    let r = trial[0];
    let tilt = trial[1];
    for floor in kit::floor_of(trial[2], 3, 8 * r) { floor.friction = 1; }
    let along = vec(cos(tilt), sin(tilt), 0);
    let arm = along * r + if is_hoop { vec(0, 1, 0) } else { vec(-sin(tilt), cos(tilt), 0) } * (r / 20);
    let spin = along * sqrt(4 * 9.81 * sin(tilt) / r);
    let made = #{ density: 8000, friction: 1, position: [r, arm.y, 3 * r], rota: [0, 0, tilt], speed: cross(spin, arm), speed_rota: spin };
    if is_hoop { torus(r, r / 20, made); } else { cylinder(r, r / 10, made); }
    let before = energy();
    run(120);
    assert_near(energy() / before, 1, 0.02, `radius ${r} on ${trial[2]}, hoop: ${is_hoop}`);
} }
