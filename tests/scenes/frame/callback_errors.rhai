// An error in a callback abandons the frame and stops the run; the next run works.
import "../modules/expect" as expect;

let mischief = ();
let finished = 0;
fn F2() { if mischief != () { mischief.call(); } }
fn F5() { finished += 1; }
let cases = [
    [|| { throw "thrown by F2"; }, "thrown by F2"],
    [|| run(1), "`run` cannot be used inside a callback"],
    [|| interaction(1), "`interaction` cannot be used inside a callback"],
    [|| reset(), "`reset` cannot be used inside a callback"],
];
for pair in cases {
    mischief = pair[0];
    expect::error(|| run(5), pair[1]);
    assert(frame == 0 && finished == 0);
}
mischief = ();
run(2);
assert(frame == 2 && finished == 2);
