let b = ball(0.5, #{ mass: 1 });
fn F3() { force vol(b) = 1, 0; }
yes dynamic;
run(3);
