// Letters collide by their outlines, in space and in the plane, and shatter into pieces that have their mass.
gravity(9.81);
yes dynamic;

// A ball comes to rest in the bowl of a U, whose inside is lowest at 135 in an em of 2048.
let cup = letters("U", #{ size: 2, depth: 1 })[0];
let pea = ball(0.1, #{ mass: 1, position: [cup.position.x + 0.05, 1, 0], damping: 3 });
// A ring hangs on a peg.
let ring = letters("O", #{ at: [5, 0, 0], density: 500, damping: 3 })[0];
let top = raycast(ring.position, [0, 1, 0]).point;
cylinder(0.05, 2, #{ position: top - vec(0, 0.1, 0), rota: [PI / 2, 0, 0] });
let start = ring.position;
run(120);
assert_near(pea.position.y, 2 * 135.0 / 2048 + 0.1, 0.01);
assert_near(ring.position.y, start.y - 0.05, 0.005);

let whole = letters("B", #{ at: [10, 0, 0], density: 2500 })[0];
let mass = whole.mass;
let center = whole.position;
let pieces = shatter(whole, 6);
assert_near(sum(pieces.map(|piece| piece.mass)) / mass, 1, 1e-9);
// A piece that is still concave has the centre of its hull.
assert_near(sum(pieces.map(|piece| piece.position * piece.mass)) / mass, center, 0.02);

reset();
gravity(9.81);
yes dynamic;
yes planar;
ground();
// However thin they are, one letter rests on another.
let under = letters("H", #{ depth: 0.002, mass: 1 })[0];
let over = letters("Z", #{ depth: 0.002, mass: 1, at: [0.03, 1, 0] })[0];
let height = over.position.y - 1;
run(90);
assert_near(over.position.y, 1493.0 / 2048 + height, 0.003);
assert(shatter(over, 5).all(|piece| abs(piece.position.z) < 1e-9));
