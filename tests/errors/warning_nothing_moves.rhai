ball(0.5, #{ mass: 1 });
run(3);
run(3);
