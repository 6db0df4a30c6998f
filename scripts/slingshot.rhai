// Knock down the tower with a slingshot. Press the button, pull back, and let go. Planks break when they are hit hard.
// It shoots by itself until the mouse first moves, and so always when there is no window.
//
//     simrun scripts/slingshot.rhai --set strength=2

let strength = param("strength", 3.0, #{ min: 1, max: 10 });
const FORK = vec(-8, 2, 0);
const MAX_PULL = 1.8;
const SPEED_PER_METRE = 9.0;

gravity(9.81);
yes planar;
rect(80, 4, #{ position: [0, -2], color: "#7fb069", friction: 0.9 });
rect(0.16, 2, #{ position: [FORK.x, 1], color: "#6b4226", collision: 0 });

let grain = image(64, 64, |x, y| mix("#d9a866", "#a9743c", 0.5 + 0.5 * sin(0.5 * y + 3 * noise(0.08 * x, 0.1 * y, 0))));
fn plank(x, y, width, height) {
    rect(width, height, #{ position: [x, y], density: 60, friction: 0.7, texture: grain, layer: "plank" })
}

let targets = [];
for level in 0..3 {
    let floor = 1.8 * level;
    for bay in 0..3 - level {
        let x = 3 + 2.2 * bay + 1.1 * level;
        for side in [-0.85, 0.85] { plank(x + side, floor + 0.8, 0.22, 1.6); }
        plank(x, floor + 1.7, 2.18, 0.2);
        targets.push(disc(0.3, #{ position: [x, floor + 0.3], density: 40, color: "#d62839", layer: "target", damping: [0, 2] }));
    }
}

let shots = 0;
let has_player = false;
let pull = vec(0, 0, 0);
let loaded_at = 0.0;
let stone = ();

fn release() {
    stone.mass = 70;
    stone.collision = 1;
    stone.speed = -SPEED_PER_METRE * pull;
    stone = ();
    shots += 1;
    loaded_at = time + 2;
    pull = vec(0, 0, 0);
    print(`shot ${shots}`);
}

fn F1() {
    has_player = has_player || mouse.x != 0 || mouse.y != 0;
    if time < loaded_at { return; }
    stone = stone ?? disc(0.28, #{ color: "#59636e", collision: 0, bounce: 0.2, damping: [0, 1.5] });
    if !has_player {
        let angle = [0.38, 0.22, 0.5, 0.15][shots % 4];
        pull = vec(cos(angle), sin(angle), 0) * -MAX_PULL * min(2 * (time - loaded_at), 1);
    } else if mouse.down {
        pull = vec(mouse.world.x, mouse.world.y, 0) - FORK;
        pull *= min(MAX_PULL / (pull.length() + 1e-9), 1);
    }
    stone.position = FORK + pull;
    if pull.length() > 0.2 && if has_player { mouse.released } else { time > loaded_at + 0.7 } { release(); }
}

// A blow breaks what it would speed up by more than `strength` metres a second.
fn on_contact(contact) {
    for struck in [contact.a, contact.b] {
        if !exists(struck) || !(struck.layer in ["plank", "target"]) || contact.impulse < strength * struck.mass { continue; }
        print(`a ${struck.layer} breaks`);
        for piece in shatter(struck, 6, #{ at: contact.point }) { piece.layer = "debris"; }
    }
}

fn F3() {
    if stone != () {
        line(FORK, stone.position, #{ color: "#3d2817", width: 4 });
        let flight = |t| stone.position - pull * SPEED_PER_METRE * t + gravity * t * t / 2;
        for dash in 0..8 { line(flight.call(0.06 * dash), flight.call(0.06 * dash + 0.025), #{ color: "#ffffff", width: 2 }); }
    }
    for fallen in volumes().filter(|volume| volume.position.y < -10) { remove(fallen); }
    let left = targets.filter(|target| exists(target)).len();
    text(if left > 0 { `Targets: ${left}    Shots: ${shots}` } else { `Cleared in ${shots} shots!` }, 16, 12, #{ color: "#22223b", size: 22 });
    if !has_player && (left == 0 || shots == 6) && time > loaded_at - dt { stop(); }
}

background("#bfe0f5");
view(#{ aim: [0.5, 4.6, 0], ortho: 13 });
yes dynamic; no drag; no orbit;
interaction(100000);
