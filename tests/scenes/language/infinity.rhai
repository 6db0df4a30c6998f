// `INF` compares as a number above all others, also in a closure over pixels.
assert(INF > 1e308 && 1 < INF && -INF < 0.0 && 1.0 <= INF);
assert(INF == INF && INF != 1.0 && INF != -INF);

let nearest = INF;
for distance in [3.0, 1.0, 2.0] { if distance < nearest { nearest = distance; } }
assert(nearest == 1);

let im = image(2, 1);
color image(im) = |x, y| if x < INF { 1 } else { 0 };
assert(im.color.min.r == 1);
