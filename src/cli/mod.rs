//! The `simrun` command: batch runs, the window and the REPL. `main` starts the script's thread, and then serves the
//! window on the main thread.

mod arguments;
mod examples;
mod launch;
pub mod native;
mod page;
mod repl;
mod report;
mod scene;
mod signals;
mod summary;
mod terminal;
mod watchdog;
mod window;

use crate::script::{Console, Failure, StandardStreams, reference};
use anyhow::Context;
use arguments::{Arguments, Destination};
use clap::{CommandFactory, Parser};
use launch::Launcher;
use report::{FINAL_REPORT, report, to_failure};
use std::process::ExitCode;
use terminal::print_to_stderr;

/// Runs the command with the arguments of the process. This is not part of the library's public API.
pub fn main() -> ExitCode {
    let arguments = Arguments::parse();
    if let Some(text) = listing(&arguments) {
        return match StandardStreams.print(&text) {
            Err(error) if error.kind() != std::io::ErrorKind::BrokenPipe => {
                print_to_stderr(format_args!("error: cannot print: {error}"));
                ExitCode::FAILURE
            }
            _ => ExitCode::SUCCESS,
        };
    }
    // The interpreter turns a panic into an error message of its own.
    if std::env::var_os("SIMRUN_BACKTRACE").is_none() {
        std::panic::set_hook(Box::new(|_| {}));
    }
    let (screen, quit_guard, server) = window::connect(arguments.title());
    let (done, status) = std::sync::mpsc::channel();
    let thread = std::thread::Builder::new().name("script".into()).stack_size(native::THREAD_STACK_SIZE);
    let script = thread.spawn(move || {
        let _quit_guard = quit_guard;
        let launcher = start_threads(&arguments).and_then(|()| Launcher::new(&arguments, screen));
        let outcome = launcher.map_err(to_failure).and_then(|launcher| match &arguments.out {
            Some(Destination::Page(path)) if !arguments.check => page::write(&launcher, path),
            _ => scene::run(&launcher),
        });
        FINAL_REPORT.call_once(|| report(&outcome));
        done.send(match outcome {
            Err(Failure::Error(_)) => ExitCode::FAILURE,
            Err(Failure::Interrupted) => ExitCode::from(signals::interrupted_status()),
            // The watchdog may have closed the outputs early, so the run is not a success.
            _ if signals::is_terminated() => ExitCode::from(signals::interrupted_status()),
            Ok(()) | Err(Failure::Finished | Failure::Restart) => ExitCode::SUCCESS,
        })
    });
    if let Err(error) = script {
        print_to_stderr(format_args!("error: cannot start a thread: {error}"));
    }
    server.serve();
    let status = status.recv().unwrap_or(ExitCode::FAILURE);
    native::end_helpers();
    status
}

/// The text of an option that only prints something.
fn listing(arguments: &Arguments) -> Option<String> {
    (arguments.completions.map(completions))
        .or((arguments.example == Some(None)).then(examples::list))
        .or(arguments.reference.then(|| reference::page().trim_end().into()))
}

fn completions(shell: clap_complete::Shell) -> String {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Arguments::command(), "simrun", &mut script);
    String::from_utf8_lossy(&script).into_owned()
}

/// Starts the thread pool. This thread joins it, and so does its share of parallel work without a hand-over to another
/// thread.
fn start_threads(arguments: &Arguments) -> anyhow::Result<()> {
    let pool =
        rayon::ThreadPoolBuilder::new().num_threads(arguments.threads.map_or(0, usize::from)).use_current_thread();
    pool.build_global().context("cannot start the threads")
}
