// Timing shared by the scenes. The median passes over the first call's set-up and over other programs' interruptions.

/// Calls `job(0)` to `job(calls - 1)`, and returns the median milliseconds that a call took.
fn typical(calls, job) {
    let seconds = [];
    while seconds.len() < calls {
        let index = seconds.len();
        let began = timestamp();
        job.call(index);
        seconds += began.elapsed;
    }
    seconds.sort();
    1000 * seconds[div(calls, 2)]
}

/// Runs this many frames, and returns the median milliseconds that one took.
fn per_frame(count) {
    typical(count, |index| run(1))
}
