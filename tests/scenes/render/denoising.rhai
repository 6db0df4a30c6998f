// The denoiser takes away most of the error, keeps a fine texture, and leaves what stands still alone.
fn rms(a, b) { let error = (a - b) * (a - b); sqrt((error.mean.r + error.mean.g + error.mean.b) / 3) }

let checks = image(16, 16, |x, y| if (x + y) % 2 == 0 { "white" } else { "#406080" });
box(4, 0.1, 4, #{ texture: checks, position: [0, -0.05, 0], shine: 0 });
let b = ball(0.5, #{ position: [0, 0.5, 0], color: "tomato" });
box(2, 0.1, 2, #{ position: [-0.5, 1.4, 0], color: "white" });
sky("white");
view(#{ eye: [2, 1.3, 3], aim: [0, 0.3, 0] });
yes rays; no denoise; samples(512);
let truth = shot(96, 64);
samples(16);
let raw = shot(96, 64);
yes denoise;
let smooth = shot(96, 64);
assert(rms(smooth, truth) < 0.7 * rms(raw, truth), `${rms(smooth, truth)} against ${rms(raw, truth)}`);
assert_near(smooth.mean.g, truth.mean.g, 0.005);

assert(rms(shot(96, 64), smooth) == 0);
seed(5);
assert(rms(shot(96, 64), smooth) > 0);
