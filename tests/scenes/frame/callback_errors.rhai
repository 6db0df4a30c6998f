// An error in a callback abandons the frame and stops the run; the next run works.
let mischief = ();
let finished = 0;
fn F2() { if mischief != () { mischief.call(); } }
fn F5() { finished += 1; }
for act in [|| { throw "no"; }, || run(1), || interaction(1), || reset()] {
    mischief = act;
    let failed = false;
    try { run(5); } catch { failed = true; }
    assert(failed && frame == 0 && finished == 0);
}
mischief = ();
run(2);
assert(frame == 2 && finished == 2);
