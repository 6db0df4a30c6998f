// Any two solids that meet askew in free space touch, keep both momenta and gain no energy.
import "modules/kit" as kit;
fn spin_of(v) { v.momentum_rota + cross(v.position, v.momentum) }
for (one, i) in kit::solids() { for (other, k) in kit::solids() {
    if k < i { continue; }
    reset(); yes dynamic;
    let a = kit::solid(one, 1.0)[0];
    let b = kit::solid(other, 1.0)[0];
    a.mass = 1; a.bounce = 1; a.friction = 0; a.position = vec(-1.6, 0.05, 0.35); a.rota = vec(0.3, 0.5, 0.7); a.speed = vec(5, 0, 0);
    b.mass = 2; b.position = vec(0, 0, 0); b.rota = vec(0.2, 0.1, -0.4);
    let spin = spin_of(a);
    run(30);
    let what = `${one} on ${other}`;
    assert(b.speed.length() > 0.01, `${what}: no blow`);
    assert_near(momentum(), [5, 0, 0], 1e-6, `${what}: momentum`);
    assert_near(spin_of(a) + spin_of(b), spin, 0.02, `${what}: angular momentum`);
    assert_near(energy() / 12.5, 1, 0.01, `${what}: energy`);
} }
