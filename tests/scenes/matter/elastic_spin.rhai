// In free flight a solid keeps its spin and falls as a rigid one does, however stiff and damped it is.
gravity(9.81); yes dynamic; no collision;
let solids = [];
for young in [1e5, 1e8, 2e11] {
    let options = #{ density: 1000, cell: 0.06, elasticity: young, damping_elastic: 0.2, speed: [1, 2, 0], speed_rota: [0, 0, 6] };
    solids += [box(0.3, 0.2, 0.1, options), ball(0.15, options)];
}
run(120);
for solid in solids {
    assert_near(solid.speed_rota.z, 6, 0.12);
    assert_near(solid.position, vec(2, 4 - 2 * 9.81, 0), 1e-6);
    assert_near(solid.speed, vec(1, 2 - 2 * 9.81, 0), 1e-6);
}
