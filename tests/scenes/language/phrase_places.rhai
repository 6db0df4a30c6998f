// A phrase may stand wherever an expression or an assignment may.
let b = ball(1, #{ mass: 2 });
assert([mass vol(b), 3] == [2.0, 3] && #{ m: mass vol(b), n: 1 }.m == 2 && max(mass vol(b), 3) == 3);
assert(if dynamic vol(b) == 1 { true } else { false });
assert(mass /* of */ vol (b) == 2);

let launch = || speed vol(b) = 3, 4;
launch.call();
assert(speed vol(b).length() == 5 && speed vol(b).y == 4);

switch 1 { 1 => mass vol(b) = 5, _ => mass vol(b) = 6 }
assert(b.mass == 5);

speed vol(b) -= 1,
    2,
    -2;
speed vol(b) /= 2;
assert(b.speed == vec(1, 1, 1));

let calls = 0;
fn pick() { calls += 1; b }
mass vol(pick()) += 1;
assert(calls == 1 && b.mass == 6, "the id is worked out once");
