// Hands closures and functions of its own to the world as it loads.
import "easing" as easing;

let gain = 0.5;
let ticks = 0;
private fn scaled(x) { x * gain }
private fn tick() { ticks += 1; }
fn tock(step) { ticks += step; }
fn lift(p, v, t) { vec(0, scaled(4), 0) }
fn cubic(t) { t ** 3 }
fn count() { ticks }
fn install_later() { interaction func(5) = tock.curry(100); }

export const RAMP = image(4, 2, |x, y| scaled(easing::smooth(x / 2)));
export const INTERPRETED = picture(4, 2, |x, y| switch x.to_int() { 2 => scaled(1), _ => 0 });
export const BALL = ball(0.1, #{ mass: 1 });
export const MARKER = ball(0.1, #{ position: [0, 0, 9] });
field(|p, v, t| vec(scaled(2), 0, 0));
field(lift);
traj(MARKER, "position", [[0, 0, 9], [8, 0, 9]], #{ law: cubic, duration: 4 * dt });
interaction func(1) = tick;
interaction func(3) = || tock(10);
yes dynamic;
run(1);
