//! The `simrun` command: batch runs, and the way into the REPL.

mod arguments;
mod repl;
mod terminal;

use crate::interrupt::Interrupt;
use crate::output::Recorder;
use crate::script::{Diagnostic, Failure, Origin, Runtime, Session, Source};
use crate::suggest::did_you_mean;
use anyhow::Context;
use arguments::Arguments;
use clap::Parser;
use std::io::{self, IsTerminal};
use std::path::Path;
use std::process::ExitCode;
use std::time::{Duration, Instant};
use terminal::{Terminal, tell};

const INTERRUPTED: u8 = 130;

/// Runs the command with the arguments of the process. This is no part of the library's promise.
pub fn main() -> ExitCode {
    let arguments = Arguments::parse();
    // The interpreter turns a panic into an error message of its own.
    if std::env::var_os("SIMRUN_BACKTRACE").is_none() {
        std::panic::set_hook(Box::new(|_| {}));
    }
    let outcome = run(&arguments);
    report(&outcome);
    match outcome {
        Ok(()) | Err(Failure::Finished) => ExitCode::SUCCESS,
        Err(Failure::Error(_)) => ExitCode::FAILURE,
        Err(Failure::Interrupted) => ExitCode::from(INTERRUPTED),
    }
}

fn report<T>(outcome: &Result<T, Failure>) {
    match outcome {
        Err(Failure::Error(diagnostic)) => tell(format_args!("error: {diagnostic}")),
        Err(Failure::Interrupted) => tell("interrupted"),
        Ok(_) | Err(Failure::Finished) => {}
    }
}

fn plain(error: anyhow::Error) -> Failure {
    Diagnostic::new(format!("{error:#}")).into()
}

fn run(arguments: &Arguments) -> Result<(), Failure> {
    let started = Instant::now();
    let sources = read_sources(arguments).map_err(plain)?;
    let opens_repl = arguments.interactive || sources.is_empty();
    let mut runtime = start(arguments).map_err(plain)?;
    if arguments.check {
        return sources.into_iter().try_for_each(|source| runtime.check(source));
    }

    let mut outcome = sources.into_iter().try_for_each(|source| runtime.eval(source).map(drop));
    if opens_repl {
        report(&outcome);
        outcome = repl::run(&mut runtime).map_err(plain);
    }
    let session = runtime.session.clone();
    let frames_left = || arguments.frames.map_or(0, |frames| frames.saturating_sub(session.playback.shown.get()));
    while outcome.is_ok() && frames_left() > 0 {
        outcome = runtime.run_frames(frames_left());
    }
    if matches!(outcome, Ok(()) | Err(Failure::Finished)) {
        warn_of_idle_options(arguments, &session);
    }
    if arguments.stats {
        print_stats(&session, started.elapsed());
    }
    outcome
}

fn read_sources(arguments: &Arguments) -> anyhow::Result<Vec<Source>> {
    let is_piped =
        arguments.code.is_empty() && !arguments.interactive && (arguments.check || !io::stdin().is_terminal());
    let scene = match arguments.scene.as_deref() {
        Some(path) if path != Path::new("-") => {
            Some(Source::read(path).with_context(|| format!("cannot read {}", path.display()))?)
        }
        None if !is_piped => None,
        _ => Some(Source::new(
            Origin::Typed("<stdin>"),
            &io::read_to_string(io::stdin()).context("cannot read standard input")?,
        )),
    };
    Ok(scene.into_iter().chain(arguments.code.iter().map(|code| Source::new(Origin::Typed("<-e>"), code))).collect())
}

fn start(arguments: &Arguments) -> anyhow::Result<Runtime> {
    // As a member of the pool, this thread does a share of the work itself and not through a hand-over.
    let pool =
        rayon::ThreadPoolBuilder::new().num_threads(arguments.threads.map_or(0, usize::from)).use_current_thread();
    pool.build_global().context("cannot start the threads")?;
    let interrupt = Interrupt::default();
    let request = interrupt.clone();
    let on_interrupt = move || {
        // The second Ctrl-C is for work that does not listen to the first.
        if request.raise() {
            std::process::exit(INTERRUPTED.into());
        }
    };
    ctrlc::set_handler(on_interrupt).context("cannot listen for Ctrl-C")?;
    let runtime = Runtime::new(arguments.config(), Box::new(Terminal::new(arguments.quiet)), interrupt);
    let recorder = arguments.out.clone().filter(|_| !arguments.check).map(Recorder::open).transpose()?;
    runtime.session.playback.main_recorder.replace(recorder);
    Ok(runtime)
}

fn warn_of_idle_options(arguments: &Arguments, session: &Session) {
    let params = session.params.borrow();
    for (name, _) in arguments.set.iter().filter(|(name, _)| params.names().all(|known| known != name)) {
        session.console.warn(&format!(
            "--set {name} had no effect: the script has no such `param`{}",
            did_you_mean(name, params.names())
        ));
    }
    if session.playback.main_recorder.borrow().as_ref().is_some_and(|recorder| recorder.frames_taken == 0) {
        session.console.warn(&match session.playback.shown.get() {
            0 => "no frames were written, because none were run; add `run(n)` to the script, or --frames N".into(),
            shown => {
                format!("no frames were written: --from {} is past the last one, number {}", arguments.from, shown - 1)
            }
        });
    }
}

fn print_stats(session: &Session, total: Duration) {
    let frames = session.playback.shown.get();
    let timings = session.timings.borrow();
    let rest = total.saturating_sub(timings.iter().map(|(_, time)| time).sum());
    tell(format_args!(
        "{frames} frames in {:.3} s\n{:<20}{:>12}{:>14}",
        total.as_secs_f64(),
        "stage",
        "total ms",
        "ms per frame"
    ));
    for (name, time) in timings.iter().chain([("outside frames", rest)]) {
        let milliseconds = time.as_secs_f64() * 1e3;
        tell(format_args!("{name:<20}{milliseconds:>12.1}{:>14.3}", milliseconds / frames.max(1) as f64));
    }
    session.slow_closures.borrow().iter().for_each(|reason| tell(format_args!("slow closure: {reason}")));
}
