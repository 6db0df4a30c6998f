//! How native code stops a script: with `fail`, which the script can catch, or with a `Halt`, which it cannot.

use rhai::{Dynamic, EvalAltResult, Position};

pub type Outcome<T = Dynamic> = Result<T, Box<EvalAltResult>>;

pub const MAX_CALL_DEPTH: usize = 10_000;
pub const MAX_EXPRESSION_DEPTH: usize = 2_000;

/// An error in a frame is wrapped as if it came from a function whose name is the frame's number and whose source is
/// this mark. `explain::failure` unwraps it.
pub const FRAME_MARK: &str = "<frame>";

/// Makes an error that a script can catch. Rhai adds the position of the call.
pub fn fail(message: impl ToString) -> Box<EvalAltResult> {
    EvalAltResult::ErrorRuntime(message.to_string().into(), Position::NONE).into()
}

/// Why a script is ended in a way that it cannot catch.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Halt {
    Interrupted,
    /// The frames of `--frames` have been run, or the window was closed.
    Finished,
    /// A watched file was saved, or the user asked for a restart.
    Restart,
    TooDeep,
    CannotPrint(std::io::ErrorKind),
}

impl Halt {
    pub fn of(error: &EvalAltResult) -> Option<Self> {
        if let EvalAltResult::ErrorTerminated(token, _) = error { token.clone().try_cast() } else { None }
    }
}

impl From<Halt> for Box<EvalAltResult> {
    fn from(halt: Halt) -> Self {
        EvalAltResult::ErrorTerminated(Dynamic::from(halt), Position::NONE).into()
    }
}
