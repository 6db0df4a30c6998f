// Laws, times, splines and repeats, on properties of every kind of object.
yes dynamic; no collision;
fn drive(keys, options) { let it = ball(1); traj(it, "position", keys.map(|x| [x, 0, 0]), options); it }
let movers = [
    drive([0, 4], #{}), drive([0, 4], #{ law: "acc" }), drive([0, 4], #{ law: "dec" }), drive([0, 4], #{ law: "ease" }),
    drive([0, 4], #{ law: |t| t ** 3 }), drive([0, 1, 9], #{ times: [0, 0.125, 0.625] }), drive([0, 1, 4, 9], #{ smooth: true, duration: 0.5 }),
    drive([0, 4], #{ duration: 0.2, repeat: true }), drive([0, 4], #{ duration: 0.2, repeat: "bounce" }), drive([0, 4], #{ duration: 0.1 }),
];
let b = ball(1, #{ mass: 1 });
let pen = brush(image(8, 8));
let sun = light();
traj(b, "color", ["black", "#ff0000"]);
traj(b, "force", [[0, 0, 0], [8, 0, 0]]);
traj(b, "limit speed", [10, 2]);
traj(b, "visible", [1, 0, 1], #{ duration: 0.4 });
traj(pen, "position", [[0, 0], [4, 8]]);
traj(sun, "color", [0, 2]);
traj(view(), "eye", [[0, 0, 4], [4, 0, 4]]);
traj(image(1), "color", ["black", picture(8, 8, "white")]);
let grows = traj(b, "radius", [1, 5]);
fn F2() { if frame == 14 { assert_near(b.force.x, 2, 1e-9, "stage 3 takes the value for the end of the frame"); } }
run(15);
for (want, i) in [1, 0.25, 1.75, 0.625, 0.0625, 3, 2.25, 1, 3, 4] { assert_near(movers[i].position.x, want, 1e-9, `mover ${i}`); }
assert_near(b.color, rgb(0.25, 0, 0), 1e-9);
assert_near([b.limit_speed, b.visible, b.radius], [8, 0, 2], 1e-9);
assert_near([pen.position.y, sun.color.g, view().eye.x], [2, 0.5, 1], 1e-9);
assert_near((color pixel(7, 0) image(1)).b, 0.25, 1e-6);
remove(b);
assert(!exists(grows));

// A vertex on a trajectory drags its rope along.
interaction func(2) = ();
reset(); gravity(9.81); yes dynamic;
let towed = rope([0, 0, 0], [0, -1, 0], 10, #{ mass: 1, damping: [5, 0] });
traj(vertex(towed, 0), "position", [[0, 0, 0], [1, 0, 0]], #{ duration: 2 });
run(120);
assert_near(position vertex(0) vol(towed), [1, 0, 0], 1e-6);
assert_near(dist(position vertex(9) vol(towed), [1, 0, 0]), 1, 0.02);

// A wall stops a dynamic volume on its path, which it takes up again once the way is free.
reset(); yes dynamic;
let runner = ball(0.2, #{ mass: 1 });
let wall = box(1, 3, 3, #{ position: [1.5, 0, 0] });
traj(runner, "position", [[0, 0, 0], [6, 0, 0]], #{ duration: 4 });
run(120);
assert_near(runner.position.x, 0.8, 0.01);
remove(wall);
run(120);
assert_near(runner.position, [6, 0, 0], 1e-6);

// A string that is drawn in keeps the angular momentum of what whirls on it.
reset(); yes dynamic;
let stone = ball(0.1, #{ mass: 1, position: [2, 0, 0], speed: [0, 1, 0] });
traj(rod([0, 0, 0], stone), "length", [2, 1], #{ duration: 3 });
run(90);
assert_near(dot(stone.speed, stone.position.unit()), -1.0 / 3, 1e-4);
run(110);
assert_near([stone.position.length(), stone.speed.length()], [1, 2], 1e-4);
