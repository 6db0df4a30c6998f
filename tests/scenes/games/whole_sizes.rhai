// A character whose sizes are whole numbers is the same as one whose sizes are written with a point.
import "games" as games;

let whole = games::character(#{ width: 1, height: 3 });
let pointed = games::character(#{ width: 1.0, height: 3.0 });
assert_near(whole.position, [0, 1.5, 0], 1e-12);
assert_near(whole.density, pointed.density, 1e-9);
