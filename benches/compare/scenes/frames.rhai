// A second of waves over a 1080p picture, for --out to write. It has no stopwatch: frames are still being written
// when the script ends, so compare.py times the process from outside.

let canvas = image(param("photo", "photo.png"), #{ dynamic: 1 });
speed image(canvas) = |x, y| 0.5 * cos(0.05 * x) * cos(0.03 * y);

yes image;
yes dynamic;
run(60);
let probe = color pixel(1000, 500) image(canvas);
print(#{ red: probe.r }.to_json());
