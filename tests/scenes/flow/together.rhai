// With all three motions at once, a snapshot replays exactly, and looking at the image changes nothing.
let im = image(90, 70, |x, y| rgba(x / 90, noise(x / 9, y / 9), 0.5, 0.6 + y / 200), #{
    dynamic: 3, dynamic_shift: 1, dynamic_flow: 1, viscosity: 300, swirl: 0.5, rise: 200, cell: 2, border: "fixed",
    pin: |x, y| hypot(x - 40, y - 30) < 6,
});
let spoon = brush(im, #{ push: 0.6, position: [10, 10], down: true });
fn F2() { spoon.position = [10 + 2 * frame, 10 + frame]; }
yes dynamic; yes image;
run(10);
let saved = snapshot();
run(20);
let first = [picture(im), im.flow, im.shift];
restore(saved);
for i in 0..20 { run(1); let seen = [im.flow, im.curl, im.pressure, im.speed_shift, picture(im)]; }
for (again, i) in [picture(im), im.flow, im.shift] {
    let miss = again - first[i];
    assert((again * again).mean.r > 0.01);
    assert_near([miss.min.r, miss.max.r, miss.min.g, miss.max.g], [0, 0, 0, 0], 0);
}
