// Particles bounce, slide and stop as points do, and pass through no wall at any speed.
gravity(9.81); yes dynamic;
ground();
let bouncer = particles([[0, 1.01, 0]], #{ mass: 1, bounce: 0.5 });
let slider = particles([[0, 0.01, 1]], #{ mass: 1, speed: [3, 0, 0] });
mesh([[50, 0, 4], [50, 9, 4], [50, 9, 6], [50, 0, 6]], [[0, 1, 2, 3]]);
let gate = box(0.01, 9, 1, #{ position: [20, 4, 5], sensor: 1 });
let bullet = particles([[0, 5, 5]], #{ mass: 1, speed: [5000, 0, 0] });
let noticed = false;
fn on_contact(c) { noticed = noticed || (c.sensor && c.a == gate && c.b == bullet); }
let highest = 0.0;
fn F3() { if time > 0.5 && exists(bouncer) { highest = max(highest, bouncer.position.y); } }
run(180);
assert_near(highest, 0.26, 2e-3);
assert_near(slider.position, [9 / 9.81, 0.01, 1], 2e-3);
assert(bouncer.energy + slider.energy < 1e-12 && noticed && bullet.position.x < 50);

// They push what they strike, and with `collision self` each other.
reset(); yes dynamic;
let target = cube(1, #{ mass: 3, position: [2, 0, 0] });
particles([[0, 0, 0]], #{ mass: 1, speed: [4, 0, 0], bounce: 1 });
let pair = particles([[0, 5, 0], [1, 5, 0]], #{ mass: 2, radius: 0.1, bounce: 1, collision_self: 1 });
speed vertex(0) vol(pair) = 2, 0, 0;
run(60);
assert_near(target.speed, [2, 0, 0], 1e-6);
assert_near(speed vertex(1) vol(pair), [2, 0, 0], 1e-6);

// An image gives one for each pixel. An emitter keeps rate × life of them, each on its own parabola.
reset(); yes dynamic; gravity(10);
let dust = particles(image(4, 2, |x, y| rgb(x / 4, y, 0)));
assert(dust.vertices == 8);
assert_near(color vertex(6) vol(dust), rgb(0.5, 1, 0), 1e-6);
let jet = emitter(#{ rate: 100, life: 0.5, speed: 5, position: [9, 0, 0] });
let spray = emitter(#{ rate: 400, life: 0.2, speed: [5, 0, 0], spread: 0.3, position: [-9, 0, 0], acc: [0, 10, 0] });
run(60);
assert(jet.vertices == 50);
assert_near(jet.position, [9, 0, 0], 0);
for i in 0..50 { let t = (49 - i) / 100.0; assert_near((position vertex(i) vol(jet)).y, 5 * t - 5 * t * t, 1e-9); }
let angles = (speed vertex(0..spray.vertices) vol(spray)).map(|v| acos(v.x / 5));
assert(angles.all(|a| a <= 0.3) && angles.some(|a| a > 0.27));
