// Checks that scenes of every topic share.

// Calls `action`, which must fail with a message that contains `expected`. It throws instead of using `assert`, so
// that it can test the assertions too.
fn error(action, expected) {
    let message = ();
    try { action.call(); } catch (caught) { message = `${caught}`; }
    if message == () { throw `expected an error with "${expected}", but there was none`; }
    if expected !in message { throw `expected "${expected}" in: ${message}`; }
    message
}
