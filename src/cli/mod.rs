//! The `simrun` command: batch runs, the window, and the way into the REPL.

mod arguments;
mod examples;
mod launch;
mod repl;
mod scene;
mod summary;
mod terminal;
mod watchdog;
mod window;

use crate::script::{Console, Diagnostic, Failure, StandardStreams};
use anyhow::Context;
use arguments::Arguments;
use clap::{CommandFactory, Parser};
use launch::Launcher;
use std::process::ExitCode;
use terminal::tell;

/// How the run ended is told once.
static LAST_WORD: std::sync::Once = std::sync::Once::new();
/// Of the script's thread, in bytes. Scripts run on a larger one still.
const STACK: usize = 64 << 20;

/// Runs the command with the arguments of the process. This is no part of the library's promise.
pub fn main() -> ExitCode {
    let arguments = Arguments::parse();
    if let Some(text) =
        arguments.completions.map(completions).or((arguments.example == Some(None)).then(examples::list))
    {
        let printed = StandardStreams
            .print(&text)
            .or_else(|error| if error.kind() == std::io::ErrorKind::BrokenPipe { Ok(()) } else { Err(error) });
        return if printed.is_ok() { ExitCode::SUCCESS } else { ExitCode::FAILURE };
    }
    // The interpreter turns a panic into an error message of its own.
    if std::env::var_os("SIMRUN_BACKTRACE").is_none() {
        std::panic::set_hook(Box::new(|_| {}));
    }
    let (remote, lease, server) = window::connect(arguments.title());
    let (done, status) = std::sync::mpsc::channel();
    let script = std::thread::Builder::new().name("script".into()).stack_size(STACK).spawn(move || {
        let _lease = lease;
        let launcher = start_threads(&arguments).and_then(|()| Launcher::new(&arguments, remote));
        let outcome = launcher.map_err(plain).and_then(|launcher| scene::run(&launcher));
        LAST_WORD.call_once(|| report(&outcome));
        done.send(match outcome {
            // The outputs may have been closed early.
            _ if watchdog::is_terminated() => ExitCode::from(watchdog::interrupted_status()),
            Ok(()) | Err(Failure::Finished | Failure::Restart) => ExitCode::SUCCESS,
            Err(Failure::Error(_)) => ExitCode::FAILURE,
            Err(Failure::Interrupted) => ExitCode::from(watchdog::interrupted_status()),
        })
    });
    if let Err(error) = script {
        tell(format_args!("error: cannot start a thread: {error}"));
    }
    server.serve();
    status.recv().unwrap_or(ExitCode::FAILURE)
}

fn completions(shell: clap_complete::Shell) -> String {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Arguments::command(), "simrun", &mut script);
    String::from_utf8_lossy(&script).into_owned()
}

/// As a member of the pool, this thread does a share of the work itself and not through a hand-over.
fn start_threads(arguments: &Arguments) -> anyhow::Result<()> {
    let pool =
        rayon::ThreadPoolBuilder::new().num_threads(arguments.threads.map_or(0, usize::from)).use_current_thread();
    pool.build_global().context("cannot start the threads")
}

fn complaint<T>(outcome: &Result<T, Failure>) -> Option<String> {
    match outcome {
        Err(Failure::Error(diagnostic)) => Some(format!("error: {diagnostic}")),
        Err(Failure::Interrupted) => Some("interrupted".into()),
        Ok(_) | Err(Failure::Finished | Failure::Restart) => None,
    }
}

fn report<T>(outcome: &Result<T, Failure>) {
    complaint(outcome).into_iter().for_each(tell);
}

fn plain(error: anyhow::Error) -> Failure {
    Diagnostic::new(format!("{error:#}")).into()
}
