// Eight-ball against the computer. Point to aim, hold the button to gather power, and let go to strike.
// The arrow keys move the tip of the cue, for topspin, backspin and sidespin. After a foul, click to place the cue
// ball.
// The computer plays both sides until the mouse first moves, and so always when there is no window.
//
//     simrun scripts/pool.rhai --set skill=0.9

import "billiards" as billiards;

param("skill", 0.7, #{ min: 0, max: 1 });
let game = billiards::game(billiards::table() + #{ drops: true });
let has_human = false;
let is_placed = false;
let power = 0.0;
let tip = vec(0, 0, 0);
let waited = 0;

fn F1() {
    has_human = has_human || mouse.x != 0 || mouse.y != 0;
    waited = if game.moving { 0 } else { waited + 1 };
    if game.moving || game.winner != () { return; }
    if has_human && game.player == 0 { return take_turn(); }
    if waited < if game.shots == 0 { 120 } else { 30 } { return; }
    let shot = billiards::think(game);
    let slip = 0.012 * (1 - param("skill")) * random(-1, 1);
    shot.direction += cross([0, 1, 0], shot.direction) * slip;
    game = billiards::shoot(game, shot);
}

fn take_turn() {
    if game.in_hand && !is_placed {
        game = billiards::place(game, mouse.world);
        is_placed = mouse.released;
        return;
    }
    let nudged = tip + vec(pressed("right") - pressed("left"), pressed("up") - pressed("down"), 0) * 0.015;
    if nudged.length() < 0.5 { tip = nudged; }
    let cue = game.table.balls[0].position;
    let aim = vec(mouse.world.x - cue.x, 0, mouse.world.z - cue.z);
    if aim.length() < 1e-3 { return; }
    show_aim(cue, aim.unit());
    if mouse.down { power = min(power + 0.012, 1); }
    if mouse.released && power > 0 {
        game = billiards::shoot(game, #{ direction: aim, speed: 0.3 + 9 * power * power, follow: tip.y, side: tip.x });
        power = 0.0;
        tip = vec(0, 0, 0);
        is_placed = false;
    }
}

fn pressed(name) { if key(name) { 1 } else { 0 } }

// Draws the cue, the cue ball's path to the first ball in its way, and the line on which that ball will leave.
fn show_aim(cue, forward) {
    let r = game.table.radius;
    let reach = min((1.27 - r - sign(forward.x) * cue.x) / (abs(forward.x) + 1e-9), (0.635 - r - sign(forward.z) * cue.z) / (abs(forward.z) + 1e-9));
    let struck = ();
    for ball in game.table.balls.extract(1) {
        if !exists(ball) { continue; }
        let along = dot(ball.position - cue, forward);
        let room = 4 * r * r - dist(ball.position, cue + forward * along) ** 2;
        if along > 0 && room > 0 && along - sqrt(room) < reach { reach = along - sqrt(room); struck = ball.position; }
    }
    let ghost = cue + forward * reach;
    line(cue, ghost, #{ color: "white", width: 1.5 });
    if struck != () { line(struck, struck + (struck - ghost).unit() * 0.3, #{ color: "#ffe08a", width: 1.5 }); }
    let butt = cue - forward * (0.05 + 0.25 * power);
    line(butt, butt - forward * 1.2 + vec(0, 0.15, 0), #{ color: "#d9b27c", width: 6 });
    text(`power ${fixed(100 * power, 0)}%   follow ${fixed(tip.y, 2)}   side ${fixed(tip.x, 2)}`, [0, 0, -1.27], #{ color: "white" });
}

fn F3() {
    if simulating { return; }
    let was_over = game.winner != ();
    game = billiards::watch(game);
    let names = if has_human { ["You", "Computer"] } else { ["Player 1", "Player 2"] };
    for player in 0..2 {
        let group = game.groups[player];
        let left = billiards::targets(game + #{ player: player });
        let score = if group == () { "open table" } else if left == [8] { "on the eight" } else { `${group}, ${left.len()} left` };
        text(`${names[player]}: ${score}`, [1.8 * player - 0.9, 0, -0.95], #{ color: if player == game.player { "#ffe08a" } else { "#e6eaf0" } });
    }
    let news = if game.winner != () { `${game.message}. Winner: ${names[game.winner]}` } else if game.in_hand { `${game.message}. Ball in hand` } else { game.message };
    if !game.moving { text(news, [0, 0, -1.1], #{ color: "white" }); }
    if game.winner != () && !was_over { print(`${news}, after ${game.shots} shots.`); }
    if game.winner != () && !has_human && waited > 120 { stop(); }
}

background("#14171d");
view(#{ eye: [0, 3.3, 1.5], aim: [0, 0, -0.05], fov: 34 });
yes dynamic; no drag; no orbit;
interaction(100000);
