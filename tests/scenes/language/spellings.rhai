// Phrases in any word order, synonyms, properties and options all reach the same value.
let b = ball(1, #{ limit_speed: 10, poi: [1, 2], velocity: [0, 3], rotation: 0.5 });
assert(limit speed vol(b) == 10 && speed limit vol(b) == 10 && b.limit_speed == 10);
assert(position vol(b) == vec(1, 2) && poi vol(b) == b.position && b.velocity == b.speed);
assert_near(rota vol(b), [0, 0, 0.5], 1e-12);
vol speed(b) = 4, 5;
assert(b.speed == vec(4, 5));
vol(1).position.y += 1;
assert(b.position.y == 3);

limit speed vol(b) = ();
assert(b.limit_speed == ());

let im = image(2, 2);
image colour(im) = "red";
assert_near(col pixel(1, 1) image(im), "red", 0);
assert_near(color image(im) pixel(1, 1), "red", 0);
