// Random scenes, and the laws that they must keep. The caller picks the scene with `seed(n)`.

fn pick(choices) { choices[min(random(0, choices.len()).to_int(), choices.len() - 1)] }
fn any_vector(size) { vec(random(-size, size), random(-size, size), random(-size, size)) }

// A solid that fits in a sphere of radius r about its centre.
fn any_solid(r) {
    let a = r * random(0.25, 0.55);
    let b = r * random(0.25, 0.55);
    switch pick(["ball", "box", "cylinder", "capsule", "cone", "hull"]) {
        "ball" => ball(1.5 * a),
        "box" => box(2 * a, 2 * b, r),
        "cylinder" => cylinder(a, 2 * b),
        "capsule" => capsule(a, b),
        "cone" => cone(a, 2 * b),
        _ => hull([[a, 0, 0], [-b, 0, 0], [0, a, 0], [0, -b, 0], [0, 0, a], [0, 0, -b]]),
    }
}

fn any_link(a, b) {
    let at = (a.position + b.position) / 2;
    let kind = pick(["none", "none", "spring", "rod", "rope", "ball", "hinge", "slider", "weld"]);
    switch kind {
        "none" => (),
        "spring" => spring(a, b, #{ stiffness: min(a.mass, b.mass) * random(1, 50), damping: pick([0, 0.5]) * min(a.mass, b.mass) }),
        "rod" => rod(a, b),
        "rope" => rod(a, b, #{ limit: [0, 1.2 * dist(a.position, b.position)] }),
        "ball" | "weld" => anc(a, b, #{ kind: kind, at: at }),
        _ => anc(a, b, #{ kind: kind, at: at, axis: any_vector(1), limit: pick([(), [-0.5, 0.5]]) }),
    }
}

// Up to eight bodies that fly at each other from the corners of a cube. A hostile scene starts them
// inside each other, with masses up to 1e8 apart and links that close loops.
fn build(scenery, hostile) {
    let size = pick([0.1, 1.0, 10.0]);
    let pace = sqrt(size);
    if scenery { gravity(9.81); ground(); }
    let bodies = [];
    for i in 0..pick([2, 3, 5, 8]) {
        let corner = vec(i % 2 - 0.5, div(i, 2) % 2 - 0.5, div(i, 4) - 0.5);
        let b = any_solid(size / 2);
        b.mass = pow(10, random(-1, 1) * if hostile { 4 } else { 1 });
        b.position = (vec(0, 1.1, 0) + corner * if hostile { random(0, 0.3) } else { 1.05 }) * size;
        b.rota = any_vector(2);
        b.speed = (any_vector(1) - corner * 4) * pace * if hostile { pick([0, 1, 30]) } else { 1 };
        b.speed_rota = any_vector(2) / pace;
        b.bounce = pick([0, 0.5, 1]);
        b.friction = pick([0, 0.5, 1.5]);
        if i > 0 { any_link(b, pick(bodies)); }
        if i > 0 && hostile { any_link(b, pick(bodies)); }
        bodies.push(b);
    }
    yes dynamic;
    bodies
}

fn angular_momentum(bodies) {
    bodies.reduce(|sum, b| sum + b.momentum_rota + cross(b.position, b.momentum), vec(0, 0, 0))
}

fn keeps_momentum() {
    let bodies = build(false, false);
    let linear = momentum();
    let angular = angular_momentum(bodies);
    let linear_scale = bodies.reduce(|sum, b| sum + b.momentum.length(), 0.0);
    let angular_scale = bodies.reduce(|sum, b| sum + b.momentum_rota.length() + b.position.length() * b.momentum.length(), 0.0);
    run(90);
    assert_near((momentum() - linear).length() / linear_scale, 0, 1e-5, "momentum");
    assert_near((angular_momentum(bodies) - angular).length() / angular_scale, 0, 0.005, "angular momentum");
}

// The ground is at height 0, so the energy is positive. One percent is left for the error of the steps.
fn gains_no_energy(scenery) {
    build(scenery, false);
    let start = energy();
    let lowest = start;
    let gain = 0.0;
    for i in 0..120 {
        run(1);
        gain = max(gain, energy() - lowest);
        lowest = min(lowest, energy());
    }
    assert_near(gain / start, 0, 0.01, "energy gained");
}

// Every number of a scene's state after some frames, as text. Fails if one is not finite.
fn outcome(hostile) {
    let bodies = build(pick([false, true]), hostile);
    run(if hostile { 12 } else { 45 });
    let numbers = [];
    for b in bodies { for v in [b.position, b.speed, b.rota, b.speed_rota] { numbers += [v.x, v.y, v.z]; } }
    for l in links() { numbers += [l.force, l.error]; }
    for x in numbers { assert(abs(x) < 1e30, `${x} is not finite`); }
    `${numbers}`
}

// Bodies made inside each other ease apart, which gives them no speed to speak of.
fn does_not_explode() {
    let bodies = build(false, true);
    let allowed = 1.01 * energy() + bodies.reduce(|sum, b| sum + b.mass / 2, 0.0);
    for i in 0..10 {
        run(1);
        assert(energy() <= allowed, `the energy is ${energy()}, and may be ${allowed}`);
    }
}
