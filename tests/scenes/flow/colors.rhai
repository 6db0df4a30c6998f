// A flow that is not dynamic turns a picture once around, and gives it back in place, its edge hardly a pixel wider.
let disc = |x, y| smoothstep(13, 11, hypot(x - 80, y - 60));
let wheel = image(121, 121, disc, #{ flow: |x, y| TAU * vec(60 - y, x - 60) });
let before = picture(wheel);

// Red ink stays red as it thins, whatever colour lies under the transparent water.
let ink = image(64, 64, |x, y| if hypot(x - 32, y - 40) < 9 { rgba(1, 0.2, 0, 1) } else { rgba(0, 0, y / 64, 0) },
    #{ border: "fixed", dynamic_flow: 1, rise: 400 });

let amount = picture(ink).mean.a;

// Ripples ride on the flow.
let options = #{ border: "wrap", dynamic: 1, tension: 400, spring: [0, 0] };
let still = image(200, 4, options);
let river = image(200, 4, options + #{ flow: [50, 0] });
color image(still, river) = |x, y| exp(-((x - 60) ** 2) / 60);
yes dynamic; yes image;
run(60);

let miss = picture(wheel) - before;
assert((miss * miss).mean.r < 4e-4, `${(miss * miss).mean.r}`);
assert_near(flow pixel(70, 60) image(wheel), [0, 10 * TAU, 0], 1e-4);

let stray = picture(64, 64, |x, y| { let c = color pixel(x, y) image(ink); c.a * length(vec(c.r - 1, c.g - 0.2, c.b)) });
assert(stray.max.r < 2e-3, `${stray.max.r}`);
assert((color pixel(32, 40) image(ink)).a < 0.5);

for x in [40, 60, 80] { assert_near(color pixel(x + 50, 1) image(river), color pixel(x, 1) image(still), 0.01); }

// However finely it is mixed, the amount of ink stays.
run(600);
assert_near(picture(ink).mean.a / amount, 1, 0.005);
