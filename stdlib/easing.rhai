//! Curves that shape a change over time.
//! Each goes from 0 to 1 as t goes from 0 to 1. It stays at 0 for t below 0, and at 1 for t above 1, so `mix(a, b,
//! easing::smooth(time / 2))` moves for two seconds and then holds still.

/// Moves at a constant speed.
fn linear(t) {
    clamp(t, 0.0, 1.0)
}

/// Starts and stops gently.
fn smooth(t) {
    smoothstep(0, 1, t)
}

/// Like `smooth`, but with no jump in acceleration either. It is slower at the ends, and quicker in the middle.
fn smoother(t) {
    let t = clamp(t, 0.0, 1.0);
    t * t * t * (t * (6 * t - 15) + 10)
}

/// Starts and stops as a pendulum does: half a cosine.
fn sine(t) {
    0.5 - 0.5 * cos(PI * clamp(t, 0.0, 1.0))
}

/// Starts slowly and speeds up, like a fall: t².
fn ease_in(t) {
    pow(clamp(t, 0.0, 1.0), 2)
}

/// Starts slowly and speeds up: t to a positive power, 3 for cubic, 5 for quintic.
fn ease_in(t, power) {
    pow(clamp(t, 0.0, 1.0), power)
}

/// Starts fast and brakes evenly: the mirror image of `ease_in`.
fn ease_out(t) {
    1 - pow(1 - clamp(t, 0.0, 1.0), 2)
}

/// Starts fast and brakes. The higher the power, the sooner it slows down.
fn ease_out(t, power) {
    1 - pow(1 - clamp(t, 0.0, 1.0), power)
}

/// `ease_in` to halfway, then `ease_out`.
fn ease_in_out(t) {
    easing_both_ends(t, 2)
}

/// `ease_in` to halfway, then `ease_out`, both with this power.
fn ease_in_out(t, power) {
    easing_both_ends(t, power)
}

/// Overshoots by a tenth and comes back. `1 - back(1 - t)` instead pulls back before it starts.
fn back(t) {
    let left = 1 - clamp(t, 0.0, 1.0);
    1 - left * left * (left + 1.70158 * (left - 1))
}

/// Overshoots and oscillates around 1 three times, like a spring that is let go.
fn elastic(t) {
    let t = clamp(t, 0.0, 1.0);
    1 - (1 - t) * exp(-5 * t) * cos(3.25 * TAU * t)
}

/// Falls toward 1 like a dropped ball, and bounces off it three times, each time a quarter as high.
fn bounce(t) {
    // The first fall lasts 1, and the hops last 1, 1/2 and 1/4. Each hop is a parabola between two landings.
    let at = 2.75 * clamp(t, 0.0, 1.0);
    let height = 0.0;
    for hop in [[-1.0, 1.0], [1.0, 2.0], [2.0, 2.5], [2.5, 2.75]] {
        height = max(height, (at - hop[0]) * (hop[1] - at));
    }
    1 - height
}

/// Goes there and back for ever: 0 at t = 0, 2, 4, … and 1 at t = 1, 3, 5, …. Pass the result to any other curve.
fn ping_pong(t) {
    1 - abs(abs(t) % 2.0 - 1)
}

private fn easing_both_ends(t, power) {
    let t = clamp(t, 0.0, 1.0);
    let half = 0.5 * pow(2 * min(t, 1 - t), power);
    if t < 0.5 { half } else { 1 - half }
}
