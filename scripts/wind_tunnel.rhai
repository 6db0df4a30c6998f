// A street of vortices behind a cylinder, with a slider for the Reynolds number.
//
//     simrun scripts/wind_tunnel.rhai
//     simrun scripts/wind_tunnel.rhai --set reynolds=30 --out frames
//
// Below a Reynolds number of about 47 the wake is steady. Above it, vortices leave the two sides in turn.

const SPEED = 180;      // pixels a second
const DIAMETER = 48;

fn from_cylinder(x, y) { hypot(x - 200, y - 269.5) - DIAMETER / 2 }

// Lines of dye enter with the wind, warm above the middle and cool below it.
fn dye(y) {
    let offset = y - 269.5;
    let line = smoothstep(3.2, 1.6, abs(abs(offset) % 12 - 6));
    let far = min(abs(offset) / 70, 1.0);
    let color = if offset < 0 { mix("#ffd166", "#ef476f", far) } else { mix("#8ff7e0", "#3a86ff", far) };
    mix("#0d1020", color, max(line, smoothstep(9, 7, abs(offset))) * (0.12 + 0.88 * exp(-((offset / 80) ** 2))))
}

let tunnel = image(960, 540, |x, y| dye(y), #{ dynamic_flow: 1, cell: 3 });

// Pinned pixels keep their flow: the left edge is an inlet, and the cylinder a wall. One gust starts the street sooner.
tunnel.pin = |x, y| x < 1 || from_cylinder(x, y) < 0;
tunnel.flow = |x, y| {
    let gust = smoothstep(30, -20, from_cylinder(x - 60, y));
    if from_cylinder(x, y) < 0 { vec(0, 0) } else { SPEED * vec(1, 0.6 * gust) }
};

let cylinder = image(960, 540, |x, y| rgba(0.9, 0.92, 0.96, smoothstep(2, 0.5, from_cylinder(x, y))));

fn F2() { tunnel.viscosity = SPEED * DIAMETER / param("reynolds", 150.0, #{ min: 10, max: 1000 }); }

display([tunnel, cylinder]);
yes dynamic; yes image;
interaction(600);
