// Towers of boxes, cylinders, rings and rectangles stand at every size, built from the top or the bottom.
for s in [0.01, 1.0, 100.0] { for kind in ["cube", "cylinder", "torus", "rect"] { for downward in [false, true] {
    reset(); gravity(9.81); yes dynamic; no sleep;
    if kind == "rect" { yes planar; }
    let n = if kind == "torus" { 2 } else { 6 };
    let top = ();
    for k in 0..n {
        let i = if downward { n - 1 - k } else { k };
        let at = #{ density: 500, position: [0, (i + 0.5) * s, 0] };
        let b = switch kind { "cube" => cube(s, at), "cylinder" => cylinder(0.6 * s, s, at), "torus" => torus(2 * s, 0.5 * s, at), "rect" => rect(s, s, at) };
        if i == n - 1 { top = b; }
    }
    ground();
    run(120);
    assert_near(top.position / s, [0, n - 0.5, 0], 0.03, `${kind} of ${s} m, ${downward}`);
    assert_near(top.speed / sqrt(9.81 * s), [0, 0, 0], 2e-3, `${kind} of ${s} m, ${downward}: speed`);
} } }
