grid(4, 4, 1, 1, #{ mass: 0.01, spring: [1, 0], speed: [1, 0, 0] });
field(|p, v, t| v * -0.5);
yes dynamic;
run(20);
