//! The messages at the end of a scene: `warn_of_unused_options`, `warn_of_leftovers` and `print_stats`.

use super::arguments::Arguments;
use super::terminal::print_to_stderr;
use crate::base::suggest::did_you_mean;
use crate::script::Session;
use std::time::Duration;

pub fn warn_of_unused_options(arguments: &Arguments, session: &Session) {
    let params = session.params.borrow();
    for (name, _) in arguments.set.iter().filter(|(name, _)| params.names().all(|known| known != name)) {
        session.host.console.warn(&format!(
            "--set {name} had no effect: the script has no such `param`{}",
            did_you_mean(name, params.names())
        ));
    }
    if arguments.resume && session.sequences().is_empty() {
        session.host.console.warn("--resume had no effect: it needs frames that go to a folder or a pattern");
    }
    let chart = session.chart();
    if let Some((name, other)) = chart.unpaired().next() {
        session.host.console.warn(&format!("{name:?} is plotted against {other:?}, but no number was traced as that"));
    }
    let needs_traces = arguments.csv.is_some() || (arguments.plot.is_some() && chart.is_empty());
    if needs_traces && !session.outputs.traces.lock().is_used {
        session
            .host
            .console
            .warn("no traces were written, because there are none; call `trace(\"name\", value)` in F3");
    }
    if session.outputs.main_recorder.lock().as_ref().is_some_and(|recorder| recorder.frames_written == 0) {
        session.host.console.warn(&match session.playback.shown.get() {
            0 => "no frames were written, because none were run; add `run(n)` to the script, or --frames N".into(),
            shown => {
                format!("no frames were written: --from {} is past the last one, number {}", arguments.from, shown - 1)
            }
        });
    }
}

/// Warns of frames from an earlier, longer run. They are never deleted, and a film made from the folder would include
/// them.
pub fn warn_of_leftovers(session: &Session) {
    for (target, end) in session.sequences() {
        let numbers = target.numbers_from(&*session.host.files, end);
        if let Some(&first) = numbers.first() {
            let count = if numbers.len() == 1 { "1 frame is".into() } else { format!("{} frames are", numbers.len()) };
            let first = target.path_of(first);
            session.host.console.warn(&format!("{count} left over from a longer run, from {} on", first.display()));
        }
    }
}

pub fn print_stats(session: &Session, total: Duration) {
    let frames = session.playback.shown.get();
    let timings = session.timings.borrow();
    let rest = total.saturating_sub(timings.iter().map(|(_, time)| time).sum());
    print_to_stderr(format_args!(
        "{frames} frames in {:.3} s\n{:<20}{:>12}{:>14}",
        total.as_secs_f64(),
        "stage",
        "total ms",
        "ms per frame"
    ));
    for (name, time) in timings.iter().chain([("outside frames", rest)]) {
        let milliseconds = time.as_secs_f64() * 1e3;
        print_to_stderr(format_args!("{name:<20}{milliseconds:>12.1}{:>14.3}", milliseconds / frames.max(1) as f64));
    }
    timings.solver.describe(frames).iter().for_each(|line| print_to_stderr(format_args!("{line}")));
    session.slow_closures.borrow().iter().for_each(|reason| print_to_stderr(format_args!("slow closure: {reason}")));
}
