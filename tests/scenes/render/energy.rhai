// No material makes light or loses any: whatever is white vanishes under a white sky, however it is shaped.
import "../modules/light" as light;

let looks = [
    #{ shine: 0 }, #{ roughness: 0 }, #{ roughness: 0.3 }, #{ roughness: 1 }, #{ metal: 1, roughness: 0.3 }, #{ metal: 1, roughness: 1 },
    #{ metal: 0.5, roughness: 0.5 }, #{ glass: 1.5 }, #{ glass: 2.4 }, #{ glass: 1.5, roughness: 0.4 }, #{ color: [1, 1, 1, 0.5] },
];
for look in looks {
    reset();
    sky("white");
    look = #{ color: 1 } + look;
    torus(0.6, 0.25, look + #{ rota: [1, 0, 0] });
    cube(0.4, look + #{ rota: [0.3, 0.5, 0] });
    grid(3, 3, 2, 2, look + #{ position: [0, -0.9, 0], mass: 1, spring: [1, 0] });
    rope([-1, 1, 0], [1, 1, 0], 5, look + #{ mass: 1, radius: 0.1 });
    view(#{ eye: [1, 1, 3], aim: [0, 0, 0] });
    assert_near(light::radiance(24, 64), 1, 0.01, `${look}`);
}

// Between walls of albedo ρ that each give out L, the radiance is L / (1 − ρ): all bounces count.
for albedo in [0.5, 0.9] {
    reset();
    sky("black");
    let level = 1.055 * albedo ** (1 / 2.4) - 0.055;
    for axis in [vec(1, 0, 0), vec(0, 1, 0), vec(0, 0, 1)] {
        let size = vec(2.4, 2.4, 2.4) - axis * 2.2;
        for side in [-1.1, 1.1] { box(size.x, size.y, size.z, #{ position: axis * side, color: level, shine: 0, glow: 0.1 / albedo }); }
    }
    view(#{ eye: [0, 0, 0.5], aim: [0.3, 0.2, -1], fov: 1.5 });
    assert_near(light::radiance(16, 256), 0.1 / (1 - albedo), 0.02 * 0.1 / (1 - albedo));
}
