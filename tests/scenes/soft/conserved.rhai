// Free soft volumes of every kind keep their momentum, their angular momentum and their energy.
let makers = [
    || cube(1, #{ divisions: 3 }), || ball(0.5, #{ pressure: 20 }), || ball(0.5, #{ divisions: 4 }), || cylinder(0.3, 1, #{ divisions: 3 }),
    || cone(0.5, 1, #{ divisions: 3 }), || capsule(0.2, 0.6, #{ divisions: 4 }), || torus(0.5, 0.2, #{ divisions: 6 }),
    || grid(6, 6, 1, 1, #{ spring_ang: [0.01, 0] }), || rope([0, 0, 0], [1, 0, 0], 12, #{ spring_ang: [0.01, 0] }),
    || compound([cube(0.5), cube(0.5, #{ position: [0.6, 0, 0] })]), || disc(0.5), || polygon([[0, 0], [1, 0], [0.3, 0.3], [0, 1]], #{ divisions: 4 }),
];
for (make, number) in makers {
    reset();
    let it = make.call();
    it.mass = 2;
    it.spring = [60, 0];
    speed vertex(0..it.vertices) vol(it) = |i, p| vec(1 + p.y, p.x * p.x, -0.5 * p.x);
    let start = [momentum(), it.momentum_rota, energy(), it.energy];
    yes dynamic; dynamic(30);
    run(60);
    assert_near(momentum(), start[0], 1e-9, `${number}`);
    assert_near(it.momentum_rota, start[1], 1e-9, `${number}`);
    assert_near(energy(), start[2], 0.003 * start[3], `${number}`);
}
