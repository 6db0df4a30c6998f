// Every solid dropped flat on every floor leaves with bounce times the speed it came with.
import "modules/kit" as kit;
for floor in ["ground", "tiles", "mesh"] { for kind in kit::solids() { for trial in [[0.01, 0.05], [1.0, 3.0], [100.0, 300.0]] {
    let s = trial[0];
    let v = trial[1];
    reset(); yes dynamic;
    kit::floor_of(floor, 4, 2 * s);
    let made = kit::solid(kind, s);
    let b = made[0];
    b.mass = 3; b.bounce = 0.8; b.position = vec(0.1 * s, made[1] + 0.04 * v, 0); b.speed = vec(0, -v, 0);
    run(6);
    assert_near(b.speed / v, [0, 0.8, 0], 0.01, `${kind} of ${s} m on ${floor}`);
} } }
