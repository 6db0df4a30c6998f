// A slanted wall of one pixel keeps a storm from the calm beside it, and no colour passes it or seeps out of it.
for cell in [1, 4] {
    reset();
    let side = |x, y| x - 40 - floor(y / 3);
    let im = image(96, 64, |x, y| { let s = side.call(x, y); rgb(if s < 0 { 1 } else { 0 }, if s == 0 { 1 } else { 0 }, if s > 0 { 1 } else { 0 }) },
        #{ border: "fixed", dynamic_flow: 1, cell: cell, pin: |x, y| side.call(x, y) == 0 });
    let before = picture(im);
    im.force_flow = |x, y| if x < 30 { 60 * vec(32 - y, x - 20) } else { vec(0, 0) };
    yes dynamic; yes image;
    run(60);
    assert(length(flow pixel(20, 10) image(im)) > 100);
    assert_near(flow pixel(75, 30) image(im), [0, 0, 0], 0.5);
    let change = picture(im) - before;
    assert_near([change.min.r, change.max.g, change.max.b], [0, 0, 0], 1e-4, `cell ${cell}`);
}

// All that an inlet gives passes through a gap, and takes the inlet's colour along.
reset();
let duct = image(120, 42, #{ dynamic_flow: 1, viscosity: 50 });
duct.pin = |x, y| x < 1 || y < 1 || y > 40 || (x == 50 && abs(y - 20.5) > 5);
duct.flow = |x, y| [if x < 1 && y > 0 && y < 41 { 40 } else { 0 }, 0];
duct.color = |x, y| if x < 1 { "red" } else { "black" };

// With no way out, the flow stays finite.
let jar = image(40, 40, #{ border: "fixed", dynamic_flow: 1, pin: |x, y| x < 1, flow: |x, y| [if x < 1 { 20 } else { 0 }, 0] });

// One pinned pixel makes a jet, even in a much larger cell.
let jet = image(64, 64, #{ dynamic_flow: 1, cell: 8, viscosity: 100 });
pin pixel(17, 33) image(jet) = 1;
flow pixel(17, 33) image(jet) = 100, 0;
yes dynamic; yes image;
run(120);
for x in [20, 50, 119] {
    let flux = 0.0;
    for y in 0..42 { flux += (flow pixel(x, y) image(duct)).x; }
    assert_near(flux, 40 * 40, 4);
}
assert_near((color pixel(30, 20) image(duct)).r, 1, 1e-3);
assert_near(color pixel(50, 3) image(duct), "black", 0);
assert_near((flow pixel(20, 20) image(jar)).x, 10, 0.5);
assert((flow pixel(34, 35) image(jet)).x > 20);

// A partial pin takes its fraction of the flow sixty times a second.
reset();
let porous = image(8, 8, #{ border: "wrap", dynamic_flow: 1, pin: 0.02, force_flow: [100, 0] });
yes dynamic; yes image;
run(400);
assert_near((flow pixel(3, 3) image(porous)).x, 100 / (-60 * ln(0.98)), 0.1);

// A nozzle in a wall gives its true amount, however it lies among the cells.
for cell in [2, 3.5, 8] {
    reset();
    let im = image(64, 64, #{ dynamic_flow: 1, cell: cell, pin: |x, y| x < 1 || y < 1 || y > 62, viscosity: 100 });
    im.flow = |x, y| [if x < 1 && abs(y - 32) < 2 { 60 } else { 0 }, 0];
    yes dynamic; yes image;
    run(10);
    let flux = 0.0;
    for y in 0..64 { flux += (flow pixel(30, y) image(im)).x; }
    assert_near(flux, 180, 9, `cell ${cell}`);
}
