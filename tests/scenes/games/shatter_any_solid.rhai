import "../contacts/modules/kit" as kit;
import "../modules/expect" as expect;
fn make(kind) {
    switch kind {
        "cross" => compound([box(1, 0.2, 0.2), box(0.2, 1, 0.3, #{ rota: [0, 0.3, 0.2] })]),
        "rect" => rect(1, 0.5),
        "disc" => disc(0.5),
        "polygon" => polygon([[0, 0], [2, 0], [2, 1], [1, 0.3], [0, 1]]),
        _ => kit::solid(kind, 1.0)[0],
    }
}
for kind in kit::solids() + ["cross", "rect", "disc", "polygon"] {
    reset(); yes dynamic;
    let is_flat = kind in ["rect", "disc", "polygon"];
    let whole = make(kind);
    whole.mass = 5;
    whole.color = "teal";
    whole.position = [3, 2, 0];
    whole.rota = if is_flat { [0, 0, 1] } else { [0.5, 1, 0.2] };
    let room = whole.mass / whole.density;
    let before = snapshot();

    whole.speed = [1, -2, 0];
    whole.speed_rota = if is_flat { [0, 0, 2] } else { [1, 2, 3] };
    let spin = whole.momentum_rota + cross(whole.position, whole.momentum);
    let pieces = shatter(whole, 12);
    let total = |of| pieces.map(of).reduce(|sum, one| if sum == () { one } else { sum + one });
    assert(if kind in ["torus", "ell", "dumbbell", "cross", "polygon"] { pieces.len() >= 12 } else { pieces.len() == 12 }, `${pieces.len()} of a ${kind}`);
    assert_near(total.call(|piece| piece.mass), 5, 1e-9, kind);
    assert_near(momentum(), [5, -10, 0], 1e-9, kind);
    assert_near(total.call(|piece| piece.momentum_rota + cross(piece.position, piece.momentum)), spin, 1e-9, kind);
    // The parts of the cross overlap, round shapes become polyhedra, and hulls fill what is left of a hollow.
    let tolerance = switch kind { "box" | "hull" | "rect" => 1e-6, "ell" | "polygon" => 1e-3, "cross" | "torus" => 0.1, _ => 0.02 };
    assert_near(total.call(|piece| piece.mass / piece.density) / room, 1, tolerance, `the size of a ${kind}`);
    assert(pieces.all(|piece| piece.color == mix("teal", "teal", 0)));

    restore(before);
    if is_flat { yes planar; }
    let pieces = shatter(whole, 12);
    let places = pieces.map(|piece| piece.position);
    run(20);
    for (piece, i) in pieces { assert_near(piece.position, places[i], 1e-4, `a piece of a ${kind} moves by itself`); }
}

// Pieces are smaller near the blow.
reset();
let pieces = shatter(box(4, 1, 0.2, #{ mass: 1 }), 100, #{ at: [2, 0, 0] });
assert(pieces.filter(|piece| piece.position.x > 1).len() > 50);

let floor = ground();
expect::error(|| shatter(floor, 5), "no end");
expect::error(|| shatter(mesh([[0, 0, 0], [1, 0, 0], [0, 1, 0]], [[0, 1, 2]]), 5), "open");
expect::error(|| shatter(pieces[0], 0), "from 1 to 5000");
assert(exists(floor) && exists(pieces[0]));
