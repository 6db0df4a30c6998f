// A spring reads its force, and its options can be written later.
gravity(10);
let b = ball(0.1, #{ mass: 2, position: [0, -1] });
let tie = spring([0, 0], b, #{ stiffness: 100, damping: 25 });
assert(tie.length == 1);
yes dynamic;
run(240);
assert_near(tie.force, 20, 1e-4);
tie.stiffness = 200;
length link(tie) = 2;
run(240);
assert_near(b.position.y, -2.1, 1e-5);
