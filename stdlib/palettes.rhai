//! Colour ramps, and functions that read them. EMBER, OCEAN, DUSK and MOSS run from dark to light, BALANCE is for
//! values that can be negative or positive, and WHEEL ends on the colour that it starts with.
//! A ramp is an array of evenly spaced colours, so you can use your own: `["navy", "#ff8800", rgb(1, 1, 1)]`.

// Glowing coals: from near black through red and orange to pale yellow.
export const EMBER = ["#0b0612", "#4a1030", "#a3222b", "#e8601c", "#fbb13c", "#fff4cf"];

// The sea: from deep navy through turquoise to foam.
export const OCEAN = ["#04122b", "#0a3563", "#0f6a94", "#1fa7b3", "#82dcca", "#effcf2"];

// An evening sky: from indigo through violet and rose to peach.
export const DUSK = ["#15123a", "#3f2670", "#873a8a", "#d6577e", "#f99170", "#ffdca3"];

// Leaves: from the green of deep shade to sunlit straw.
export const MOSS = ["#0a1a17", "#17402f", "#336b3a", "#6f9a45", "#b9c66a", "#f4f0bf"];

// For signed values: blue below the middle, near white at 0.5, red above.
export const BALANCE = ["#1d3f8a", "#5f97cf", "#f4f1ec", "#e28562", "#96202e"];

// Bright hues that end as they begin, for angles and loops.
export const WHEEL = ["#ff5a6e", "#ffa23e", "#f2df5a", "#48d597", "#2fb3ee", "#7a6cf6", "#dc5fd6", "#ff5a6e"];

/// The colour of a ramp at t. That is its first colour for t at or below 0, its last for t at or above 1, and a blend
/// in between. It does not slow down a closure over pixels.
fn sample(ramp, t) {
    palettes_color_at(ramp, t)
}

/// A picture of a ramp, from its first colour at the left to its last at the right. `image(…)` makes an image of it.
fn gradient(ramp, width, height) {
    palettes_gradient(ramp, width, height, 0)
}

/// A picture of a ramp that runs at an angle, corner to corner: 0 is left to right, and `PI / 2` is bottom to top.
fn gradient(ramp, width, height, angle) {
    palettes_gradient(ramp, width, height, angle)
}

private fn palettes_color_at(ramp, t) {
    if type_of(ramp) != "array" || ramp.len() == 0 {
        throw `a ramp is an array of one or more colours, such as palettes::OCEAN, and not ${ramp.to_debug()}`;
    }
    let at = clamp(t, 0.0, 1.0) * (ramp.len() - 1);
    let color = mix(rgba(0, 0, 0, 0), ramp[0], 1);
    for i in 1..ramp.len() {
        color = mix(color, ramp[i], clamp(at - (i - 1), 0.0, 1.0));
    }
    color
}

private fn palettes_gradient(ramp, width, height, angle) {
    let across = cos(angle);
    let down = -sin(angle);
    let span = max(abs(across) * (width - 1) + abs(down) * (height - 1), 1e-6);
    picture(width, height, |x, y| {
        palettes_color_at(ramp, 0.5 + (across * (x - 0.5 * (width - 1)) + down * (y - 0.5 * (height - 1))) / span)
    })
}
