// Every change that concerns a sleeping stack wakes it.
for change in ["remove", "move", "ghost", "sensor", "group", "gravity", "impulse", "force", "torque", "speed", "strike", "friction", "shrink", "material", "tilt", "remove middle"] {
    reset(); gravity(1, -9.81, 0); yes dynamic;
    let base = if change == "shrink" { ball(100, #{ position: [0, -100, 0] }) } else { box(8, 1, 8, #{ position: [0, -0.5, 0], material: "a" }) };
    let low = cube(1, #{ mass: 1, position: [0, 0.5, 0], group: 3, material: "b" });
    let high = cube(1, #{ mass: 1, position: [0, 1.5, 0] });
    if change == "shrink" { gravity(9.81); }
    run(180);
    let before = high.position;
    switch change {
        "remove" => remove(base),
        "remove middle" => remove(low),
        "move" => { base.position = vec(0, -3, 0); }
        "tilt" => { base.rota = vec(0, 0, -0.6); }
        "ghost" => { base.collision = 0; }
        "sensor" => { base.sensor = 1; }
        "group" => { base.group = 3; }
        "gravity" => gravity(0, 9.81, 0),
        "impulse" => impulse(low, [0, 8, 0]),
        "force" => { low.force = vec(0, 40, 0); }
        "torque" => { high.force_rota = vec(0, 0, 20); }
        "speed" => { low.speed = vec(0, 8, 0); }
        "strike" => { ball(0.2, #{ mass: 1, position: [-2, 1.5, 0], speed: [20, 0, 0] }); }
        "friction" => { base.friction = 0; }
        "material" => material("a", "b", #{ friction: 0 }),
        "shrink" => { base.radius = 99; }
    }
    run(40);
    assert(dist(high.position, before) > 0.1, `${change}: moved ${dist(high.position, before)}`);
}
