// A brush that pushes takes the fluid and the shifts along, and with no colour it paints nothing.
let water = image(120, 60, "teal", #{ dynamic_flow: 1 });
let jelly = image(120, 60, #{ dynamic_shift: 1, tension_shift: 0 });
let spoons = [water, jelly].map(|im| brush(im, #{ radius: 8, push: 1, color: (), position: [20, 30], down: true }));
fn F2() { for spoon in spoons { spoon.position = [20 + 2 * (frame + 1), 30]; } }
yes dynamic; yes image;
run(30);
assert_near(flow pixel(80, 30) image(water), [120, 0, 0], 25);
assert((flow pixel(80, 48) image(water)).x < 0, "the fluid beside the brush goes back");
assert_near(speed shift pixel(80, 30) image(jelly), [120, 0, 0], 5);
assert_near(shift pixel(80, 50) image(jelly), [0, 0, 0], 0);
assert_near([picture(water).min, picture(water).max].map(|c| c.g), [128.0 / 255, 128.0 / 255], 1e-6);
assert_near([jelly.flow.max.r, water.shift.max.r], [0, 0], 0);
assert(spoons[0].color == ());
