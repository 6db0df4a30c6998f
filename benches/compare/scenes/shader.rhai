// Rings that fade outwards, painted on a 1080p image by a closure. The time includes compiling the closure.

import "stopwatch" as stopwatch;

let canvas = image(1920, 1080);

fn rings(phase) {
    color image(canvas) = |x, y| {
        let reach = sqrt((x - 960) ** 2 + (y - 540) ** 2);
        0.5 + 0.4 * sin(0.05 * reach - phase) * exp(-0.002 * reach)
    };
}

let ms = stopwatch::typical(11, |phase| rings(phase));
let probe = color pixel(1000, 500) image(canvas);
print(#{ ms: ms, red: probe.r }.to_json());
