// A regular balloon swells by the factor s at which the work of its gas, 3·P₀·V₀/s, meets that of its edges, k·(s − 1)·ΣL².
let golden = (1 + sqrt(5)) / 2;
let corners = [];
for a in [-1, 1] { for b in [-golden, golden] { corners += [[0, a, b], [a, b, 0], [b, 0, a]]; } }
let size = 5 * (3 + sqrt(5)) / 12 * 8;
let balloons = [];
let cases = [[100, 10], [100, 200], [1e11, 1e10]];
for (c, i) in cases { balloons.push(hull(corners, #{ mass: 1, position: [20 * i, 0, 0], spring: [c[0], 0.5], pressure: c[1], damping: [5, 0] })); }
yes dynamic;
run(300);
for (c, i) in cases {
    let s = 0.5 + sqrt(0.25 + 3 * c[1] * size / (c[0] * 30 * 4));
    assert_near(dist(position vertex(0) vol(balloons[i]), balloons[i].position), s * hypot(1, golden), 1e-4, `${c}`);
    assert_near(balloons[i].pressure / c[1], s ** -3, 1e-4);
    assert_near(balloons[i].position, [20 * i, 0, 0], 1e-4);
}
