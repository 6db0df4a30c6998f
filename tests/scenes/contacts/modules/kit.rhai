// Shapes and floors that several scenes share.

// An L of three unit cubes, with its corner at the origin.
fn ell(s) {
    let outline = [[0, 0], [2, 0], [2, 1], [1, 1], [1, 2], [0, 2]];
    let points = [];
    for z in [0, 1] { for p in outline { points.push([p[0] * s, p[1] * s, z * s]); } }
    let faces = [[5, 4, 3, 2, 1, 0], [6, 7, 8, 9, 10, 11]];
    for i in 0..6 { faces.push([i, (i + 1) % 6, (i + 1) % 6 + 6, i + 6]); }
    mesh(points, faces)
}

fn solids() { ["ball", "box", "cylinder", "log", "capsule", "cone", "torus", "hull", "ell", "dumbbell"] }

// A solid about s across, and the height of its centre when it lies on a floor.
fn solid(kind, s) {
    switch kind {
        "ball" => [ball(0.5 * s), 0.5 * s],
        "box" => [box(s, 0.5 * s, 0.8 * s), 0.25 * s],
        "cylinder" => [cylinder(0.5 * s, s), 0.5 * s],
        "log" => [cylinder(0.3 * s, s, #{ rota: [PI / 2, 0, 0] }), 0.3 * s],
        "capsule" => [capsule(0.25 * s, s, #{ rota: [PI / 2, 0, 0] }), 0.25 * s],
        "cone" => [cone(0.5 * s, s), 0.25 * s],
        "torus" => [torus(0.5 * s, 0.15 * s), 0.15 * s],
        "hull" => [hull([[0, 0, 0], [s, 0, 0], [0, s, 0], [0, 0, s]]), 0.25 * s],
        "ell" => [ell(0.5 * s), 2.5 * s / 6],
        "dumbbell" => [compound([ball(0.2 * s, #{ position: [0, 0, -0.5 * s] }), ball(0.2 * s, #{ position: [0, 0, 0.5 * s] })]), 0.2 * s],
    }
}

// A floor at y = 0 of n by 2 squares along x, centred on the origin.
fn floor_of(kind, n, side) {
    let left = -0.5 * n * side;
    switch kind {
        "ground" => [ground()],
        "box" => [box(n * side, side, 2 * side, #{ position: [0, -0.5 * side, 0] })],
        "tiles" => {
            let tiles = [];
            for i in 0..n { tiles.push(box(side, side, 2 * side, #{ position: [left + (i + 0.5) * side, -0.5 * side, 0] })); }
            tiles
        }
        "mesh" => {
            let points = [];
            let faces = [];
            for i in 0..=n { for j in -1..=1 { points.push([left + i * side, 0, j * side]); } }
            for i in 0..n { for j in 0..2 { let k = 3 * i + j; faces.push([k, k + 1, k + 4]); faces.push([k, k + 4, k + 3]); } }
            [mesh(points, faces)]
        }
        "chain" => {
            let points = [];
            for i in 0..=n { points.push([left + i * side, 0]); }
            [chain(points)]
        }
        "edges" => {
            let edges = [];
            for i in 0..n { edges.push(edge([left + i * side, 0], [left + (i + 1) * side, 0])); }
            edges
        }
    }
}
