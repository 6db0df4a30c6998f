// Each solid rests on a loose cylinder, hull or concave mesh, and each flat shape on a loose polygon.
import "modules/kit" as kit;
for under in ["cylinder", "hull", "mesh", "polygon"] {
    for kind in if under == "polygon" { ["disc", "rect", "arch"] } else { kit::solids() } {
        reset(); gravity(9.81); yes dynamic; no sleep;
        ground();
        let base = switch under {
            "cylinder" => cylinder(2, 1, #{ position: [0, 0.5, 0] }),
            "hull" => hull([[-2, 0, -2], [2, 0, -2], [0, 0, 3], [-2, 1, -2], [2, 1, -2], [0, 1, 3]]),
            "mesh" => { let l = kit::ell(1.0); l.position += vec(-1.5, 0, -0.5); l }
            "polygon" => { yes planar; polygon([[-2, 0], [2, 0], [2, 2], [1, 1], [-1, 1], [-2, 2]]) }
        };
        base.mass = 5;
        let made = switch kind {
            "disc" => [disc(0.2), 0.2],
            "rect" => [rect(0.5, 0.2), 0.1],
            "arch" => [polygon([[0, 0], [0.2, 0], [0.2, 0.2], [0.4, 0.2], [0.4, 0], [0.6, 0], [0.6, 0.4], [0, 0.4]]), 0.22],
            _ => kit::solid(kind, 0.5),
        };
        let b = made[0];
        b.mass = 1; b.position = vec(0, 1.05 + made[1], 0);
        run(120);
        assert_near(b.position, [0, 1 + made[1], 0], 0.01, `${kind} on ${under}`);
        assert_near(b.speed, [0, 0, 0], 3e-3, `${kind} on ${under}: speed`);
    }
}
