// `interaction func` replaces a callback with any function, or empties its slot.
let log = "";
fn F2() { log += "n"; }
fn other() { log += "o"; }
run(1);
interaction func(2) = || log += "c";
run(1);
interaction func(2) = other;
run(1);
interaction func(2) = ();
run(1);
assert(log == "nco");
