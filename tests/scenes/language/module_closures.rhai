// What a module hands to the world at its top level works while it loads, and afterwards.
import "../modules/expect" as expect;
import "modules/installer" as installer;

// These must not take the place of the module's own.
fn scaled(x) { 1000 }
fn tick() { throw "the wrong function"; }

assert(installer::count() == 11, "the module ran one frame itself");
assert_near((color pixel(2, 0) image(installer::RAMP)).r, 0.5, 1e-6);
assert_near(installer::INTERPRETED.max.r, 0.5, 1e-6);
installer::install_later();
run(1);
assert(installer::count() == 122);
assert_near(installer::BALL.acc, vec(1, 2, 0), 1e-9);
assert_near(installer::MARKER.position.x, 1, 1e-9);

expect::error(|| { import "modules/unfinished" as unfinished; }, "gave up");
run(2);
assert(volumes()[2].data == 2, "the closure of a module that failed stays installed");
