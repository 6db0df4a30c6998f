// A block holds until the push passes μs·m·g, and then speeds up by (F − μk·m·g) / m, whatever its size.
for side in [0.05, 2.0] { for push in [0.68, 0.75] {
    reset(); gravity(9.81); yes dynamic;
    ground(#{ material: "oak" });
    material("oak", "oak", #{ friction: 0.4, friction_static: 0.7 });
    let block = box(side, side / 4, side, #{ mass: 3, position: [0, side / 8, 0], material: "oak" });
    run(45);
    block.force = [0, 0, push * 3 * 9.81];
    run(60);
    assert_near(block.speed.z, if push < 0.7 { 0 } else { (push - 0.4) * 9.81 }, 0.06, `side ${side}, push ${push}`);
} }

// Particles hold on the same slopes, and a pair takes the geometric mean.
for slope in [0.55, 0.65] {
    reset(); gravity(9.81 * sin(atan(slope)), -9.81 * cos(atan(slope)), 0); yes dynamic;
    ground(#{ friction: 0.3, friction_static: 0.9 });
    let grains = particles([[0, 0.01, 0], [0, 0.01, 1]], #{ radius: 0.01, mass: 1, friction: 0.3, friction_static: 0.4 });
    run(60);
    assert_near(grains.speed.x, if slope < 0.6 { 0 } else { 9.81 * cos(atan(slope)) * (slope - 0.3) }, 0.03, `particles on ${slope}`);
}

// Rhai reserves `static`, yet the phrase takes it in either order.
reset();
let block = cube(1);
friction static vol(block) = 0.8;
assert(block.friction_static == 0.8);
static friction vol(block) += 0.1;
assert_near(friction static vol(block), 0.9, 1e-12);
