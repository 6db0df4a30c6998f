//! Rain, a swirl and a melt for images, and a seamless loop for any scene.
//! Each of the first three returns the effect as a closure, to be called once a frame: install it with
//! `interaction func(2) = effects::rain(pond)`, or keep it in a variable and write `shower.call()` in `F2`.
//! Ripples spread only under `yes dynamic; yes image;`. Each option's default is in parentheses.

/// Rain with the default options.
fn rain(im) {
    effects_rain(im, #{})
}

/// Drops fall at random places, and each sends out rings. A still image is made dynamic; set its `refract` to see
/// the picture through water. Options: `rate`, the mean number of drops a second (6); `radius` of the largest splash
/// in pixels (a fortieth of the picture's mean side, and at least 4); `strength`, how far it displaces the colour (0.5).
/// Given an array of images of one size, the same drops fall on each.
fn rain(im, options) {
    effects_rain(im, options)
}

/// A swirl with the default options.
fn swirl(im) {
    effects_swirl(im, #{})
}

/// Twists the picture that the image has now, and then holds it twisted. Options: the number of `turns` at the centre,
/// anticlockwise (1); `duration` in seconds (2); `center` in pixels (the middle); `radius` in pixels, beyond which
/// nothing moves (half the shorter side). It writes the image's `picture`, so any ripples continue on top.
fn swirl(im, options) {
    effects_swirl(im, options)
}

/// A melt with the default options.
fn melt(im) {
    effects_melt(im, #{})
}

/// Makes the picture that the image has now sag and run down in drips until it is gone. Options: `duration` in seconds
/// (4); `drips`, about how many there are across the width (24); `behind`, the colour that is left ("transparent",
/// which shows a layer below). It writes the image's `picture`, so any ripples continue on top.
fn melt(im, options) {
    effects_melt(im, options)
}

/// A seamless loop with the default options.
fn seamless(seconds) {
    effects_seamless(seconds, #{})
}

/// Runs the scene for `seconds`, in the place of `run`, so that the frames that are written repeat without a jump: their
/// end dissolves into what came just before their start. Options: `fade`, the seconds that this takes (a quarter of the
/// loop, and at most 1); `skip`, the seconds that run unseen before all that, to let the scene get going (0).
fn seamless(seconds, options) {
    effects_seamless(seconds, options)
}

private fn effects_seamless(seconds, options) {
    effects_require("seamless", #{ seconds: seconds }, "seconds", "a number above 0, up to 1000000", |v| v > 0 && v <= 1e6);
    let o = effects_options("seamless", options, #{ fade: min(0.25 * seconds, 1.0), skip: 0 });
    effects_require("seamless", o, "fade", `a number from 0 to the loop's ${seconds} s`, |v| v >= 0 && v <= seconds);
    effects_require("seamless", o, "skip", "a number from 0 to 1000000", |v| v >= 0 && v <= 1e6);
    let count = max(to_int(round(seconds * fps())), 1);
    run(count, #{ skip: to_int(round(o.skip * fps())), crossfade: to_int(round(o.fade * fps())) });
}

private fn effects_rain(target, options) {
    let layers = [];
    for im in if type_of(target) == "array" && target.len() > 0 { target } else { [target] } {
        layers.push(effects_image("rain", im));
        if layers[-1].dim != layers[0].dim { throw `rain: the images must be of one size, not ${layers[0].dim} and ${layers[-1].dim}`; }
    }
    let im = layers[0];
    let o = effects_options("rain", options, #{ rate: 6, radius: max(sqrt(im.width * im.height) / 40, 4), strength: 0.5 });
    effects_require("rain", o, "rate", "a number from 0 to 100000", |v| v >= 0 && v <= 1e5);
    effects_require("rain", o, "radius", "a positive number", |v| v > 0);
    effects_require("rain", o, "strength", "a finite number", |v| true);
    for layer in layers {
        if layer.dynamic == 0 { layer.dynamic = 1; }
    }

    // The waits between drops are exponentially distributed, as in real rain. `wait` is measured in drops instead of
    // seconds, so that a rate of 0 needs no special case. The first drop falls at once.
    let wait = 0.0;
    || {
        wait -= o.rate * dt();
        while wait < 0 {
            let size = random(0.6, 1);
            let x = random() * (im.width - 1);
            let y = random() * (im.height - 1);
            for layer in layers { effects_splash(layer, x, y, o.radius * size, o.strength * size * size); }
            wait -= ln(1 - random());
        }
    }
}

// A splash is a dip with rings around it, which is added to the displacement. A brush would instead pull the pixels
// toward one colour, and so imprint the picture's own detail on the waves.
private fn effects_splash(im, cx, cy, radius, strength) {
    let push = if im.dynamic == 2 { rgba(0, 0, 0, 1) } else { rgba(1, 1, 1, 0) };
    for y in to_int(max(ceiling(cy - radius), 0))..to_int(min(cy + radius + 1, im.height)) {
        for x in to_int(max(ceiling(cx - radius), 0))..to_int(min(cx + radius + 1, im.width)) {
            let r = hypot(x - cx, y - cy) / radius;
            if r >= 1 { continue; }
            let height = -strength * cos(min(radius, 3.5 * PI) * r) * (1 - r * r) ** 2;
            color pixel(x, y) image(im) += push * rgba(height, height, height, height);
        }
    }
}

private fn effects_swirl(im, options) {
    let im = effects_image("swirl", im);
    let middle = [0.5 * (im.width - 1), 0.5 * (im.height - 1)];
    let o = effects_options("swirl", options, #{ turns: 1, duration: 2, center: middle, radius: 0.5 * min(im.width, im.height) });
    effects_require("swirl", o, "turns", "a finite number", |v| true);
    effects_require("swirl", o, "radius", "a positive number", |v| v > 0);
    let center = vec(0, 0, 0);
    try { center = vec(o.center); } catch { throw `swirl: center must be a point such as [100, 50], not ${o.center.to_debug()}`; }

    effects_warp("swirl", im, o, |x, y, t| {
        let dx = x - center.x;
        let dy = y - center.y;
        let inside = max(1 - hypot(dx, dy) / o.radius, 0.0);
        let angle = TAU * o.turns * smoothstep(0, 1, t) * inside * inside;
        rest pixel(center.x + dx * cos(angle) - dy * sin(angle), center.y + dx * sin(angle) + dy * cos(angle)) image(im)
    })
}

private fn effects_melt(im, options) {
    let im = effects_image("melt", im);
    let o = effects_options("melt", options, #{ duration: 4, drips: 24, behind: "transparent" });
    effects_require("melt", o, "drips", "a positive number", |v| v > 0);
    let behind = ();
    try { behind = mix(rgba(0, 0, 0, 0), o.behind, 1); } catch { throw `melt: behind must be a colour, not ${o.behind.to_debug()}`; }
    let height = im.height;
    let pitch = im.width.to_float() / o.drips;
    let salt = random(0, 100);

    effects_warp("melt", im, o, |x, y, t| {
        // Each drip has a round end, and its own position, width and speed.
        let drip = 0.0;
        for side in -2..=2 {
            let n = floor(x / pitch) + side;
            let off = (x / pitch - n - 0.5 - 0.3 * sin(n * 12.9 + salt)) / (0.45 + 0.15 * sin(n * 7.3 + salt));
            let pace = 0.6 + 0.4 * sin(n * n * 3.7 + salt);
            drip += pace * pace / (1 + 0.4 * off * off + 12 * pow(off * off, 3));
        }
        let sag = 0.5 + 0.5 * noise(0.2 * x / pitch, salt);
        // The top edge slides down, and what is under it is drawn out further where a drip runs.
        let top = t * t * (height + 2) * (1 + 0.5 * sag + 0.2 * drip);
        let stretch = 1 + t * sqrt(t) * (0.3 * sag + 2.6 * drip);
        let color = rest pixel(x, (y - top) / stretch) image(im);
        let cover = clamp(y - top + 1, 0.0, 1.0);
        // If the colour behind is transparent, its hue must not tint the melting edge.
        let under = mix(color, behind, behind.a);
        under.a = behind.a;
        mix(under, color, cover)
    })
}

// An effect that repaints the image by `shade(x, y, t)`, with t from 0 to 1 over the duration. `shade` reads the
// rest colours, which are put back first: resampling the last frame instead would blur a little more each time.
private fn effects_warp(effect, im, o, shade) {
    effects_require(effect, o, "duration", "a positive number", |v| v > 0);
    let original = rest image(im);
    let t = 0.0;
    || {
        if t < 1 {
            t = min(t + dt() / o.duration, 1.0);
            picture image(im) = original;
            picture image(im) = |x, y| shade.call(x, y, t);
        }
    }
}

private fn effects_image(effect, im) {
    if type_of(im) == "i64" { return image(im); }
    if type_of(im) != "image" { throw `${effect}: expected an image or its id, not ${im.to_debug()}`; }
    im
}

private fn effects_options(effect, given, defaults) {
    if type_of(given) != "map" { throw `${effect}: options are a map such as #{ ${defaults.keys()[0]}: … }, not ${given.to_debug()}`; }
    for name in given.keys() {
        if name in defaults { continue; }
        let known = defaults.keys().reduce(|list, key| if list == () { key } else { `${list}, ${key}` });
        throw `${effect} has no option "${name}": its options are ${known}`;
    }
    defaults + given
}

private fn effects_require(effect, options, name, allowed, is_allowed) {
    let value = options[name];
    if !(type_of(value) in ["i64", "f64"] && value.to_float().is_finite() && is_allowed.call(value)) {
        throw `${effect}: ${name} must be ${allowed}, not ${value.to_debug()}`;
    }
}
