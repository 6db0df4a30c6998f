// A spring on a corner turns the volume; total energy and the angular momentum about the vertical stay.
gravity(9.81);
let b = box(0.4, 0.2, 0.3, #{ mass: 2, position: [0.3, -1, 0], speed: [0, 0, 0.5] });
spring([0, 0, 0], point(b, [0.2, 0.1, 0.15]), #{ stiffness: 80 });
fn about_vertical() { (cross(b.position, b.momentum) + b.momentum_rota).y }
let start = [energy(), about_vertical()];
yes dynamic;
run(600);
assert(b.speed_rota.length > 0.1);
assert_near(energy(), start[0], 0.05);
assert_near(about_vertical(), start[1], 1e-3);
