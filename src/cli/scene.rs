//! Runs a scene to its end, and again when it is restarted or saved.

use super::launch::Launcher;
use super::{plain, repl, report, summary};
use crate::script::live::{Live, Showing};
use crate::script::{Diagnostic, Failure, Runtime, Watch};
use std::time::{Duration, Instant};

pub fn run(launcher: &Launcher) -> Result<(), Failure> {
    let mut last_good = None;
    loop {
        launcher.watch.iter().for_each(|watch| watch.rewind());
        launcher.live.iter().for_each(|live| live.set_error(None));
        let mut runtime = launcher.runtime();
        launcher.watchdog.set_clock(true);
        let outcome = once(launcher, &mut runtime);
        launcher.watchdog.set_clock(false);
        let is_over =
            matches!(outcome, Err(Failure::Interrupted)) || launcher.live.as_deref().is_some_and(Live::was_left);
        match (&outcome, &launcher.watch) {
            (Err(Failure::Restart), _) => {
                if runtime.session.playback.shown.get() > 0 {
                    last_good = Some(runtime);
                }
            }
            // A slider may have a value that the scene cannot start with, and must be free to move back.
            (_, watch)
                if !is_over
                    && (watch.is_some()
                        || (last_good.is_some()
                            && matches!(outcome, Err(Failure::Error(_)))
                            && launcher.live.as_deref().is_some_and(Live::is_open))) =>
            {
                let is_good = !matches!(outcome, Err(Failure::Error(_)));
                let plays_on = !is_good && last_good.is_some();
                let shown =
                    if is_good { last_good.insert(runtime) } else { last_good.as_mut().unwrap_or(&mut runtime) };
                match await_change(launcher, watch.as_deref(), shown, outcome, plays_on) {
                    Err(Failure::Restart) => {}
                    outcome => return outcome,
                }
            }
            // The process ends now, and taking a large world apart would only cost time.
            _ => {
                std::mem::forget(runtime);
                return outcome;
            }
        }
    }
}

fn once(launcher: &Launcher, runtime: &mut Runtime) -> Result<(), Failure> {
    let (arguments, started, sources) = (launcher.arguments, Instant::now(), launcher.sources().map_err(plain)?);
    if arguments.check {
        return sources.into_iter().try_for_each(|source| runtime.check(source));
    }
    launcher.open_outputs(runtime).map_err(plain)?;
    let mut transcript = repl::Transcript::default();
    let mut outcome = sources.into_iter().try_for_each(|source| {
        let text = source.text.clone();
        runtime.eval(source).map(|_| transcript.add(&text))
    });
    if launcher.opens_repl {
        report(&outcome);
        outcome = repl::run(launcher, runtime, transcript).map_err(plain);
    }
    let session = runtime.session.clone();
    let frames_left = || arguments.frames.map_or(0, |frames| frames.saturating_sub(session.playback.shown.get()));
    while outcome.is_ok() && frames_left() > 0 {
        outcome = runtime.run_frames(frames_left());
    }
    // In a window of its own, a scene plays on beyond its script, unless that or an option has said how long.
    let is_open_ended =
        arguments.frames.is_none() && !session.outputs.is_recording() && !session.playback.has_interacted.get();
    if outcome.is_ok() && is_open_ended && launcher.live.as_ref().is_some_and(|live| live.showing == Showing::Always) {
        outcome = runtime.interact();
    }
    if matches!(outcome, Ok(()) | Err(Failure::Finished)) {
        summary::warn_of_idle_options(arguments, &session);
        summary::warn_of_leftovers(&session);
    }
    launcher.watchdog.set_clock(false);
    // A request that came during the last statement has had nothing to stop.
    let (was_raised, limit) = (launcher.interrupt.check().is_err(), launcher.interrupt.heed());
    if was_raised && outcome.is_ok() && !launcher.opens_repl {
        outcome = Err(limit.map_or(Failure::Interrupted, |limit| Diagnostic::new(limit).into()));
    }
    let finished = session.outputs.finish().map_err(|error| plain(error.into()));
    if arguments.stats {
        summary::print_stats(&session, started.elapsed());
    }
    if finished.is_err() && matches!(outcome, Err(Failure::Error(_))) {
        report(&finished);
        return outcome;
    }
    finished.and(outcome)
}

/// Shows how the scene ended and keeps `shown` in the window, if there is one. A change ends the wait with a restart.
fn await_change(
    launcher: &Launcher,
    watch: Option<&Watch>,
    shown: &mut Runtime,
    mut outcome: Result<(), Failure>,
    mut plays_on: bool,
) -> Result<(), Failure> {
    if watch.is_none() && launcher.arguments.frames.is_some() {
        return outcome;
    }
    report(&outcome);
    // The limit of `--frames` has been reached, or would be, so such a scene only waits.
    if let Some(live) = launcher
        .live
        .as_ref()
        .filter(|live| (live.showing == Showing::Always || live.is_open()) && launcher.arguments.frames.is_none())
    {
        loop {
            if let Err(Failure::Error(diagnostic)) = &outcome {
                live.set_error(diagnostic.to_string().lines().next().map(String::from));
            }
            live.set_paused(!std::mem::take(&mut plays_on));
            outcome = shown.interact();
            if live.was_left() || !live.is_open() || matches!(outcome, Err(Failure::Restart | Failure::Interrupted)) {
                live.set_paused(false);
                return outcome;
            }
            report(&outcome);
        }
    }
    let Some(watch) = watch else { return outcome };
    launcher.terminal.note("waiting for a change; Ctrl-C leaves");
    while !watch.has_changed() {
        launcher.interrupt.check().map_err(|_| Failure::Interrupted)?;
        std::thread::sleep(Duration::from_millis(30));
    }
    Err(Failure::Restart)
}
