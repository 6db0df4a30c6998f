// Beads on wires, each held by one equation. On a cycloid they all reach the bottom together, wherever they start.
//
//     simrun scripts/bead.rhai

const R = 0.6;      // the radius of the rolling circle that traces the cycloid

fn wire(curve, from, to) {
    let points = [];
    for i in 0..=80 { points.push(curve.call(mix(from, to, i / 80.0))); }
    chain(points, #{ collision: 0, color: "#5b6472" });
}

fn bead(position, color) {
    disc(0.08, #{ mass: 1, position: position, collision: 0, color: color })
}

let cycloid = |t| vec(R * (t + sin(t)), R * (1 - cos(t)), 0);
wire(cycloid, -PI, PI);
for (start, i) in [-2.6, -1.7, -0.9, 2.1] {
    constraint(`
        body bead
        scalar r
        constraint
            let p = bead.position in
            # The roller's angle t solves x = r (t + sin t), by Newton's method from what the height says.
            let t = 2 * atan2(unit p.x * sqrt |p.y|, sqrt |2 * r - p.y|) in
            let t = t - (t + sin t - p.x / r) / (1 + cos t) in
            let t = t - (t + sin t - p.x / r) / (1 + cos t) in
            p.y - r * (1 - cos t)
    `, #{ bead: bead(cycloid.call(start), hsv(i / 4.0, 0.65, 0.9)), r: R });
}

let wave = |x| vec(x, 0.25 * x * x + 0.15 * cos(5 * x) - 1.5, 0);
wire(wave, -2, 2);
let rider = bead(wave.call(-1.9), "#f2a93b");
constraint(`
    body bead
    constraint let x = bead.position.x in bead.position.y - (0.25 * x * x + 0.15 * cos(5 * x) - 1.5)
`, #{ bead: rider });

fn F3() {
    arrow(rider, rider.acc - gravity, #{ scale: 0.02, color: "#1565d8", label: "N" });
}

gravity(9.81); dynamic(8);
view(#{ aim: [0, -0.15, 0], ortho: 3.4 });
yes planar; yes dynamic;
interaction(600);
