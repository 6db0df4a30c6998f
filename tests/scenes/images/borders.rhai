// Each border has the standing wave and the frequency that its lattice should.
const N = 16;
fn sheet(border, shape) {
    let im = image(N, N);
    im.dynamic = 1;
    im.spring = [0, 0];
    im.tension = 100;
    im.border = border;
    im.color = |x, y| shape.call(x) * shape.call(y);
    #{ im: im, shape: shape }
}
let cases = [
    [sheet("free", |x| cos(PI * (x + 0.5) / N)), PI / N],
    [sheet("fixed", |x| sin(PI * (x + 1) / (N + 1))), PI / (N + 1)],
    [sheet("wrap", |x| sin(TAU * x / N + 1)), TAU / N],
];
yes dynamic; yes image;
run(40);
for entry in cases {
    let im = entry[0].im;
    let shape = entry[0].shape;
    let swing = cos(sqrt(800) * sin(entry[1] / 2) * time);
    for p in [[0, 0], [15, 0], [6, 15], [4, 9]] {
        assert_near((color pixel(p[0], p[1]) image(im)).r, shape.call(p[0]) * shape.call(p[1]) * swing, 1e-3, im.border);
    }
}
