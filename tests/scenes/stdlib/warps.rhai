import "effects" as effects;

yes dynamic; yes image;

// Red and green tell where each pixel came from.
fn chart() { image(41, 41, |x, y| rgb(x / 40, y / 40, 0)) }
fn origin(im, x, y) { let c = color pixel(x, y) image(im); vec(40 * c.r, 40 * c.g) }

let twisted = chart();
interaction func(2) = effects::swirl(twisted, #{ duration: 0.1, radius: 20 });
run(10);
assert_near(origin(twisted, 20, 20), vec(20, 20), 1e-3, "the centre stays");
assert_near(origin(twisted, 2, 3), vec(2, 3), 1e-3, "and so does all beyond the radius");
assert_near(origin(twisted, 20, 10), vec(30, 20), 1e-3, "halfway out, a quarter turn anticlockwise");
for x in 20..40 { assert_near(dist(origin(twisted, x, 20), vec(20, 20)), x - 20, 1e-3, "points keep their distance"); }

let aside = chart();
interaction func(2) = effects::swirl(aside, #{ duration: 0.05, center: [10, 10], radius: 8, turns: -1 });
run(5);
assert_near(origin(aside, 10, 14), vec(14, 10), 1e-3, "clockwise about its own centre");

let wax = chart();
let backed = chart();
let melts = [effects::melt(wax, #{ duration: 0.5, drips: 5 }), effects::melt(backed, #{ duration: 0.5, behind: "blue" })];
interaction func(2) = || for melt in melts { melt.call(); };
run(12);
let falls = [];
for x in 0..41 {
    assert_near(origin(wax, x, 35).x, x, 1e-3, "it runs straight down");
    falls.push(35 - origin(wax, x, 35).y);
}
falls.sort();
assert(falls[0] > 5, "everything sags");
assert(falls[-1] > falls[0] + 3, "drips run ahead");
assert((color pixel(20, 0) image(wax)).a == 0, "the top is bare");
run(20);
assert((color image(wax)).a.max.r == 0, "in the end it is gone");
assert_near(color pixel(20, 40) image(backed), "blue", 1e-6, "and leaves the colour behind");
