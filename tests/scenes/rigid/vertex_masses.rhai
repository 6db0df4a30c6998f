// What a vertex of a rigid volume has beyond the others is a point mass there.
let die = cube(1, #{ mass: 8 });
let corner = position vertex(0) vol(die);
mass vertex(0) vol(die) = 9;
assert_near(die.mass, 16, 1e-12);
assert_near(die.position, corner / 2, 1e-12);
assert_near(position vertex(0) vol(die), corner, 1e-12);
// About z: 8/6 for the cube, and both masses at a distance of √2/4 from the new centre.
die.speed_rota = [0, 0, 1];
assert_near(die.momentum_rota.z, 8.0 / 6 + 16.0 / 8, 1e-9);

// Equal masses give the plain solid back.
mass vertex(0..8) vol(die) = 2;
assert_near(die.position, vec(0, 0, 0), 1e-9);
assert_near(die.momentum_rota.z, 16.0 / 6, 1e-9);

// A loaded ball stays round, and rolls until the load is at the bottom.
reset();
gravity(9.81); yes dynamic;
ground();
let toy = ball(0.5, #{ mass: 1, position: [0, 0.5, 0], damping: [0, 3] });
let side = 0;
for i in 0..vertices vol(toy) { if vertex(toy, i).position.x > vertex(toy, side).position.x { side = i; } }
mass vertex(side) vol(toy) += 1;
assert_near(toy.radius, 0.5, 1e-12);
run(900);
assert_near(vertex(toy, side).position.y, 0, 0.005);
assert_near(toy.position.y, 0.25, 0.005);
toy.radius = 1;
assert_near(dist(toy.position, vertex(toy, side).position), 0.5, 1e-6);

// A joint at the old centre stays there, so the wheel becomes a pendulum.
reset();
gravity(9.81); yes dynamic;
let wheel = cube(1, #{ mass: 8, damping: [2, 2] });
anc(wheel, WORLD, #{ kind: "hinge" });
mass vertex(0) vol(wheel) = 9;
run(900);
assert_near(wheel.position, vec(0, -sqrt(2) / 4, corner.z / 2), 2e-3);

// Writing the position of a reshaped volume places its new centre.
reset();
let wedge = cube(1);
position vertex(0) vol(wedge) *= 3;
wedge.position = [5, 0, 0];
yes dynamic; wedge.mass = 1;
run(1);
assert_near(wedge.position, vec(5, 0, 0), 1e-12);

// A cap on a vertex's speed holds at the end of every frame, and a cap of nothing is a pivot.
reset();
gravity(9.81); yes dynamic;
let crate = cube(1, #{ mass: 1 });
limit speed vertex(0) vol(crate) = 1;
for i in 0..120 { run(1); assert(length(speed vertex(0) vol(crate)) <= 1 + 1e-9); }
limit speed vertex(0) vol(crate) = 0;
crate.speed_rota = [0, 0, 3];
let held = position vertex(0) vol(crate);
run(30);
assert_near(position vertex(0) vol(crate), held, 0.02);
assert(crate.speed_rota.length() > 0.5);

// A loaded ball rocks for long, and never higher.
for radius in [0.5, 0.03] {
    reset();
    gravity(9.81); yes dynamic;
    ground();
    let toy = ball(radius, #{ mass: 1, position: [0, radius, 0] });
    mass vertex(20) vol(toy) = 0.5;
    let before = energy();
    run(3600);
    assert(energy() <= before && energy() > 0.9 * before, `radius ${radius}: ${energy() / before}`);
}

// A constraint keeps the point that it holds, too.
reset();
yes dynamic;
let sign = cube(1, #{ mass: 1 });
constraint("body b constraint b.position - [0.5 0.5]", #{ b: point(sign, [0.5, 0.5, 0]) });
mass vertex(0) vol(sign) = 2;
run(1);
assert_near(position vertex(7) vol(sign), vec(0.5, 0.5, 0.5), 1e-6);

// A flat shape stays a metre thick when a vertex moves, and the parts of a compound keep their masses.
reset();
yes dynamic;
let raft = rect(1, 1, #{ density: 300 });
position vertex(1) vol(raft) += [0.2, 0, 0];
let hammer = compound([cube(1, #{ density: 1, position: [0, 5, 0] }), cube(1, #{ density: 9, position: [2, 5, 0] })]);
for i in 0..2 { position vertex(0) vol(hammer) += [0, 0.001, 0]; run(1); }
assert_near(raft.density, 300 / 1.1, 1e-6);
assert_near(hammer.position, vec(1.8, 5, 0), 1e-3);

// A leash on a vertex takes energy, and gives back no more than 2% of the fall.
reset();
gravity(9.81); yes dynamic;
let lamp = cube(1, #{ mass: 1 });
limit dist vertex(0) vol(lamp) = [-0.5, 0, -0.5], 0, 0.5;
let least = energy();
for i in 0..300 { run(1); assert(energy() < least + 0.1, `${energy() - least} J`); least = min(least, energy()); }
