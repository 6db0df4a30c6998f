// Not `random`: the peers need the same numbers, and peers/rigid/src/scene.rs has this generator too.

/// The first `count` numbers of the sequence, each from -0.5 to 0.5.
fn centred(count) {
    let state = 1;
    let numbers = [];
    while numbers.len() < count {
        state = (1664525 * state + 1013904223) & 0xffffffff;
        numbers += (state >> 8) / 16777216.0 - 0.5;
    }
    numbers
}
