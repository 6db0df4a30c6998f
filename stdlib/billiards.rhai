//! Pool tables, the rules of eight-ball, and a computer player.
//! A table is a map with `balls`, `pockets`, `cushions`, the balls' `radius`, and the direction `up`. `balls` is in the
//! order of their numbers, with the cue ball first; a ball that has been potted (sunk) no longer exists. Set a
//! table's `drops` to true to see it fall into the pocket: a likeness that collides with nothing then takes its place.
//! A game is a map too, and each function that changes it returns the new game. It has `table`; `player`, whose turn it
//! is (0 or 1); `groups`, which holds "solids", "stripes" or () for each player; `moving`, true during a shot;
//! `in_hand`, true while the player may place the cue ball; `winner`, or (); the number of `shots`; and a `message`.

const RADIUS = 0.028575;
const MASS = 0.17;
const HALF_LENGTH = 1.27;
const HALF_WIDTH = 0.635;
const COLORS = ["#fbf8ee", "#f2c014", "#1d4fc4", "#d92b2b", "#5b2c91", "#f07c1a", "#0a4526", "#7d1f24", "#17171a"];
const IVORY = "#fbf8ee";
// Each digit is one stroke through these points, on a grid that is 4 wide and 8 high, with y upward.
const DIGITS = [
    [2, 8, 0.5, 7, 0, 4, 0.5, 1, 2, 0, 3.5, 1, 4, 4, 3.5, 7, 2, 8],
    [0.8, 6.5, 2.4, 8, 2.4, 0],
    [0, 6.5, 1, 8, 3, 8, 4, 6.5, 3.5, 4.5, 0, 0, 4, 0],
    [0.2, 8, 3.8, 8, 1.6, 4.8, 3.4, 4.2, 4, 2.4, 3, 0.3, 1.4, 0, 0, 1],
    [3, 0, 3, 8, 0, 2.4, 4, 2.4],
    [3.8, 8, 0.6, 8, 0.2, 4.6, 2.6, 5, 4, 3.4, 3.8, 1.2, 2.2, 0, 0, 0.8],
    [3.2, 8, 1.2, 6.6, 0, 3, 0.5, 0.8, 2, 0, 3.6, 0.8, 4, 2.8, 2.8, 4.6, 0.4, 4.2],
    [0, 8, 4, 8, 1.4, 0],
    [2, 4.4, 0.4, 6, 1, 7.8, 3, 7.8, 3.6, 6, 2, 4.4, 0, 2.4, 0.8, 0.2, 3.2, 0.2, 4, 2.4, 2, 4.4],
    [0.8, 0, 2.8, 1.4, 4, 5, 3.5, 7.2, 2, 8, 0.4, 7.2, 0, 5.2, 1.2, 3.4, 3.6, 3.8],
];

/// Makes a 2D table with the balls racked. It sets `yes planar` and turns gravity off; damping slows the balls.
fn flat_table() {
    const POCKET = 0.08;
    let table = billiards_frame(vec(0, 0, 1));
    let mouth = POCKET * sqrt(0.5);
    yes planar;
    gravity(0, 0, 0);
    material("flat ball", "flat ball", #{ bounce: 0.95, friction: 0 });
    material("flat ball", "flat cushion", #{ bounce: 0.85, friction: 0 });
    rect(2 * HALF_LENGTH + 0.4, 2 * HALF_WIDTH + 0.4, #{ collision: 0, color: "#6b4226" });
    rect(2 * HALF_LENGTH, 2 * HALF_WIDTH, #{ collision: 0, color: "#1f8a56" });
    let wall = #{ material: "flat cushion", color: "#0d4d2e" };
    for side in [-1, 1] {
        table.cushions.push(edge([side * HALF_LENGTH, POCKET - HALF_WIDTH], [side * HALF_LENGTH, HALF_WIDTH - POCKET], wall));
        for end in [-1, 0, 1] {
            if end != 0 { table.cushions.push(edge([end * mouth, side * HALF_WIDTH], [end * (HALF_LENGTH - POCKET), side * HALF_WIDTH], wall)); }
            let centre = vec(end * HALF_LENGTH, side * (HALF_WIDTH + if end == 0 { mouth } else { 0 }), 0);
            let out = vec(end, side, 0).unit();
            let back = [];
            for corner in -6..=6 { let angle = atan(out.y, out.x) + corner * TAU / 16; back.push(centre + vec(cos(angle), sin(angle), 0) * POCKET); }
            chain(back, wall);
            disc(POCKET, #{ position: centre, collision: 0, color: "#111114" });
            table.pockets.push(disc(POCKET - RADIUS, #{ position: centre, sensor: 1 }));
            table.mouths.push(#{ at: centre - out * mouth, out: out });
        }
    }
    billiards_rack(table)
}

/// Makes a 3D nine-foot table with the balls racked. Its cloth is at y = 0, and the balls slide, roll and spin.
fn table() {
    const POCKET = 0.065;
    let table = billiards_frame(vec(0, 1, 0));
    gravity(9.81);
    material("ball", "ball", #{ bounce: 0.95, friction: 0.05 });
    material("ball", "cushion", #{ bounce: 0.85, friction: 0.2, rolling: 0 });
    // Spin on the spot slows at spin·g / (0.4·R) for a ball of radius R, so this gives 11 rad/s².
    material("ball", "cloth", #{ bounce: 0, friction: 0.2, rolling: 0.01, spin: 11 * 0.4 * RADIUS / 9.81 });
    box(2 * HALF_LENGTH + 0.28, 0.2, 2 * HALF_WIDTH + 0.28, #{ position: [0, -0.1, 0], material: "cloth", color: "#1f8a56" });
    let corner = 0.115 * sqrt(0.5);
    for side in [-1, 1] {
        let across = vec(0, 0, HALF_WIDTH - corner);
        table.cushions.push(billiards_cushion(vec(side * HALF_LENGTH, 0, 0) - across, vec(side * HALF_LENGTH, 0, 0) + across, vec(side, 0, 0), [0.064, 0.064]));
        let wood = #{ collision: 0, color: "#6b4226" };
        box(2 * HALF_LENGTH + 0.4, 0.25, 0.06, wood + #{ position: [0, -0.08, side * (HALF_WIDTH + 0.17)] });
        box(0.06, 0.25, 2 * HALF_WIDTH + 0.28, wood + #{ position: [side * (HALF_LENGTH + 0.17), -0.08, 0] });
        box(0.09, 0.045, 2 * HALF_WIDTH - 0.05, wood + #{ position: [side * (HALF_LENGTH + 0.095), 0.0225, 0] });
        for end in [-1, 0, 1] {
            let out = vec(end, 0, side).unit();
            let mouth = vec(end * (HALF_LENGTH - corner / 2), 0, side * (HALF_WIDTH - abs(end) * corner / 2));
            let centre = mouth + out * (POCKET + if end == 0 { 0.003 } else { 0.035 });
            cylinder(POCKET, 0.002, #{ position: centre, collision: 0, color: "#111114" });
            table.pockets.push(cylinder(POCKET - RADIUS, 0.12, #{ position: centre, sensor: 1 }));
            table.mouths.push(#{ at: mouth + vec(0, RADIUS, 0), out: out });
            if end == 0 { continue; }
            table.cushions.push(billiards_cushion(vec(end * 0.064, 0, side * HALF_WIDTH), vec(end * (HALF_LENGTH - corner), 0, side * HALF_WIDTH), vec(0, 0, side), [0.0115, 0.064]));
            box(HALF_LENGTH - 0.09, 0.045, 0.09, wood + #{ position: [end * (HALF_LENGTH + 0.04) / 2, 0.0225, side * (HALF_WIDTH + 0.095)] });
        }
    }
    billiards_rack(table)
}

/// Strikes the cue ball through its centre, so that it leaves along `direction` at `speed`.
fn strike(table, direction, speed) {
    strike(table, direction, speed, #{})
}

/// Strikes the cue ball off its centre, to give it spin. Options: `follow`, how far above the centre (negative for
/// backspin); `side`, how far to the right. Both are fractions of the radius, and together reach at most 0.5.
fn strike(table, direction, speed, options) {
    let o = #{ follow: 0, side: 0 } + options;
    assert(o.len() == 2 && hypot(o.follow, o.side) <= 0.5, `a strike takes follow and side, together at most 0.5, not ${options}`);
    let forward = billiards_level(table, direction).unit();
    let offset = (table.up * o.follow + cross(forward, table.up) * o.side) * RADIUS;
    impulse(table.balls[0], forward * MASS * speed, table.balls[0].position + offset);
}

/// Removes the balls that have been potted or have left the table, and returns their numbers. Call it after each frame.
fn collect(table) {
    let gone = [];
    for contact in contacts() {
        if contact.sensor && contact.a in table.pockets && contact.b in table.balls && exists(contact.b) {
            gone.push(contact.b.data);
            if (table.drops ?? false) && !simulating { billiards_drop(table, contact.b, contact.a.position); }
            remove(contact.b);
        }
    }
    for (ball, number) in table.balls {
        if exists(ball) && (abs(ball.position.x) > HALF_LENGTH + 0.3 || abs(dot(ball.position, table.across)) > HALF_WIDTH + 0.3) {
            gone.push(number);
            remove(ball);
        }
    }
    gone
}

/// Returns whether all the balls have nearly stopped, and if so stops them completely.
fn settle(table) {
    for ball in table.balls {
        if exists(ball) && (ball.speed.length() > 0.01 || cross(ball.speed_rota, table.up).length() > 0.5) { return false; }
    }
    for ball in table.balls { if exists(ball) { ball.speed = [0, 0, 0]; ball.speed_rota = [0, 0, 0]; } }
    true
}

/// A new game of eight-ball on a racked table.
fn game(table) {
    #{ table: table, player: 0, groups: [(), ()], moving: false, in_hand: false, winner: (), shots: 0, message: "Break", shot: () }
}

/// The numbers of the balls that the player may strike first.
fn targets(game) {
    let group = game.groups[game.player];
    let own = [];
    for number in 1..16 {
        if number != 8 && exists(game.table.balls[number]) && (group == () || group == billiards_group(number)) { own.push(number); }
    }
    if own.is_empty() { [8] } else { own }
}

/// Whether the cue ball could be put at a point.
fn is_free(table, point) {
    let at = billiards_on_cloth(table, point);
    if abs(at.x) > HALF_LENGTH - RADIUS || abs(dot(at, table.across)) > HALF_WIDTH - RADIUS { return false; }
    for mouth in table.mouths { if dist(mouth.at, at) < 2 * RADIUS { return false; } }
    for number in 1..16 {
        if exists(table.balls[number]) && dist(table.balls[number].position, at) < 2.02 * RADIUS { return false; }
    }
    true
}

/// Puts the cue ball at a point, if the player has ball in hand (after a foul) and the point is free.
fn place(game, point) {
    if game.in_hand && is_free(game.table, point) { game.table.balls[0].position = billiards_on_cloth(game.table, point); }
    game
}

/// Starts a shot `#{ direction, speed }`. The shot may also have `follow` and `side`, as for `strike`, and with ball in
/// hand `from`, the point at which to put the cue ball.
fn shoot(game, shot) {
    assert(!game.moving && game.winner == (), "no shot can be played now");
    if "from" in shot { game = place(game, shot.from); }
    strike(game.table, shot.direction, shot.speed, #{ follow: shot.follow ?? 0, side: shot.side ?? 0 });
    game + #{ moving: true, in_hand: false, shot: #{ targets: targets(game), first: (), potted: [], railed: false } }
}

/// Records what the shot does, and applies the rules once the balls have stopped. Call it after each frame.
fn watch(game) {
    if !game.moving { return game; }
    if !game.shot.railed {
        let cue = game.table.balls[0];
        for contact in contacts() {
            if game.shot.first == () {
                let other = if contact.a == cue { contact.b } else if contact.b == cue { contact.a };
                if other != () && other in game.table.balls { game.shot.first = other.data; }
            } else if contact.began && (contact.a in game.table.cushions || contact.b in game.table.cushions) {
                game.shot.railed = true;
            }
        }
    }
    game.shot.potted += collect(game.table);
    if settle(game.table) { billiards_judge(game) } else { game }
}

/// Plays a shot to its end with `simulate`, and returns the game after it.
fn play(game, shot) {
    game = shoot(game, shot);
    while game.moving { simulate(1); game = watch(game); }
    game
}

/// The shots that could pot a ball, judged by geometry alone, with the easiest first. Each also has `ball`, the number
/// of the ball to pot; `cut`, the angle between the paths of the two balls; and `way`, the distances that the cue ball
/// and that ball must travel.
fn proposals(game) {
    let table = game.table;
    let found = [];
    for number in targets(game) {
        let at = table.balls[number].position;
        for mouth in table.mouths {
            let way = billiards_level(table, mouth.at + mouth.out * 0.01 - at);
            if dot(way.unit(), mouth.out) < 0.6 || !billiards_is_clear(table, at, mouth.at, number) { continue; }
            let ghost = at - way.unit() * 2 * RADIUS;
            let from = if game.in_hand { ghost - way.unit() * 0.15 } else { table.balls[0].position };
            let aim = billiards_level(table, ghost - from);
            let share = dot(aim.unit(), way.unit());
            if !(share > 0.25) || (game.in_hand && !is_free(table, from)) || !billiards_is_clear(table, from, ghost, number) { continue; }
            let speed = min(0.6 * aim.length() + (0.6 + 0.7 * way.length()) / share, 5);
            let ease = share * share / ((0.3 + aim.length()) * (0.3 + way.length()));
            found.push(#{ direction: aim.unit(), speed: speed, from: from, ball: number, cut: acos(min(share, 1)), way: [aim.length(), way.length()], ease: ease });
        }
    }
    found.sort(|a, b| if a.ease > b.ease { -1 } else if a.ease < b.ease { 1 } else { 0 });
    found
}

/// Chooses the computer's shot. It tries shots with `snapshot` and `simulate`, so call it in F1 or outside any
/// callback.
fn think(game) {
    const MOST_FRAMES = 3500;
    let table = game.table;
    let cue = table.balls[0].position;
    if game.shots == 0 { return #{ direction: vec(HALF_LENGTH / 2, 0, 0) - cue + table.across * random(-0.008, 0.008), speed: 9 }; }

    let tries = [];
    let pots = proposals(game);
    // Friction between the balls deflects an angled shot, so also try each one harder and with a slightly different
    // aim.
    for style in [[1, 0, 0], [1.7, -0.35, 0], [1.3, 0.3, 0.002], [1.3, 0.3, -0.002]] {
        for pot in pots.extract(0, 3) {
            tries.push(pot + #{ speed: style[0] * pot.speed, follow: style[1], direction: pot.direction + cross(table.up, pot.direction) * style[2] / (0.1 + pot.way[0]) });
        }
    }
    let own = targets(game);
    for i in 0..12 {
        let aim = table.balls[own[i % own.len()]].position - cue;
        let scatter = if i < 6 { RADIUS } else { 2 * aim.length() };
        tries.insert(min(3 + 2 * i, tries.len()), #{ direction: aim + cross(table.up, aim.unit()) * random(-scatter, scatter), speed: random(1.5, 4) });
    }

    let before = snapshot();
    let best = [-INF, ()];
    let frames = 0;
    for shot in tries {
        let start = time();
        let after = play(game, shot);
        frames += (time() - start) / dt();
        restore(before);
        let worth = if after.winner != () { if after.winner == game.player { 3 } else { -3 } } else if after.in_hand { -1 } else if after.player == game.player { 2 } else { 0 };
        if worth > best[0] { best = [worth, shot]; }
        if worth >= 2 || frames > MOST_FRAMES { break; }
    }
    best[1]
}

/// Writes each ball's number over it as text, for one frame. The balls bear their numbers anyway.
fn number_balls(table) {
    for number in 1..16 {
        let ball = table.balls[number];
        if exists(ball) { text(`${number}`, ball.position, #{ size: 11, color: if number in [1, 9] { "black" } else { "white" } }); }
    }
}

private fn billiards_frame(up) {
    #{ up: up, across: if up.y > 0 { vec(0, 0, 1) } else { vec(0, 1, 0) }, radius: RADIUS, balls: [], pockets: [], cushions: [], mouths: [], drops: false }
}

private fn billiards_level(table, v) {
    let v = vec(0, 0, 0) + v;
    v - table.up * dot(v, table.up)
}

private fn billiards_on_cloth(table, point) {
    billiards_level(table, point) + vec(0, table.up.y * RADIUS, 0)
}

private fn billiards_group(number) {
    if number < 8 { "solids" } else { "stripes" }
}

// A cushion is a wedge whose front edge runs from p to q, at 63.5% of a ball's height. `jaws` says how much further its
// back extends at each end.
private fn billiards_cushion(p, q, out, jaws) {
    let along = (q - p).unit();
    let points = [];
    for end in [[p, -jaws[0]], [q, jaws[1]]] {
        let back = end[0] + out * 0.05 + along * end[1];
        points += [end[0] + vec(0, 1.27 * RADIUS, 0), back + vec(0, 0.045, 0), back, mix(end[0], back, 0.5)];
    }
    hull(points, #{ material: "cushion", color: "#187548" })
}

// The strokes of a number, each as its two ends, centred on the origin and in radii of the ball.
private fn billiards_strokes(number) {
    let digits = if number < 10 { [number] } else { [1, number - 10] };
    let strokes = [];
    for (digit, place) in digits {
        let left = if number < 10 { -2.0 } else { [-5.6, 0.2][place] };
        let path = DIGITS[digit];
        let corner = |at| vec(left + path[at], path[at + 1] - 4, 0) * if number < 10 { 0.115 } else { 0.102 };
        for at in range(2, path.len(), 2) { strokes.push([corner.call(at - 2), corner.call(at)]); }
    }
    strokes
}

// The texture of a ball: its number in a white spot, on its colour or on a stripe of that. A round ball has a spot on
// each side. The spot is far larger than on a real ball, so that it can be read when a ball is ten pixels across.
private fn billiards_paint(number, is_round) {
    let color = COLORS[if number > 8 { number - 8 } else { number }];
    let paint = mix(color, color, 0);
    let ivory = mix(IVORY, IVORY, 0);
    let stripe = if number > 8 { 0.62 } else { 2.0 };
    let strokes = billiards_strokes(number);
    image(if is_round { 128 } else { 64 }, 64, |x, y| {
        let across = (x % 64 + 0.5) / 32 - 1;
        let up = 1 - (y + 0.5) / 32;
        let at = if is_round { vec(sin(across * PI / 2) * cos(up * PI / 2), sin(up * PI / 2), 0) } else { vec(across, up, 0) };
        let gap = 1.0;
        for ends in strokes {
            let along = ends[1] - ends[0];
            gap = min(gap, dist(at, ends[0] + along * clamp(dot(at - ends[0], along) / dot(along, along), 0, 1)));
        }
        let ground = mix(paint, ivory, clamp(30 * max(abs(at.y) - stripe, 0.7 - at.length()), 0, 1));
        mix(ground, rgb(0.03, 0.03, 0.04), clamp(30 * (0.11 - gap), 0, 1))
    })
}

private fn billiards_ball(table, number, point) {
    let options = #{ mass: MASS, position: billiards_on_cloth(table, point), data: number, name: `ball ${number}`, color: IVORY };
    if number > 0 { options += #{ color: "white", texture: billiards_paint(number, table.up.y > 0) }; }
    if table.up.y > 0 {
        // This turns one spot upward, with its number upright as seen from +z.
        ball(RADIUS, options + #{ material: "ball", rota: vec(-1, -1, 1) * (TAU / 3 / sqrt(3)) })
    } else {
        disc(RADIUS, options + #{ material: "flat ball", damping: [0.25, 0], outline: number == 0 })
    }
}

// Makes a likeness of a potted ball, which rolls to the middle of the pocket and falls. Seen from above, it shrinks.
private fn billiards_drop(table, potted, pocket) {
    let look = #{ collision: 0, position: potted.position, rota: potted.rota, color: potted.color, texture: potted.texture, outline: false };
    let is_round = table.up.y > 0;
    let likeness = if is_round { ball(RADIUS, look) } else { disc(RADIUS, look) };
    let began = time();
    likeness.local = |me| {
        let age = time() - began;
        me.position += billiards_level(table, pocket - me.position) * min(12 * dt(), 1);
        if is_round { me.position.y = RADIUS - 1.5 * age * age; } else { me.radius = RADIUS * max(1 - 8 * age * age, 0.05); }
        if age > 0.35 { remove(me); }
    };
}

// Racks the balls, with the eight in the middle and a ball of each group in a back corner. Small random gaps make each
// break different.
private fn billiards_rack(table) {
    let order = [1, 9, 2, 10, 8, 3, 11, 4, 12, 5, 6, 13, 7, 14, 15];
    let spacing = 2 * RADIUS + 0.0004;
    table.balls.pad(16, ());
    table.balls[0] = billiards_ball(table, 0, vec(-HALF_LENGTH / 2, 0, 0));
    for row in 0..5 {
        for seat in 0..=row {
            let number = order.shift();
            let along = HALF_LENGTH / 2 + row * spacing * sqrt(0.75) + random(-1e-4, 1e-4);
            table.balls[number] = billiards_ball(table, number, vec(along, 0, 0) + table.across * ((seat - row / 2.0) * spacing + random(-1e-4, 1e-4)));
        }
    }
    table
}

private fn billiards_is_clear(table, from, to, except) {
    let way = to - from;
    for number in 1..16 {
        if number == except || !exists(table.balls[number]) { continue; }
        let offset = table.balls[number].position - from;
        if dist(offset, way * clamp(dot(offset, way) / (dot(way, way) + 1e-12), 0, 1)) < 2 * RADIUS { return false; }
    }
    true
}

// Puts a potted ball back, at the first free spot on the way from x toward the middle of the table.
private fn billiards_spot(table, number, x) {
    let point = vec(x, 0, 0);
    while !is_free(table, point) || (exists(table.balls[0]) && dist(table.balls[0].position, billiards_on_cloth(table, point)) < 2.02 * RADIUS) {
        point.x -= 0.01 * sign(x);
    }
    billiards_ball(table, number, point)
}

private fn billiards_judge(game) {
    let shot = game.shot;
    let is_break = game.shots == 0;
    let foul = if 0 in shot.potted {
        "the cue ball went down"
    } else if shot.first == () {
        "no ball was struck"
    } else if !is_break && !(shot.first in shot.targets) {
        "the wrong ball was struck first"
    } else if !shot.railed && shot.potted.is_empty() {
        "no ball reached a cushion"
    };
    game += #{ moving: false, shots: game.shots + 1, in_hand: foul != (), message: if foul == () { "" } else { `Foul: ${foul}` } };
    if 8 in shot.potted && !is_break {
        let is_won = foul == () && shot.targets == [8];
        return game + #{ winner: if is_won { game.player } else { 1 - game.player }, in_hand: false, message: if is_won { "The eight is down" } else { "The eight went down on a foul, or too soon" } };
    }
    if 8 in shot.potted { game.table.balls[8] = billiards_spot(game.table, 8, HALF_LENGTH / 2); }
    if 0 in shot.potted { game.table.balls[0] = billiards_spot(game.table, 0, -HALF_LENGTH / 2); }
    let scored = false;
    for number in shot.potted {
        if foul != () || number == 8 { continue; }
        if game.groups[0] == () && !is_break {
            game.groups[game.player] = billiards_group(number);
            game.groups[1 - game.player] = billiards_group(16 - number);
        }
        scored = scored || game.groups[game.player] in [(), billiards_group(number)];
    }
    if !scored { game.player = 1 - game.player; }
    game
}
