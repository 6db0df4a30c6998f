// The time of a frame for elastic solids: simrun benches/elastic.rhai --threads 1
import "soft" as soft;

fn measure(name, solid) {
    yes dynamic; no sleep;
    let start = timestamp();
    run(120);
    print(`${name}: ${solid.vertices} vertices, ${round(10000 * start.elapsed / 120) / 10} ms a frame`);
}

gravity(9.81);
let beam = box(1, 0.1, 0.1, #{ mass: 10, damping: 14, cell: 0.025, elasticity: [1e7, 0.3] });
soft::pin(beam, |p| p.x < -0.499);
measure("cantilever", beam);

for young in [1e5, 1e6, 1e7, 2e11] {
    reset();
    gravity(9.81); ground();
    let solid = ball(0.5, #{ density: 1000, position: [0, 1, 0], elasticity: young });
    measure(`dropped ball of ${young} Pa`, solid);
}
