// Two balls whose bounding boxes overlap are not tested for contact while they are known to be apart. They must still
// collide after creeping together, after a push and after a jump.
no sleep; yes dynamic;
let a = ball(0.5, #{ mass: 1, bounce: 1 });
let b = ball(0.5, #{ mass: 1, position: [0.8, 0.8] });
run(5);
let apart = snapshot();

b.speed = [-0.01, -0.01];
run(700);
assert_near(a.speed, [-0.01, -0.01, 0], 1e-6);

restore(apart);
field(#{ force: [-4000, -4000], on: [b] });
run(1);
assert(a.speed.x < -1 && dist(a.position, b.position) > 0.95);

restore(apart);
b.position = [0.7, 0.7];
run(1);
assert(contacts().len() == 1);
