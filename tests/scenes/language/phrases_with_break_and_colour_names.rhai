// `break` is Rhai's keyword and also a word of three properties.
let l = attach(ball(1));
break under force link(l) = true;
remove on break link(l) = false;
assert(l.break_under_force && !l.remove_on_break && !(break under error link(l)));
let on = 3;
assert(loop { break on; } == 3);

color vol(1) = "red";
color vol(1) += "blue";
assert_near(color vol(1), rgb(1, 0, 1), 1e-9);
