// No solid passes a thin box, a sheet of triangles or an edge, and a thin sensor hears it once, up to 10 km/s.
import "modules/kit" as kit;
let heard = "";
fn on_contact(c) { if c.sensor { heard += "in "; } }
fn on_separate(c) { if c.sensor { heard += "out "; } }
for wall in ["box", "mesh", "sensor", "edge", "loose"] { for v in [30.0, 1e4] { for e in [0, 1] {
    for kind in if wall == "edge" { ["disc", "rect"] } else { kit::solids() } {
        reset(); yes dynamic; heard = "";
        let w = switch wall {
            "box" => box(1000, 0.001, 1000),
            "loose" => box(1000, 0.001, 1000, #{ mass: 1000 }),
            "sensor" => box(1000, 0.001, 1000, #{ sensor: 1 }),
            "mesh" => kit::floor_of("mesh", 2, 500.0)[0],
            "edge" => { yes planar; edge([-500, 0], [500, 0]) }
        };
        let b = switch kind { "disc" => disc(0.02), "rect" => rect(0.04, 0.02), _ => kit::solid(kind, 0.05)[0] };
        b.mass = 0.1; b.bounce = e; b.position = vec(0, 0.7, 0); b.speed = vec(0, -v, 0);
        b.rota = if wall == "edge" { vec(0, 0, 0.4) } else { vec(0.3, 0.2, 0.4) };
        let before = energy();
        run(4);
        let what = `${kind} at ${v} with bounce ${e} on ${wall}`;
        if wall == "sensor" { assert(heard == "in out ", `${what}: ${heard}`); }
        else { assert(b.position.y > w.position.y, `${what}: through, at ${b.position.y}`); }
        assert(energy() <= 1.001 * before, `${what}: energy × ${energy() / before}`);
    }
} } }
