//! Tells the user how a run or an input of the REPL ended. The entry is `report`.

use super::terminal::print_to_stderr;
use crate::script::{Diagnostic, Failure};

/// How the run ended is told once.
pub static FINAL_REPORT: std::sync::Once = std::sync::Once::new();

pub fn failure_message<T>(outcome: &Result<T, Failure>) -> Option<String> {
    match outcome {
        Err(Failure::Error(diagnostic)) => Some(format!("error: {diagnostic}")),
        Err(Failure::Interrupted) => Some("interrupted".into()),
        Ok(_) | Err(Failure::Finished | Failure::Restart) => None,
    }
}

pub fn report<T>(outcome: &Result<T, Failure>) {
    failure_message(outcome).into_iter().for_each(print_to_stderr);
}

pub fn to_failure(error: anyhow::Error) -> Failure {
    Diagnostic::new(format!("{error:#}")).into()
}
