// Solids thrown askew on a floor never gain energy, stay above it and come to rest.
import "modules/kit" as kit;
for s in [0.02, 1.0] { for floor in ["ground", "mesh"] { for kind in kit::solids() {
    reset(); gravity(9.81); yes dynamic;
    kit::floor_of(floor, 2, 40 * s);
    let b = kit::solid(kind, s)[0];
    b.mass = 1; b.rolling = 0.1; b.damping = [0, 0.5]; b.bounce = 0.3; b.position = vec(0, 2 * s, 0); b.rota = vec(0.5, 0.3, 0.9);
    let least = energy();
    let gain = 0.0;
    for i in 0..80 { run(6); gain = max(gain, energy() - least); least = min(least, energy()); }
    let what = `${kind} of ${s} m on ${floor}`;
    assert(gain < 0.02 * 9.81 * s, `${what}: gains ${gain / (9.81 * s)} of its size in height`);
    assert(b.position.y > 0.13 * s, `${what}: sunk to ${b.position.y / s}`);
    assert(b.speed.length() < 0.01 * sqrt(s), `${what}: still moves at ${b.speed.length()}`);
} } }
