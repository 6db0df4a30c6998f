import "effects" as effects;

yes dynamic; yes image;
fn waves(im) { color image(im) - rest image(im) }
fn swell(im) { let u = waves(im); max(u.max.r, -u.min.r) }

// The waves are the same on any picture, and leave it as it was.
let plain = image(48, 32, "gray");
let striped = image(48, 32, |x, y| x % 2);
let before = rest image(striped);
interaction func(2) = effects::rain([plain, striped], #{ rate: 30 });
run(20);
assert(plain.dynamic == 1, "rain makes a still image dynamic");
assert(swell(plain) > 0.01, "drops have fallen");
let gap = waves(plain) - waves(striped);
assert(max(gap.max.r, -gap.min.r) < 1e-4, "the same drops fall on both");
assert((rest image(striped) - before).max.r == 0, "the picture is kept");
assert((color image(plain)).a.min.r == 1, "alpha is left alone");

interaction func(2) = ();
spring image(plain) = 100, 20;
run(90);
assert(swell(plain) < 1e-3, "the pond calms");

let veil = image(24, 24, "gray", #{ dynamic: 2 });
let dry = image(24, 24, "gray");
let shower = effects::rain(veil.id);
let drought = effects::rain(dry, #{ rate: 0 });
interaction func(2) = || { shower.call(); drought.call(); };
run(3);
assert(waves(veil).max.r == 0 && (color image(veil)).a.min.r < 0.999, "only the dynamic channel moves");
assert(swell(dry) == 0, "a rate of 0 is no rain");
