// A script's variables and functions hide the built-in words of the same name.
assert(time == 0 && frame == 0);
let time = 4;
let gravity = 3;
assert(time + gravity == 7);
assert(time() == 0 && gravity() == vec(0, 0, 0), "a call always reads the setting");

let yes = 1;
let no = 2;
let vol = 3;
assert(yes + no == vol);

let mass = 5;
let b = ball(1);
mass vol(b) = mass;
assert(mass vol(b) == mass, "phrases still work");

fn cube(x) { x * x * x }
assert(cube(2) == 8);
