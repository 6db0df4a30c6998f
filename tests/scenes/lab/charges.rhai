// Charges against the textbook: Coulomb's law, Rutherford's angle, a dipole's swing, and the Lorentz force.
import "../modules/expect" as expect;

// Like charges repel by k·q₁·q₂/r², and scenery is a source even where `on` leaves it out.
let post = ball(0.01, #{ charge: 2e-6 });
let bead = ball(0.01, #{ mass: 0.5, charge: 3e-6, position: [2, 0, 0] });
let plain = ball(0.01, #{ mass: 1, position: [0, 1, 0] });
let law = field(#{ coulomb: 8.988e9, on: [bead, plain] });
assert_near(law.energy, 8.988e9 * 6e-12 / 2, 1e-12);
yes dynamic;
run(1);
assert_near(bead.acc, [8.988e9 * 6e-12 / 4 / 0.5, 0, 0], 1e-6);
assert_near(plain.speed, [0, 0, 0], 0);

// Rutherford: tan(θ/2) = k·q·Q / (m·v²·b), where v and b hold far away.
reset();
ball(0.001, #{ charge: 1 });
let alpha = ball(0.001, #{ mass: 1, charge: 1, position: [-30, 0.25, 0], speed: [2, 0, 0] });
let push = field(#{ coulomb: 1 });
let total = energy() + push.energy;
yes dynamic; dynamic(4);
run(1800);
assert_near(energy() + push.energy, total, 1e-5);
assert_near(atan(alpha.speed.y, alpha.speed.x), 2 * atan(1 / (sqrt(2 * total) * 2 * 0.25)), 0.01);

// A rigid dipole p swings in a field E at √(p·E/I), and does not travel.
reset();
let rod = box(1, 0.1, 0.1, #{ mass: 1, rota: [0, 0, 0.05] });
charge vertex(0..rod.vertices) vol(rod) = |i, p| if p.x > 0 { 0.25 } else { -0.25 };
assert_near(rod.charge, 0, 1e-12);
let uniform = field(#{ electric: [2, 0, 0] });
assert_near(uniform.energy, -2 * cos(0.05), 1e-9);
no sleep; yes dynamic;
run(60);
assert_near(rod.rota.z, 0.05 * cos(sqrt(2 / rod.inertia.z)), 2e-4);
assert_near(rod.position, [0, 0, 0], 1e-9);

// Particles share their volume's charge. Each circles at q·B/m with its speed unchanged, however strong the field.
for strength in [TAU, 500 * TAU] {
    reset();
    let ions = particles([[0, 0, 0], [5, 0, 0]], #{ mass: 2, charge: 2, speed: [1, 0, 0.5] });
    assert_near(charge vertex(1) vol(ions), 1, 0);
    charge vertex(1) vol(ions) = -2;
    assert_near(ions.charge, -1, 0);
    field(#{ magnetic: strength });
    yes dynamic;
    run(15);
    let turn = strength / 4;
    assert_near(speed vertex(0) vol(ions), [cos(turn), -sin(turn), 0.5], 1e-9);
    assert_near(speed vertex(1) vol(ions), [cos(2 * turn), sin(2 * turn), 0.5], 1e-9);
}

// A selector lets the speed E/B through, also from an emitter.
reset();
let gun = emitter(#{ rate: 30, life: 1, mass: 30, charge: 30, speed: [2, 0, 0] });
field(#{ electric: [0, 20, 0], magnetic: [0, 0, 10] });
yes dynamic;
run(90);
assert_near(charge vertex(3) vol(gun), 1, 1e-12);
assert_near(speed vertex(0) vol(gun), [2, 0, 0], 1e-9);

// A magnetic force does no work on a body that a joint keeps from turning.
reset();
let slider = ball(0.05, #{ mass: 1, charge: 1, speed: [1, 0, 0] });
anc(slider, WORLD, #{ kind: "slider", axis: [1, 0, 0] });
field(#{ magnetic: 6 });
yes dynamic;
run(300);
assert_near(slider.speed, [1, 0, 0], 1e-3);

// Nor on a puck that slides on a floor, nor on a pendulum.
for strength in [3, 14, 30] {
    reset();
    gravity(9.81); ground(#{ friction: 0, position: [0, -2, 0] });
    let puck = ball(0.1, #{ mass: 1, charge: 1, speed: [1, 0, 0], position: [5, -1.9, 0], friction: 0 });
    let bob = ball(0.1, #{ mass: 1, charge: 1, speed: [1, 0, 0], position: [0, -1, 0] });
    rod(bob, [0, 0, 0]);
    field(#{ magnetic: [0, strength, 0] });
    yes dynamic; no sleep;
    run(1200);
    assert_near(puck.speed.length(), 1, 2e-3);
    assert_near(0.5 * bob.speed.length() ** 2 + 9.81 * (bob.position.y + 1), 0.5, 0.01);
}

// A compound keeps its parts' charges where they are.
reset();
let dipole = compound([-1, 1].map(|side| ball(0.1, #{ mass: 1, charge: side, position: [side / 2.0, 0, 0] })));
field(#{ electric: [0, 1, 0] });
yes dynamic;
run(1);
assert_near(dipole.speed_rota.z, 1 / dipole.inertia.z / 60, 1e-6);

expect::error(|| field(#{ mutual: 1, range: 2 }), "only its `pair`");
expect::error(|| field(#{ softening: -1 }), "softening");
expect::error(|| field(#{ tolerance: 2 }), "tolerance");
