import "easing" as e;

let rising = [
    |t| e::linear(t), |t| e::smooth(t), |t| e::smoother(t), |t| e::sine(t), |t| e::ease_in(t), |t| e::ease_out(t),
    |t| e::ease_in_out(t), |t| e::ease_in(t, 3), |t| e::ease_out(t, 1.5), |t| e::ease_in_out(t, 5),
];
let lively = [|t| e::back(t), |t| e::elastic(t), |t| e::bounce(t)];

for (curve, n) in rising + lively {
    for t in [-3, -0.1, 0] { assert_near(curve.call(t), 0, 1e-12, `curve ${n} starts at 0`); }
    for t in [1, 1.1, 7] { assert_near(curve.call(t), 1, 1e-12, `curve ${n} ends at 1`); }
    for i in 0..200 {
        let step = curve.call((i + 1) / 200.0) - curve.call(i / 200.0);
        assert(abs(step) < 0.09, `curve ${n} has no jump`);
        assert(step > 0 || n >= rising.len(), `curve ${n} only rises`);
    }
}

for t in [0.1, 0.3, 0.5, 0.8] {
    assert_near(e::ease_in(t, 3), t * t * t, 1e-12);
    assert_near(e::ease_out(t), 1 - e::ease_in(1 - t), 1e-12, "out mirrors in");
    assert_near(e::ease_in_out(t) + e::ease_in_out(1 - t), 1, 1e-12, "symmetric");
    assert_near(e::smooth(t), 3 * t * t - 2 * t * t * t, 1e-12);
    for lap in [-2, 0, 4] {
        assert_near(e::ping_pong(lap + t), t, 1e-12, "there");
        assert_near(e::ping_pong(lap + 1 + t), 1 - t, 1e-12, "and back");
    }
}

// Each pixel of a row is one value of t.
fn peak(curve) { picture(1001, 1, |x, y| curve.call(x / 1000)).max.r }
assert_near(peak(lively[0]), 1.1, 1e-3, "back overshoots by a tenth");
assert(peak(lively[1]) > 1.2, "elastic overshoots");
assert(peak(lively[2]) <= 1, "a bounce stays above the floor");
assert_near(e::bounce(1 / 2.75), 1, 1e-12, "the first landing");
assert_near(e::bounce(1.5 / 2.75), 0.75, 1e-12, "the first hop is a quarter as high");
