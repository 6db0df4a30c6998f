// A body on `collision force` k sinks by its weight over k, and a blow on it returns the speed it came with.
for kind in ["ball", "cube", "cylinder"] {
    reset(); gravity(9.81); yes dynamic;
    ground();
    let options = #{ mass: 2, position: [0, 0.5, 0], collision_force: 200, damping: [5, 5] };
    let b = switch kind { "ball" => ball(0.5, options), "cube" => cube(1, options), "cylinder" => cylinder(0.5, 1, options) };
    run(300);
    assert_near(b.position, [0, 0.5 - 0.0981, 0], 2e-3, kind);
}
