// A frictionless box that is steered into a flush wall falls freely, whatever the wall is made of, and does not rebound.
for kind in ["rects", "edges", "cubes", "mesh"] { for push in [0.5, 12] {
    reset(); gravity(9.81); yes dynamic;
    let is_flat = kind in ["rects", "edges"];
    for row in -20..10 {
        let y = 0.25 * row;
        switch kind {
            "rects" => rect(0.25, 0.25, #{ position: [0.325, y] }),
            "edges" => edge([0.2, y], [0.2, y + 0.25]),
            "cubes" => for z in [-0.125, 0.125] { cube(0.25, #{ position: [0.325, y, z] }); },
            _ => mesh([[0.2, y, -1], [0.2, y + 0.25, -1], [0.2, y + 0.25, 1], [0.2, y, 1]], [[0, 1, 2, 3]]),
        }
    }
    let hero = if is_flat { rect(0.4, 0.8) } else { box(0.4, 0.8, 0.4) };
    hero.mass = 1;
    hero.position = [0, 1.5, 0];
    for piece in volumes() { piece.friction = 0; }
    if is_flat { yes planar; }
    for frame in 0..60 { hero.speed.x = push; run(1); }
    assert_near(hero.speed.y, -9.81, 0.05, `${kind} at ${push} m/s`);
    assert_near(hero.position.x, 0, 0.005, `the gap to ${kind} at ${push} m/s`);
} }
