// The blur is a Gaussian, weights colours by alpha, and keeps what is uniform.
import "../modules/expect" as expect;
fn at(p, x, y) { let im = image(p); let c = color pixel(x, y) image(im); remove(im); c }

// A dot spreads as exp(−r²/2σ²) / 2πσ², on both sides of the change from one pass to two.
let dot = picture(81, 71, |x, y| if x == 40 && y == 35 { 1 } else { 0 });
for sigma in [1, 2, 2.1, 6.5] {
    let soft = blur(dot, sigma);
    let peak = 1 / (TAU * sigma * sigma);
    for step in [[0, 0], [1, 0], [0, -2], [-3, 4]] {
        let exact = peak * exp(-0.5 * (step[0] ** 2 + step[1] ** 2) / (sigma * sigma));
        assert_near(at(soft, 40 + step[0], 35 + step[1]).r, exact, 2e-4 * peak, `sigma ${sigma} at ${step}`);
    }
    assert(soft.min.r >= 0);
}

// A wave of wavenumber k is damped by exp(−k²σ²/2). This one is its own mirror image at the edges.
let wave = picture(6000, 2, |x, y| cos(PI * (x + 0.5) / 6000));
for sigma in [30, 1000, 3000] {
    assert_near(blur(wave, sigma).max.r, exp(-0.5 * (PI * sigma / 6000) ** 2), 1e-4, `sigma ${sigma}`);
}

let ramp = picture(37, 23, |x, y| rgb(x * x / 99, 0.3, if y > 4 { -2 } else { 5 }));
for sigma in [0.3, 3, 50] { assert_near(blur(ramp, sigma).mean, ramp.mean, 2e-4, `the mean at ${sigma}`); }
assert_near([blur(ramp, 1e300).min, blur(ramp, 1e300).max], [ramp.mean, ramp.mean], 2e-4);
assert((blur(ramp, 0) - ramp).max.r == 0 && (blur(ramp, 1e-300) - ramp).max.r == 0);
let spot = picture(90, 9, |x, y| if x == 0 { 1 } else { 0.7 });
assert(at(blur(spot, 3), 60, 4) == at(spot, 60, 4), "a uniform area stays exactly so");

// The green of the invisible half must not reach the red.
let half = picture(40, 5, |x, y| if x < 20 { rgb(1, 0, 0) } else { rgb(0, 1, 0) });
half.a = |x, y| if x < 20 { 1 } else { 0 };
let edge = blur(half, 3);
assert_near(at(edge, 19, 2).a + at(edge, 20, 2).a, 1, 1e-4);
for x in 15..32 { let c = at(edge, x, 2); assert_near([c.r, c.g], [1, 0], 1e-5, `column ${x}`); }

let im = image(dot);
assert(blur(im, 2).max == blur(dot, 2).max && im.color.max.r == 1, "an image is read and not changed");
assert_near(blur(picture(1, 1, "gold"), 5).mean, picture(1, 1, "gold").mean, 0);

expect::error(|| blur(dot, -1), "the sigma of `blur`");
expect::error(|| blur("red", 1), "expected a picture or an image");
expect::error(|| blur(ball(1), 1), "the picture of `blur`");
