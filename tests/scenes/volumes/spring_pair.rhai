// Two masses on a spring swing as a damped oscillator of the reduced mass, and keep their momentum.
let a = ball(0.1, #{ mass: 1, speed: [0, 1] });
let b = ball(0.1, #{ mass: 3, speed: [0, 1], position: [1.5, 0] });
spring(a, b, #{ stiffness: 12, damping: -0.6, length: 1 });
let decay = 0.6 / (2 * 0.75);
let w = sqrt(12 / 0.75 - decay * decay);
fn F5() {
    let stretch = 0.5 * exp(-decay * time) * (cos(w * time) + decay / w * sin(w * time));
    assert_near(dist(a.position, b.position), 1 + stretch, 1e-3);
    assert_near(momentum(), [0, 4, 0], 1e-9);
}
yes dynamic;
run(180);
