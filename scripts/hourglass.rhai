// Sand runs through an hourglass. Unlike water, it runs at the same rate however much is left.
//
//     simrun scripts/hourglass.rhai
//     simrun scripts/hourglass.rhai --set repose=0.35 --plot fallen.svg

const NECK = 0.022;
let slope = param("repose", 0.55, #{ min: 0.2, max: 0.8 });

yes planar;
gravity(9.81);
let side = [[NECK, 0.01], [0.1, 0.12], [0.2, 0.26], [0.22, 0.4], [0.22, 0.55]];
let outline = [];
for corner in [[1, 1], [-1, 1], [-1, -1], [1, -1]] {
    let points = side.map(|p| [p[0] * corner[0], p[1] * corner[1]]);
    if corner[0] * corner[1] < 0 { points.reverse(); }
    outline += points;
}
chain(outline, #{ closed: true, friction: 0.8 });

let upper = [[NECK, 0.01], [0.1, 0.12], [0.2, 0.26], [0.22, 0.4], [-0.22, 0.4], [-0.2, 0.26], [-0.1, 0.12], [-NECK, 0.01]];
let grains = sand(polygon(upper), #{ grain: 0.004, repose: slope });
color vertex(0..grains.vertices) vol(grains) = |i, p| if floor(p.y / 0.04) % 2 == 0 { "#e0b36a" } else { "#b5653a" };

fn F3() {
    let fallen = (position vertex(0..grains.vertices) vol(grains)).filter(|p| p.y < 0).len();
    trace("fallen (%)", 100.0 * fallen / grains.vertices);
}

view(#{ aim: [0.45, 0, 0], ortho: 1.2 });
yes dynamic; yes plot;
interaction(270);
