// `yes planar` keeps motion in z = 0 and spin about z.
let b = cube(1, #{ mass: 1, speed: [1, 0, 3], force: [0, 2, 5], speed_rota: [1, 2, 3] });
yes planar; yes dynamic;
run(60);
assert_near(b.position, [1, 1, 0], 1e-9);
assert_near(b.rota, [0, 0, 3], 1e-9);
