// Depth of field, motion blur, refraction and exposure, measured in the picture.
import "../modules/light" as light;

// The variance of the lit pixels' x, in pixels², and their centre.
fn spread() {
    yes rays; no denoise; samples(256);
    let seen = image(shot(64, 64));
    let moment = |power| picture(64, 64, |x, y| light::linear((color pixel(x, y) image(seen)).g) * (x - 31.5) ** power).mean.g;
    let sums = [0, 1, 2].map(|power| moment.call(power));
    remove(seen);
    let center = sums[1] / sums[0];
    [sums[2] / sums[0] - center * center, center, sums[0]]
}
fn spot(options) { reset(); sky("black"); ball(0.05, #{ color: 1, glow: 1, shine: 0 } + options) }
// At the aim, 4 m away, a metre is this many pixels.
let scale = 32 / (4 * tan(0.25));
let eye = #{ eye: [0, 0, 4], aim: [0, 0, 0], fov: 0.5 };

// Focused at half the distance, a point becomes a disc as wide as the lens, whose variance is r²/4. No light is lost.
let b = spot(#{});
view(eye);
let sharp = spread();
view(#{ aperture: 0.6, focus: 2 });
let blurred = spread();
assert_near(blurred[0] - sharp[0], (0.3 * scale) ** 2 / 4, 1.5);
assert_near(blurred[2] / sharp[2], 1, 0.06);
view(#{ focus: b });
assert_near(spread()[0], sharp[0], 0.1);

// A streak of length l, which ends where the ball is now, has the variance l²/12. Particles streak alike.
for is_rigid in [true, false] {
    let options = #{ mass: 1, speed: [60, 0, 0], position: [-1, 0, 0] };
    let moving = spot(options);
    if !is_rigid { remove(moving); moving = particles([[-1, 0, 0]], #{ mass: 1, speed: [60, 0, 0], radius: 0.05, color: 1, glow: 1, shine: 0 }); }
    view(eye + #{ shutter: 0.5 });
    yes dynamic;
    run(1);
    let streak = spread();
    assert_near(streak[0] - sharp[0], (0.5 * scale) ** 2 / 12, 1.5);
    assert_near(streak[1], -0.25 * scale, 0.4);

    // What the camera follows is sharp.
    view(#{ follow: moving });
    run(2);
    assert_near(spread()[0], sharp[0], 0.1);
}

// A slab of thickness t that is turned by θ shifts a ray by t · sin(θ − θ′) / cos θ′.
spot(#{ position: [0, 0, -5] });
box(6, 6, 1, #{ glass: 1.5, shine: 0, rota: [0, 0.6, 0] });
view(#{ eye: [0, 0, 9], aim: [0, 0, 0], ortho: 1 });
let inside = asin(sin(0.6) / 1.5);
assert_near(abs(spread()[1]), 64 * sin(0.6 - inside) / cos(inside), 0.3);

// A stop doubles the light, shots are not clamped, bloom keeps the total, and film stays below white.
spot(#{});
view(eye + #{ exposure: 3 });
assert_near(spread()[2] / sharp[2], 8, 1e-3);
view(#{ bloom: 0.5 });
assert_near(spread()[2] / sharp[2], 8, 0.1);
assert(spread()[0] > 1.5 * sharp[0]);
view(#{ tone: "film" });
assert(shot(64, 64).max.g < 1 && shot(64, 64).max.g > 0.95);
