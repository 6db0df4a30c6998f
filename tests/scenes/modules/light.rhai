// Reads light from path-traced shots.

// Undoes the sRGB curve.
fn linear(level) { if level <= 0.04045 { level / 12.92 } else { ((level + 0.055) / 1.055) ** 2.4 } }

// The mean radiance of a raw shot, in its green channel.
fn radiance(side, count) {
    yes rays; no denoise; samples(count);
    let seen = image(shot(side, side));
    let mean = picture(side, side, |x, y| linear((color pixel(x, y) image(seen)).g)).mean.g;
    remove(seen);
    mean
}

// Looks straight down at a patch around the origin.
fn look_down() { view(#{ eye: [0, 0.3, 0.3], aim: [0, 0, 0], fov: 0.01 }); }
