// Waves in every channel of a 1080p image, with the default springs and substeps. Nothing is drawn.

import "stopwatch" as stopwatch;

let canvas = image(1920, 1080, rgba(0.5, 0.5, 0.5, 0.5), #{ dynamic: 3 });
color image(canvas) = |x, y| {
    let level = 0.5 + 0.1 * cos(0.05 * x) * cos(0.03 * y);
    rgba(level, level, level, level)
};

yes image;
yes dynamic;
let ms = stopwatch::per_frame(60);
let probe = color pixel(1000, 500) image(canvas);
print(#{ ms: ms, red: probe.r }.to_json());
