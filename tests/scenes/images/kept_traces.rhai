// A compiled closure is kept between uses, and must notice each change to what it reads.

fn level_of(closure) { picture(4, 4, closure).max.r }
/// Checks the closure's greatest value twice, of which the second uses the kept trace.
fn shows(closure, expected) { for again in 0..2 { assert_near(level_of(closure), expected, 1e-5); } }

// Captured variables, and items deep inside them.
let gain = 1;
let table = #{ levels: [1, 2] };
let scaled = |x, y| x * gain * table.levels[1];
shows(scaled, 6);
gain = 2;
shows(scaled, 12);
table.levels[1] = 3;
shows(scaled, 18);

// One closure with a new capture at each call.
fn ramp(slope) { |x, y| x * slope }
for slope in [1, 2, 1, 2.5] { shows(ramp(slope), 3 * slope); }

// A variable that a function reads, also once it is declared anew, and one that an inner closure captured.
let offset = 1;
fn shifted(x) { x + offset }
let outer = |x, y| shifted(x);
shows(outer, 4);
offset = 2;
shows(outer, 5);
let offset = 3;
shows(outer, 6);
let depth = 1;
let inner = |x| x * depth;
let nested = |x, y| inner.call(x);
shows(nested, 3);
depth = 4;
shows(nested, 12);

// The clock, as a capture and in a function, forward and back.
fn now() { frame + time }
let clock = |x, y| frame + time;
let called = |x, y| now();
let start = snapshot();
for closure in [clock, called] { shows(closure, 0); }
run(60);
for closure in [clock, called] { shows(closure, 61); }
restore(start);
for closure in [clock, called] { shows(closure, 0); }

// Properties as members and as phrases, and objects that go.
let lamp = ball(1, #{ id: 1, mass: 2, data: [5] });
let member = |x, y| lamp.mass + lamp.data[0];
let phrase = |x, y| mass vol(1);
let present = |x, y| if exists(lamp) { 1 } else { 0.5 };
shows(member, 7); shows(phrase, 2); shows(present, 1);
lamp.mass = 3;
shows(member, 8); shows(phrase, 3);
lamp.data[0] = 6;
shows(member, 9);
reset();
ball(1, #{ id: 1, mass: 4 });
shows(phrase, 4); shows(present, 0.5);

// Pixels, whether an image is flat or not, and whichever image has the id.
let source = image(4, 4, 0.25, #{ id: 1 });
let copy = |x, y| color pixel(x, y) image(1);
let corner = |x, y| color pixel(3, 3) image(1);
for (paint, step) in [0.25, 0.5, |x, y| x / 4, |x, y| y / 3, 0.125] {
    color image(source) = paint;
    for closure in [copy, corner] { shows(closure, [0.25, 0.5, 0.75, 1, 0.125][step]); }
}
remove(source);
image(8, 8, |x, y| x / 10, #{ id: 1 });
shows(copy, 0.3);

// The seed.
let grain = |x, y| if x == 1 && y == 2 { random([x, y]) } else { 0 };
let cloud = |x, y| if x == 1 && y == 2 { 2 + noise(x / 3, y / 3) } else { 0 };
for n in [1, 2, 1] {
    seed(n);
    shows(grain, random([1, 2]));
    shows(cloud, 2 + noise(1 / 3.0, 2 / 3.0));
}

// A closure that could not be traced is tried again when the reason has gone.
let is_noisy = true;
let calls = 0;
let moody = |x, y| { if is_noisy { calls += 1; } x };
shows(moody, 3);
is_noisy = false;
shows(moody, 3);
is_noisy = true;
shows(moody, 3);
assert(calls == 64);
