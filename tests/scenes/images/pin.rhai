// A pinned pixel stays at rest against waves and brushes, and a pinned column is a wall.
let im = image(21, 5);
im.dynamic = 1;
pin image(im) = |x, y| if x == 10 { 1 } else { 0 };
dab(brush(im, #{ radius: 4, hardness: 1 }), 6.5, 2);
assert((color pixel(9, 2) image(im)).r > 0.9);
fn F1() { for x in 10..21 { assert_near((color pixel(x, 2) image(im)).r, 0, 0, `column ${x}`); } }
yes dynamic; yes image;
run(30);
