// Linked bodies of any kind keep their energy through many elastic impacts.
fn elastic(options) { options + #{ mass: 1, bounce: 1, friction: 0 } }
fn keeps_energy(build) {
    reset(); gravity(9.81); yes dynamic; no sleep;
    build.call();
    let before = energy();
    let impacts = 0;
    for frame in 0..3000 { run(1); impacts += contacts().len(); }
    assert(impacts > 50, `only ${impacts} impacts`);
    assert_near(energy(), before, 0.02);
}

// A hinged bar against a wall.
keeps_energy(|| {
    anc(capsule(0.03, 0.5, elastic(#{ position: [0.25, 0, 0], angle: PI / 2 })), WORLD, #{ kind: "hinge", at: [0, 0, 0] });
    ball(0.1, #{ bounce: 1, friction: 0, position: [-0.1, -0.4, 0] });
});
// Two pendulums.
keeps_energy(|| {
    rod([0.1, 0, 0], ball(0.1, elastic(#{ position: [0.6, 0, 0] })));
    rod([-0.1, 0, 0], ball(0.1, elastic(#{ position: [-0.4, -0.4, 0] })));
});
// A ball on a spring, which strikes a fixed one.
keeps_energy(|| {
    spring([0, 0, 0], ball(0.1, elastic(#{ position: [0, -0.2, 0] })), #{ stiffness: 40, damping: 0, length: 0.2 });
    ball(0.1, #{ bounce: 1, friction: 0, position: [0, -0.7, 0] });
});

// What a rope loses as it goes taut is a real loss, which later impacts do not give back.
reset(); yes dynamic;
let pair = [-1, 1].map(|side| ball(0.1, elastic(#{ position: [0, 0, 0.15 * side], speed: [10, 0, side] })));
rod(pair[0], pair[1], #{ limit: [0, 1] });
for side in [-2, 2] { box(0.1, 5, 5, #{ position: [side, 0, 0], bounce: 1, friction: 0 }); }
run(100);
assert_near(energy(), 100, 1e-3);
