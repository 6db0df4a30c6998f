// A module beside the script exports values and functions, which share its variables and may use phrases.
import "modules/launcher" as launcher;
assert(launcher::SPEED == 4);

let shots = 100;
let b = launcher::fire();
fn again() { launcher::fire() }
again();
assert(b.speed == vec(0, 8) && launcher::fired() == 2);
assert(shots == 100, "the module's variables are its own");

import "easing" as easing;
