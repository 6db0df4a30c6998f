// Smooth bodies keep their speed over the seams of tiles, triangles and edges, slow or fast.
import "modules/kit" as kit;
for floor in ["tiles", "mesh", "chain", "edges"] { for v in [0.5, 5.0, 100.0] {
    let flat = floor == "chain" || floor == "edges";
    for kind in if flat { ["disc", "rect"] } else { ["ball", "box", "cylinder", "capsule", "hull", "cone"] } {
        reset(); gravity(9.81); yes dynamic;
        if flat { yes planar; }
        kit::floor_of(floor, 24, 0.5);
        let made = switch kind { "disc" => [disc(0.15), 0.15], "rect" => [rect(0.3, 0.2), 0.1], _ => kit::solid(kind, 0.3) };
        let b = made[0];
        b.mass = 1; b.friction = 0; b.position = vec(-5.25, made[1], 0);
        run(5);
        b.speed = vec(v, 0, 0);
        run(min(120, (600 / v).to_int()));
        assert_near(b.speed / v, [1, 0, 0], 1e-3, `${kind} at ${v} on ${floor}`);
        assert_near(b.speed_rota, [0, 0, 0], 0.02, `${kind} at ${v} on ${floor}: spin`);
    }
} }
