// A dynamic tip swings about its target as a mass on a spring.
let pen = brush(image(64, 16), #{ dynamic: 1, mass: 2, spring: [50, 0], position: [10, 8], target: [30, 8] });
fn F5() { assert_near(pen.position, [30 - 20 * cos(5 * time), 8], 0.05); }
yes dynamic; yes image;
run(60);
