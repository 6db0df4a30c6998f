// Run, jump and collect every coin. The arrow keys run, and space or the up arrow jumps.
// The hero plays by itself until a key is pressed, and so always when there is no window.
//
//     simrun scripts/platformer.rhai

import "games" as games;

gravity(22);
yes planar;

/// A rectangle of scenery from one x to another, with its top at a height.
fn block(left, right, top, thickness, options) {
    rect(right - left, thickness, #{ position: [(left + right) / 2.0, top - thickness / 2.0] } + options)
}

fn sprite(rows, colors) {
    let made = image(rows[0].len(), rows.len(), rgba(0, 0, 0, 0), #{ smooth: false });
    for (row, y) in rows { for (letter, x) in row.chars() {
        if `${letter}` in colors { color pixel(x, y) image(made) = colors[`${letter}`]; }
    } }
    made
}

const EARTH = #{ color: "#8d6e4c" };
for land in [[-8, 9], [17, 25], [27.5, 40]] {
    block(land[0], land[1], 0, 6, EARTH);
    block(land[0], land[1], 0.01, 0.25, #{ color: "#5fb54a", collision: 0, outline: false });
}
block(-8, -3, 12, 12, EARTH);
block(36, 40, 12, 12, EARTH);
for stair in 0..3 { block(3 + 0.8 * stair, 9, 0.3 * (stair + 1), 0.3, #{ color: "#b9b2a6" }); }
for ledge in [[29, 32, 1.6], [30.5, 33.5, 3.2]] { block(ledge[0], ledge[1], ledge[2], 0.2, #{ color: "#e0a458", collision_side: [0, 1] }); }
let belt = block(18.6, 23, 0.2, 0.2, #{ color: "#44505e", speed_surface: [-2, 0] });
let ferry = block(9.1, 11.6, 0.9, 0.3, #{ color: "#5d9cec" });
ferry.local = |me| move_to(me, [13 - 2.65 * cos(0.9 * (time + dt - 2)), 0.75]);

let gold = sprite([" oooo ", "oyyyyo", "oywyyo", "oywyyo", "oyyyyo", " oooo "], #{ o: "#b8860bff", y: "#ffd23fff", w: "#ffffffff" });
let coins = [[1.5, 0.6], [7, 1.6], [13, 1.6], [21.5, 0.9], [26.2, 2.4], [31.2, 2.3], [31.2, 3.9]].map(|at| {
    rect(0.5, 0.5, #{ position: at, sensor: 1, visible: 1, layer: "coin", texture: gold, outline: false })
});

let paints = #{ o: "#f08a3eff", w: "#fff6e5ff", k: "#22223bff", t: "#2fb392ff" };
let figure = [" o  o ", " oooo ", "oowkwk", "oooook", " tttt ", "towwo ", " owwo ", " o  o ", " kk kk"];
let facing = #{ right: sprite(figure, paints), left: sprite(figure.map(|row| row.to_chars().reduce(|flipped, letter| letter + flipped, "")), paints) };
let hero = games::character(#{ flat: true, height: 1.2, width: 0.8, speed: 5, jump: 2 });
hero.texture = facing.right;
hero.outline = false;
let respawn = hero.position;
let has_player = false;
let won_at = ();

fn on_key(name) {
    has_player = true;
    if name == "space" { games::jump(hero); }
}

/// Heads for the next coin, jumps for it or over a gap, and waits for the ferry. Returns the direction to run in.
fn play_alone() {
    let goal = coins.find(|coin| exists(coin))?.position ?? hero.position;
    let at = hero.position;
    let footing = games::footing(hero);
    let is_solid = |ahead| raycast(at + vec(ahead, 0, 0), [0, -1], #{ limit: 2 }) != ();
    if footing != () && !is_solid.call(0.7) && goal.x > at.x {
        if at.x < 20 { return 0; }
        games::jump(hero);
    }
    if footing == () && at.x > 24 && at.x < 28 { return 1; }
    if abs(goal.x - at.x) < 0.5 && goal.y > at.y + 0.8 { games::jump(hero); }
    clamp(2 * (goal.x - at.x), -1, 1)
}

fn F2() {
    let steering = if key("left") == key("right") { 0 } else if key("left") { -1 } else { 1 };
    let direction = if has_player { steering } else { play_alone() };
    if key("up") { games::jump(hero); }
    games::walk(hero, direction);
    if abs(direction) > 0.1 { hero.texture = if direction < 0 { facing.left } else { facing.right }; }
}

fn F3() {
    for coin in overlaps(hero, #{ layers: ["coin"] }) {
        remove(coin);
        print(`coin ${coins.filter(|coin| !exists(coin)).len()} of ${coins.len()}`);
    }
    if hero.position.y < -5 { hero.position = respawn; hero.speed = [0, 0]; }
    if hero.position.x > 18 && games::footing(hero) != () { respawn = vec(18, 1, 0); }
    for mark in 0..4 { arrow([23 - (mark + 2 * time) % 4, 0.1], [-0.35, 0], #{ color: "#ffd23f", width: 1.5 }); }
    let left = coins.filter(|coin| exists(coin)).len();
    if left == 0 { won_at = won_at ?? time; }
    text(if left > 0 { `${left} to go` } else { `All coins in ${fixed(won_at, 1)} s!` }, 16, 12, #{ color: "#22223b", size: 22 });
    if won_at != () && !has_player && time > won_at + 1.5 { stop(); }
}

background("#cfe9ff");
view(#{ follow: hero, aim: [1.5, 1, 0], ortho: 9, spring: 30 });
yes dynamic; no drag; no orbit;
interaction(100000);
