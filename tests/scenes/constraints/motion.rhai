// Rolling: a disc that is pulled at its centre gains 2F/3m.
yes dynamic; yes planar; no collision;
let wheel = disc(0.5, #{ mass: 2, force: [3, 0] });
constraint("body w  constraint w.velocity.x + 0.5 * w.angularVel", #{ w: wheel });
// Time moves a body that starts at rest, and a moving bound pushes one.
let shaken = disc(0.1, #{ mass: 1, position: [1, 0] });
constraint("body b  constraint b.position - [cos(3 * time) 0]", #{ b: shaken });
let pushed = disc(0.1, #{ mass: 1 });
constraint("body b  constraint b.position.x  limit constraint time * time - 1 inf", #{ b: pushed });
let capped = disc(0.1, #{ mass: 1, force: [5, 0] });
constraint("body b  constraint b.velocity.x  limit constraint -inf 2", #{ b: capped });
run(120);
assert_near(wheel.speed.x, 2, 1e-4);
assert_near(shaken.position.x, cos(6), 1e-5);
assert_near(shaken.speed.x, -3 * sin(6), 1e-3);
assert_near(pushed.position.x, 3, 1e-4);
assert_near(capped.speed.x, 2, 1e-4);

// In space, a point of a tumbling box is held as a ball joint holds it.
fn tumble(join) {
    reset(); gravity(9.81); yes dynamic; dynamic(16);
    let b = box(1, 0.4, 0.2, #{ mass: 1, position: [0.5, 0.2, 0.1], speed_rota: [1, 2, 0] });
    join.call(b);
    run(60);
    b.position
}
let symbolic = tumble(|b| constraint("space 3  body b  constraint b.position + (relative b.rotation [-0.5 -0.2 -0.1])", #{ b: b }));
assert_near(symbolic, tumble(|b| anc(b, WORLD, #{ at: [0, 0, 0] })), 1e-3);

// It acts through contacts: a box on the ground holds up a lighter one by a cord.
reset(); gravity(9.81); yes dynamic; yes planar; ground();
let ends = [rect(1, 1, #{ mass: 5, position: [0, 0.5] }), rect(0.2, 0.2, #{ mass: 2, position: [2, 1] })];
let cord = constraint("body a, b  constraint a.position.y + b.position.y  limit constraint 1.5 inf", #{ a: ends[0], b: ends[1] });
run(120);
assert_near(cord.force, 2 * 9.81, 0.05);
assert_near(ends[1].position.y, 1, 0.01);
