// `stop` ends the run after the whole frame, and not the next run.
let finished = 0;
fn F1() { if frame == 2 { stop(); } }
fn F5() { finished += 1; }
run(10);
assert(frame == 3 && finished == 3);
run(4);
assert(frame == 7);
