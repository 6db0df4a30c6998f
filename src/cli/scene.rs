//! `run` plays a scene to its end, and again whenever the user restarts it or, with `--watch`, saves one of its files.

use super::launch::Launcher;
use super::report::{report, to_failure};
use super::{repl, summary};
use crate::script::live::{Live, WindowMode};
use crate::script::{Diagnostic, Failure, FileWatcher, Runtime};
use std::io::IsTerminal;
use std::time::{Duration, Instant};

pub fn run(launcher: &Launcher) -> Result<(), Failure> {
    let mut last_good = None;
    loop {
        launcher.watch.iter().for_each(|watch| watch.reset());
        launcher.live.iter().for_each(|live| live.set_error(None));
        let mut runtime = launcher.runtime();
        launcher.watchdog.set_timer(true);
        let outcome = run_once(launcher, &mut runtime);
        launcher.watchdog.set_timer(false);
        let is_over =
            matches!(outcome, Err(Failure::Interrupted)) || launcher.live.as_deref().is_some_and(Live::was_closed);
        match (&outcome, &launcher.watch) {
            (Err(Failure::Restart), _) => {
                if runtime.session.playback.shown.get() > 0 {
                    last_good = Some(runtime);
                }
            }
            // Wait for a change under `--watch`, and also if a restart failed in an open window. A slider's new value
            // may be the cause, and the user must be able to move it back.
            (_, watch)
                if !is_over
                    && (watch.is_some()
                        || (last_good.is_some()
                            && matches!(outcome, Err(Failure::Error(_)))
                            && launcher.live.as_deref().is_some_and(Live::is_open))) =>
            {
                let is_good = !matches!(outcome, Err(Failure::Error(_)));
                let keeps_playing = !is_good && last_good.is_some();
                let shown =
                    if is_good { last_good.insert(runtime) } else { last_good.as_mut().unwrap_or(&mut runtime) };
                match await_change(launcher, watch.as_deref(), shown, outcome, keeps_playing) {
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

fn run_once(launcher: &Launcher, runtime: &mut Runtime) -> Result<(), Failure> {
    let (arguments, started, sources) = (launcher.arguments, Instant::now(), launcher.sources().map_err(to_failure)?);
    if arguments.check {
        return sources.into_iter().try_for_each(|source| runtime.check(source));
    }
    launcher.open_outputs(runtime).map_err(to_failure)?;
    let mut transcript = repl::Transcript::default();
    let mut outcome = sources.into_iter().try_for_each(|source| {
        let text = source.text.clone();
        runtime.eval(source).map(|_| transcript.add(&text))
    });
    if launcher.opens_repl {
        report(&outcome);
        outcome = repl::run(launcher, runtime, transcript).map_err(to_failure);
    }
    let session = runtime.session.clone();
    let frames_left = || arguments.frames.map_or(0, |frames| frames.saturating_sub(session.playback.shown.get()));
    while outcome.is_ok() && frames_left() > 0 {
        outcome = runtime.run_frames(frames_left());
    }
    // With `--window`, a scene plays on after its script ends, unless the script or an option has set its length.
    let is_open_ended =
        arguments.frames.is_none() && !session.outputs.is_recording() && !session.playback.has_interacted.get();
    if outcome.is_ok() && is_open_ended && launcher.live.as_ref().is_some_and(|live| live.mode == WindowMode::Always) {
        outcome = runtime.interact();
    }
    if matches!(outcome, Ok(()) | Err(Failure::Finished)) {
        summary::warn_of_unused_options(arguments, &session);
        summary::warn_of_leftovers(&session);
        let is_unseen = launcher.live.is_none() && arguments.frames.is_none();
        if is_unseen && arguments.example.is_some() && !arguments.records() && std::io::stderr().is_terminal() {
            launcher.terminal.note("there is no screen to show the example on; `--out frames` writes it to files");
        }
    }
    launcher.watchdog.set_timer(false);
    // A request to stop that came during the last statement was never polled, so it is handled here.
    let (was_raised, limit) = (launcher.interrupt.check().is_err(), launcher.interrupt.acknowledge());
    if was_raised && outcome.is_ok() && !launcher.opens_repl {
        outcome = Err(limit.map_or(Failure::Interrupted, |limit| Diagnostic::new(limit).into()));
    }
    // The same goes for a failure to print. A closed pipe is no error.
    let print_error = session.print_error.get().filter(|&kind| kind != std::io::ErrorKind::BrokenPipe);
    if let (Some(kind), Ok(()) | Err(Failure::Finished)) = (print_error, &outcome) {
        outcome = Err(Diagnostic::new(format!("cannot print: {kind}")).into());
    }
    let finished = session.outputs.finish();
    if arguments.stats {
        summary::print_stats(&session, started.elapsed());
    }
    let Err(error) = finished else { return outcome };
    let Err(Failure::Error(diagnostic)) = &outcome else { return Err(to_failure(error.into())) };
    // An output that failed while the script ran fails again when it is closed, which is no news.
    if !diagnostic.to_string().contains(&error.to_string()) {
        report::<()>(&Err(to_failure(error.into())));
    }
    outcome
}

/// Reports how the scene ended, and waits, with `shown` in the window if there is one. Returns `Failure::Restart` when
/// something has changed.
fn await_change(
    launcher: &Launcher,
    watch: Option<&FileWatcher>,
    shown: &mut Runtime,
    mut outcome: Result<(), Failure>,
    mut keeps_playing: bool,
) -> Result<(), Failure> {
    if watch.is_none() && launcher.arguments.frames.is_some() {
        return outcome;
    }
    report(&outcome);
    // With `--frames` the scene may run no more frames, so it is not played while waiting.
    if let Some(live) = launcher
        .live
        .as_ref()
        .filter(|live| (live.mode == WindowMode::Always || live.is_open()) && launcher.arguments.frames.is_none())
    {
        loop {
            if let Err(Failure::Error(diagnostic)) = &outcome {
                live.set_error(diagnostic.to_string().lines().next().map(String::from));
            }
            live.set_paused(!std::mem::take(&mut keeps_playing));
            outcome = shown.interact();
            if live.was_closed() || !live.is_open() || matches!(outcome, Err(Failure::Restart | Failure::Interrupted)) {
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
