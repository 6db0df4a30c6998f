// A frame that was not finite leaves nothing behind that would switch off collisions.
import "../modules/expect" as expect;

gravity(9.81); yes dynamic;
box(4, 1, 4, #{ position: [0, -0.5, 0] });
let b = ball(0.2, #{ mass: 1, position: [0, 5, 0] });
run(2);
b.speed = [0, 1e200, 0];
expect::error(|| run(1), "the motion of vol(2) is no longer finite");
b.speed = [0, 0, 0];
run(120);
assert_near(b.position.y, 0.2, 0.01);

// A trajectory goes with a brush that goes with its image.
let im = image(8, 8);
let growth = traj(brush(im), "radius", [1, 5]);
remove(im);
assert(!exists(growth));

// A force of one frame ends with it, also if it is taken back after stage 6.
reset(); yes dynamic;
b = ball(0.5, #{ mass: 1, position: [9, 9, 0] });
fn take_back(part, matrix, context) { if frame == 2 { force vol(b) = 0, 0, 0; } [0, 1, 0, 0] }
ball(0.5, #{ mass: 1, position: [0, 50, 0], buoyancy: fluid(#{ plane: take_back }) });
interaction func(2) = || if frame == 2 { force vol(b) = 60, 0, 0; };
run(30);
assert_near(b.speed.x, 1, 1e-9);
