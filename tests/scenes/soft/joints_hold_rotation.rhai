// Joints, constraints and `spring rota` act on the rotation of a soft volume.
fn start() { reset(); yes dynamic; }
fn beam(stiffness) { box(1, 0.2, 0.2, #{ mass: 1, divisions: 10, spring: [stiffness, 0.3] }) }

// A welded beam sags, by less when it is stiffer, and the weld bears its weight.
let sags = [];
for stiffness in [2000, 4000] {
    start();
    gravity(9.81);
    let bar = beam(stiffness);
    bar.damping = 6, 6;
    let weld = anc(bar, WORLD, #{ kind: "weld", at: [-0.5, 0, 0] });
    run(180);
    assert_near(weld.force, 9.81, 0.05);
    assert(weld.error < 1e-3, `${weld.error}`);
    sags.push(-bar.position.y);
}
assert(sags[0] > 1e-3 && sags[0] < 0.1, `${sags}`);
assert_near(sags[0] / sags[1], 2, 0.1);

// On a hinge it swings about that axis alone, and keeps its energy.
start();
gravity(0, -9.81, 2);
let door = box(1, 0.4, 0.4, #{ mass: 1, divisions: 4, spring: [20000, 0] });
let hinge = anc(door, WORLD, #{ kind: "hinge", at: [-0.5, 0, 0] });
let before = energy();
let widest = 0.0;
for i in 0..120 {
    run(1);
    assert(abs(door.position.z) < 0.01, `${door.position}`);
    assert_near(energy(), before, 0.05);
    widest = min(widest, hinge.travel);
}
assert_near(widest, -PI, 0.2);

// A motor turns a hollow ball at its speed, and a limit stops it.
start();
let tyre = ball(0.5, #{ mass: 1, spring: [2000, 1] });
let axle = anc(tyre, WORLD, #{ kind: "hinge", motor: [3, 50] });
run(180);
assert_near(tyre.speed_rota, vec(0, 0, 3), 0.01);
assert_near(axle.travel, 9, 0.05);
assert_near(tyre.angle, axle.travel, 0.01);
axle.limit = 0, 10;
run(90);
assert_near(axle.travel, 10, 0.01);

// Welded to a rigid volume, the two keep their momenta, and end up turning as one.
start();
let jelly = cube(1, #{ mass: 2, divisions: 3, spring: [500, 5] });
let block = cube(1, #{ mass: 1, position: [1, 0, 0], speed_rota: [4, 0, 1] });
let spin = || jelly.momentum_rota + block.momentum_rota + cross(jelly.position, jelly.momentum) + cross(block.position, block.momentum);
let spun = spin.call();
anc(jelly, block, #{ kind: "weld", at: [0.5, 0, 0] });
run(300);
assert_near(momentum(), vec(0, 0, 0), 1e-6);
assert_near(spin.call(), spun, 0.01);
assert_near(jelly.speed_rota, block.speed_rota, 0.02);

// Two joints that hold the same vertices share the load.
start();
gravity(9.81);
let slab = cube(1, #{ mass: 1, spring: [3000, 10] });
let pair = [-0.1, 0.1].map(|z| anc(slab, WORLD, #{ kind: "weld", at: [0, 0, z] }));
run(120);
assert_near(slab.position, vec(0, 0, 0), 1e-3);
assert_near(pair[0].force + pair[1].force, 9.81, 0.05);

// A stiff rope that is welded at one end sticks out.
start();
gravity(9.81);
let wire = rope([0, 0, 0], [1, 0, 0], 8, #{ mass: 0.1, spring_ang: [20, 0.01], damping: [5, 5] });
let clamp = anc(wire, WORLD, #{ kind: "weld", at: [0, 0, 0] });
run(180);
assert(vertex(wire, 7).position.y > -0.1 && vertex(wire, 7).position.y < -1e-3, `${vertex(wire, 7).position}`);
assert(clamp.error < 1e-3, `${clamp.error}`);

// A torsion spring swings it with the period 2π·√(I/k): the corners of this cube have I = m/2.
start();
let die = cube(1, #{ mass: 2, spring: [20000, 1], spring_rota: [PI * PI, 0], speed_rota: [0, 0.5, 0] });
run(30);
assert_near(die.rota, vec(0, 0.5 / PI, 0), 1e-3);
run(30);
assert_near(die.speed_rota, vec(0, -0.5, 0), 2e-3);

// A constraint gears it to a rigid wheel.
start();
yes planar;
let soft = disc(0.5, #{ mass: 1, spring: [5000, 2] });
let hard = disc(0.5, #{ mass: 1, position: [3, 0], force_rota: 1 });
constraint("body a, b\nconstraint a.rotation + 2 * b.rotation", #{ a: soft, b: hard });
run(180);
assert(hard.angle > 4, `${hard.angle}`);
assert_near(soft.angle, -2 * hard.angle, 0.01);

// A link on a point stays with the matter there, whether that is a vertex or not, and adds no energy.
for place in [vec(0.5, 0.5, 0.5), vec(0.5, 0.45, 0.4)] {
    for join in [|jelly| attach(point(jelly, place)), |jelly| anc(jelly, WORLD, #{ at: place })] {
        start();
        gravity(9.81);
        let jelly = cube(1, #{ mass: 1, divisions: 3, spring: [200, 0] });
        let link = join.call(jelly);
        run(300);
        assert_near(energy(), 0, 0.1);
        assert(link.error < 1e-3, `${link.error}`);
        assert_near(point(jelly, place).position, place, 1e-3);
    }
}

// What is too floppy to keep its shape at the joint gains no energy there.
for make in [|| grid(8, 8, 1, 1, #{ mass: 1, spring: [500, 0] }), || ball(0.5, #{ mass: 1, spring: [500, 0], pressure: 100 })] {
    for kind in ["hinge", "weld"] {
        start();
        gravity(9.81);
        let joint = anc(make.call(), WORLD, #{ kind: kind, at: [-0.5, 0, 0] });
        let before = energy();
        for i in 0..8 {
            run(30);
            assert(energy() < before + 0.2 && joint.error < 0.01, `${kind}: ${energy() - before} J, ${joint.error}`);
        }
    }
}

// A `frequency` refers to the whole volume, which sags by g/ω².
start();
gravity(9.81);
let bob = cube(0.5, #{ mass: 1, divisions: 4, spring: [1000, 1], damping: [2, 2] });
let sling = anc(bob, WORLD, #{ at: [0, 0.25, 0], stiff: false, frequency: 2 });
run(300);
assert_near(sling.error, 9.81 / (4 * PI) ** 2, 1e-3);

// A cap on the spin holds at the end of a frame.
start();
let top = cube(0.3, #{ mass: 1, divisions: 2, spring: [500, 1], force_rota: 1, limit_speed_rota: 1 });
run(30);
assert_near(top.speed_rota.z, 1, 1e-6);
