// `time` and `frame` follow `fps` and `dt`.
assert(fps == 60 && dynamic == 2 && time == 0 && frame == 0);
assert_near(dt, 1 / 60.0, 1e-15);
fps(25);
assert_near(dt, 0.04, 1e-15);
run(50);
assert_near(time, 2, 1e-12);
dt(0.5);
fps(30);
run(2);
run(0);
assert_near(time, 3, 1e-12, "a chosen dt outlasts fps");
assert(frame == 52);
interaction(3);
assert(frame == 55);
interaction;
assert(frame == 355);
