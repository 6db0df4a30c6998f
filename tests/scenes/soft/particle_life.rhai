// Particles have an age and a radius of their own, and those of an emitter change over their life.
import "../modules/expect" as expect;

yes dynamic;
let dust = particles([[0, 1, 0], [1, 1, 0]], #{ mass: 1 });
age vertex(1) vol(dust) = 2;
run(30);
assert_near(age vertex(0) vol(dust), 0.5, 1e-12);
assert_near(dust.age, 2.5, 1e-12);

// The keys are evenly spaced over the life, and a fade to "transparent" keeps its hue.
reset(); yes dynamic;
let jet = emitter(#{ rate: 50, life: 1, speed: 2, color: ["red", "blue", "transparent"], radius: [0.1, 0.3, 0] });
run(90);
assert(jet.radius == [0.1, 0.3, 0.0] && jet.color.len() == 3);
for i in 0..jet.vertices {
    let t = age vertex(i) vol(jet);
    assert_near(position vertex(i) vol(jet).y, 2 * t, 1e-9);
    assert_near(radius vertex(i) vol(jet), if t < 0.5 { 0.1 + 0.4 * t } else { 0.6 * (1 - t) }, 1e-9);
    assert_near(color vertex(i) vol(jet), if t < 0.5 { rgba(1 - 2 * t, 0, 2 * t, 1) } else { rgba(0, 0, 1, 2 - 2 * t) }, 1e-6);
}

// A particle keeps its own radius while others die before it, in order or not.
jet.rate = 0;
jet.trail_each = 5;
run(3);
let count = jet.vertices;
radius vertex(count - 1) vol(jet) = 0.7;
let saved = snapshot();
run(6);
let survivors = jet.vertices;
restore(saved);
age vertex(count - 3) vol(jet) = 1;
run(6);
assert(jet.vertices == survivors - 1 && radius vertex(jet.vertices - 1) vol(jet) == 0.7);

// Three or four numbers are one colour, and an array with one item for each volume is shared out.
jet.color = [1, 0.5, 0];
assert(jet.color == rgb(1, 0.5, 0));
let other = emitter();
color vol([jet, other]) = ["red", "blue"];
radius vol([jet, other]) = [0.2, 0.4];
assert(other.color == rgb(0, 0, 1) && jet.radius == 0.2 && radius vertex(jet.vertices - 1) vol(jet) == 0.2);

// Each particle rests on scenery and on a dynamic slab at its own radius, and a query finds it there.
for support in [#{}, #{ mass: 100 }] {
    reset(); yes dynamic; gravity(9.81); ground();
    box(6, 1, 2, #{ position: [0, 0.5, 0] } + support);
    let beads = particles([[-1, 1.5, 0], [0, 1.5, 0], [1, 1.5, 0]], #{ mass: 0.1 });
    radius vertex(0..3) vol(beads) = |i, p| 0.1 * (i + 1);
    run(60);
    for i in 0..3 { assert_near(position vertex(i) vol(beads).y, 1 + 0.1 * (i + 1), 0.01); }
    assert(near([1, 1.7, 0], 0.15) == [beads] && near([-1, 1.7, 0], 0.15) == []);
}

// Two particles meet at the sum of their radii.
reset(); yes dynamic;
let pair = particles([[-1, 0, 0], [1, 0, 0]], #{ mass: 1, collision_self: 1 });
radius vertex(0..2) vol(pair) = [0.1, 0.4];
speed vertex(0..2) vol(pair) = |i, p| -p;
run(90);
assert_near(dist(vertex(pair, 0).position, vertex(pair, 1).position), 0.5, 0.02);

let sheet = grid(3, 3, 1, 1, #{ mass: 1, spring: 10 });
expect::error(|| { radius vertex(0) vol(sheet) = 1; }, "only particles do");
expect::error(|| { sheet.blend = "add"; }, "has no `blend`");
expect::error(|| { pair.blend = "multiply"; }, "one of \"over\", \"add\"");
expect::error(|| { pair.radius = [1, 2]; }, "expected a length");
expect::error(|| { radius vertex(0) vol(pair) = -1; }, "a length from 0");
expect::error(|| emitter(#{ radius: [0, 0] }), "at least one of them");
expect::error(|| emitter(#{ color: ["red", "bleu"] }), "an array of colours");
