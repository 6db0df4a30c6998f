// With `spring ang` a strand is a beam: each bend gives by (moment) / k.
let beam = rope([0, 0, 0], [1, 0, 0], 6, #{ mass: 0.6, spring_ang: [20, 0.05], damping: [6, 0] });
attach(vertex(beam, 0)); attach(vertex(beam, 1));
force vertex(5) vol(beam) = 0, -0.1, 0;
yes dynamic;
run(300);
assert_near((position vertex(5) vol(beam)).y, -0.1 * (0.64 + 0.36 + 0.16 + 0.04) / 20, 2e-5);
