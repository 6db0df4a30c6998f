//! `Fallback`, the reason why a closure has to be interpreted, and how the user hears of it: `Fallback::note` lists it
//! for `--stats`, and `Fallback::warn` explains it.

use super::super::session::Session;
use rhai::Position;

/// What a compiled closure cannot do.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Obstacle {
    #[error("a call of `{0}`")]
    Call(String),
    #[error("a call of `{0}` through a pointer")]
    PointerCall(String),
    #[error("a method of the script's own")]
    OwnMethod,
    #[error("deep recursion")]
    DeepRecursion,
    #[error("a loop that is long or has no fixed count")]
    LongLoop,
    #[error("a loop over something other than a range or an array")]
    Iterable,
    #[error("a `switch` with very many arms")]
    LongSwitch,
    #[error("a closure that is made inside it")]
    InnerClosure,
    #[error("this kind of statement")]
    Statement,
    #[error("this kind of expression")]
    Expression,
    #[error("a condition that is not true or false")]
    Condition,
    #[error("a change to something other than a local variable")]
    Assignment,
    #[error("a growing array or text")]
    Growth,
    #[error("the name `{0}`")]
    Name(String),
    #[error("the property `{0}`")]
    Property(String),
    #[error("this phrase")]
    Phrase,
    #[error("`{0}` on these values")]
    Operands(String),
    #[error("this index")]
    Index,
    #[error("a division of integers that leaves a remainder")]
    Remainder,
    #[error("an integer that is too large or undefined")]
    LargeInteger,
    #[error("a `clamp` whose limits are in the wrong order")]
    ClampOrder,
    #[error("a number that is not finite")]
    NotFinite,
    /// The text says what the result must be.
    #[error("a result that is not always {0}")]
    Result(&'static str),
}

impl Obstacle {
    fn remedy(&self) -> &'static str {
        match self {
            Self::Call(name) if name.starts_with("random") => {
                "use `random(key)` or `noise` instead, or call it once before the closure"
            }
            Self::Call(_) => "move that call out of the closure",
            Self::PointerCall(_) => "call the function by its name",
            Self::OwnMethod => "pass the value as an argument, as in `f(value)`",
            Self::DeepRecursion => "write it as a loop with a fixed count",
            Self::LongLoop => "use a short loop such as `for i in 0..50`, and leave it early with `break`",
            Self::Iterable => "loop over a range with fixed ends, such as `0..50`, and leave it early with `break`",
            Self::LongSwitch => "keep it to 256 arms",
            Self::InnerClosure => "use a `for` loop or a function instead",
            Self::Statement | Self::Expression => {
                "keep to arithmetic, `let`, `if`, `switch`, `for`, `while` and function calls"
            }
            Self::Condition => "write a comparison, such as `x > 0`",
            Self::Assignment => "assign only to variables that the closure declares, or to their components",
            Self::Growth => "write the array out in full, or build it before the closure",
            Self::Name(_) | Self::Property(_) | Self::Phrase => "read it into a variable before the closure",
            Self::Operands(_) => "compute this from single numbers instead, or before the closure",
            Self::Index => "use an array of at most 256 items, and an integer from 0 up",
            Self::Remainder => "divide by a float such as `2.0`, or use `div` to drop the remainder",
            Self::LargeInteger => "use floats, or keep integers below 9e15",
            Self::ClampOrder => "give the lower limit first",
            Self::NotFinite => "keep its numbers finite",
            Self::Result(_) => "make every branch give one",
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Fallback {
    pub obstacle: Obstacle,
    /// This is `Position::NONE` if the obstacle has no single place.
    pub position: Position,
}

impl Fallback {
    /// Lists the reason for `--stats`. `closure` is the position of the closure.
    pub fn note(&self, session: &Session, closure: Position) {
        let place = session.locate(self.position.or_else(closure));
        let prefix = place.map(|location| format!("{location}: ")).unwrap_or_default();
        session.slow_closures.borrow_mut().insert(format!("{prefix}{}", self.obstacle));
    }

    /// Warns once for the closure at this position, which runs for `count` of these `items`.
    pub fn warn(&self, session: &Session, closure: Position, count: usize, items: &str) {
        session.warn_once("interpreted closure", closure, || {
            let place = session.locate(self.position).map(|location| format!(" at {location}")).unwrap_or_default();
            let (obstacle, remedy) = (&self.obstacle, self.obstacle.remedy());
            format!(
                "this closure is interpreted for {count} {items}, which is slow, because of {obstacle}{place}; to \
                 have it compiled, {remedy}"
            )
        });
    }
}
