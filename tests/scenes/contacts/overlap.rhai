// Bodies created inside each other, or in the ground, ease apart and do not fly off.
import "modules/kit" as kit;
for s in [0.01, 1.0] { for kind in ["ball", "box", "cylinder", "capsule", "cone", "hull", "dumbbell"] {
    reset(); yes dynamic;
    let a = kit::solid(kind, s)[0];
    let b = kit::solid(kind, s)[0];
    for v in [a, b] { v.mass = 1; v.bounce = 1; }
    a.position = vec(0, 0, 0); b.position = vec(0, 0.1 * s, 0);
    run(60);
    assert(b.speed.length() < 0.1 * s, `${kind} of ${s} m flies off at ${b.speed.length()}`);
    assert(dist(a.position, b.position) > 0.25 * s, `${kind} of ${s} m stays inside: ${dist(a.position, b.position) / s}`);

    reset(); gravity(9.81); yes dynamic;
    ground();
    let made = kit::solid(kind, s);
    made[0].mass = 1; made[0].position = vec(0, 0, 0);
    let top = 0.0;
    for i in 0..90 { run(1); top = max(top, made[0].position.y); }
    assert_near(top / s, made[1] / s, 0.05, `${kind} of ${s} m rises out of the ground`);
} }
