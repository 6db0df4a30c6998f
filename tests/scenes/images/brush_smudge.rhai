// Smudging drags the image's own colour along the stroke, and `no brush` stops strokes.
let im = image(40, 9);
im.color = |x, y| if x < 10 { "red" } else { "black" };
let finger = brush(im, #{ radius: 3, color: "lime", smudge: 1, position: [5, 4], down: true });
run(1);
finger.position = [20, 4];
run(1);
assert((color pixel(13, 4) image(im)).r > 0.5 && im.color.max.g == 0);

no brush;
finger.smudge = 0;
finger.position = [35, 4];
run(1);
assert(im.color.max.g == 0);
