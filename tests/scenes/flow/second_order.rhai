// Vortices that ride on a wind are known exactly. Halving the cell and the step together leaves a quarter of the error.
fn error_at(side) {
    reset();
    let k = TAU / side;
    let nu = 0.004 * side * side;
    let exact = |x, y, t| {
        let a = k * (x - 0.7 * side * t);
        let b = k * (y - 0.3 * side * t);
        side * (vec(0.7, 0.3) + 0.5 * exp(-2 * nu * k * k * t) * vec(sin(a) * cos(b), -cos(a) * sin(b)))
    };
    let im = image(side, side, #{ border: "wrap", dynamic_flow: 1, viscosity: nu, flow: |x, y| exact.call(x, y, 0) });
    fps(side);
    yes dynamic; yes image;
    run(side);
    let miss = (im.flow - picture(side, side, |x, y| exact.call(x, y, 1))) / side;
    sqrt((miss * miss).mean.r)
}
let errors = [32, 64, 128].map(|side| error_at(side));
assert(errors[1] < errors[0] / 3.5 && errors[2] < errors[1] / 3.5 && errors[2] < 1e-3, `${errors}`);
