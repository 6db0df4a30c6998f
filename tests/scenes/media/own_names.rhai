// The words for films and sound take no name from a script.
let film = [1, 2];
let sound = "loud";
let level = 3;
let beat = |x| x + 1;
fn spectrum(low, high) { high - low }
fn level(x) { 2 * x }
fn beat() { level }
fn film(name) { `${name}.png` }

assert(film.len() == 2 && sound == "loud" && beat.call(1) == 2 && film("a") == "a.png");
assert(spectrum(1, 5) == 4 && level(level) == 6 && beat() == 3);
assert(picture(64, 1, |x, y| level(x) + spectrum(level, 4)).max.r == 127);
let game = #{ level: || 7, sound: 1 };
assert(game.level() == 7 && game.sound == 1);
