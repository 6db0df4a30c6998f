// A tip is at full strength within its hardness, fades to its radius, and takes its colour from a palette.
let im = image(41, 21);
fn red(x, y) { (color pixel(x, y) image(im)).r }
let pen = brush(im, #{ radius: 10, color: "white" });
dab(pen, 10, 10);
assert(red(10, 10) == 1 && red(14, 10) == 1 && red(21, 10) == 0 && red(18, 18) == 0);
assert(red(17, 10) < 1 && red(19, 10) < red(17, 10) && red(19, 10) > 0);
dab(pen, -100, 500);

let paints = image(41, 21, "blue");
palette brush(pen) = paints;
paints.color = "lime";
dab(pen, 32, 10);
assert_near(color pixel(32, 10) image(im), "lime", 1e-6, "the palette as it is now");
