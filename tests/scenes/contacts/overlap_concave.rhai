// Concave bodies created inside each other take no long time over it, and do not fly off.
import "modules/kit" as kit;
for kind in ["ell", "torus"] { for e in [0, 1] {
    reset(); yes dynamic;
    let a = kit::solid(kind, 1.0)[0];
    let b = kit::solid(kind, 1.0)[0];
    for v in [a, b] { v.mass = 1; v.bounce = e; }
    b.position = a.position + vec(0, 0.1, 0);
    run(10);
    assert(b.speed.length() < 0.1, `${kind} with bounce ${e} flies off at ${b.speed.length()}`);
} }
