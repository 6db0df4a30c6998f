// Paints photo.png for the `frames` case. The time to write a PNG depends on what it shows, so this has what a
// photograph has: broad shapes, detail at every scale, colour, and the grain of a sensor.

/// Six octaves of noise. Each `layer` is a different pattern.
fn terrain(x, y, layer) {
    let sum = 0.0;
    let size = 480.0;
    let weight = 0.5;
    for octave in 0..6 {
        sum += weight * noise(x / size, y / size, 7.3 * layer + 1.7 * octave);
        size /= 2.3;
        weight *= 0.55;
    }
    sum
}

fn shade(x, y) {
    let tint = mix(rgb(0.25, 0.5, 0.7), rgb(0.9, 0.6, 0.3), clamp(0.5 + 2.5 * terrain(x, y, 1), 0, 1));
    let light = 0.75 + 0.7 * terrain(x, y, 2);
    let grain = rgb(noise(x / 1.7, y / 1.7, 30.5), noise(x / 1.7, y / 1.7, 40.5), noise(x / 1.7, y / 1.7, 50.5));
    tint * light + grain * 0.012
}

save(picture(1920, 1080, |x, y| shade(x, y)), "photo.png");
