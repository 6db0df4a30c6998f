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

/// For a scene whose cost varies with its motion: runs this many frames, and returns the figures of the run. They are the
/// mean milliseconds of a frame, the final mean height and speed of `bodies`, and the widest that any of `joints` opened.
fn follow(count, bodies, joints) {
    let figures = #{ ms: 0.0, height: 0.0, speed: 0.0 };
    for frame in 0..count {
        let began = timestamp();
        run(1);
        figures.ms += 1000 * began.elapsed / count;
        for ends in joints { figures.gap_mm = max(figures.gap_mm ?? 0.0, 1000 * dist(ends[0].position, ends[1].position)); }
    }
    for body in bodies {
        figures.height += body.position.y / bodies.len();
        figures.speed += body.speed.length() / bodies.len();
    }
    figures
}
