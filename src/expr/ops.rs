//! The operations on numbers, [`Unary`] and [`Binary`], and the [`Algebra`] trait that applies or records them.
//!
//! The interpreter and the tapes both compute through `apply`, so they agree to the bit, except for the functions that
//! a tape approximates in `lanewise`.

/// An operation on one number. Its name in lower case is how `Notation` prints it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Unary {
    Neg,
    Abs,
    Sqrt,
    Floor,
    Ceil,
    Round,
    Trunc,
    Sin,
    Cos,
    Tan,
    Asin,
    Acos,
    Atan,
    Sinh,
    Cosh,
    Tanh,
    Asinh,
    Acosh,
    Atanh,
    Exp,
    Ln,
    Log10,
    Fraction,
    ToRadians,
    ToDegrees,
    /// `Sign` and `Inverse` both return zero for zero.
    Sign,
    Inverse,
}

/// An operation on two numbers. Comparisons return 1.0 for true and 0.0 for false.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Binary {
    Add,
    Sub,
    Mul,
    Div,
    Rem,
    Pow,
    Min,
    Max,
    Atan2,
    Hypot,
    Less,
    LessOrEqual,
    Equal,
}

impl Unary {
    #[inline(always)]
    pub fn apply(self, x: f64) -> f64 {
        match self {
            Self::Neg => -x,
            Self::Abs => x.abs(),
            Self::Sqrt => x.sqrt(),
            Self::Floor => x.floor(),
            Self::Ceil => x.ceil(),
            Self::Round => x.round(),
            Self::Trunc => x.trunc(),
            Self::Sin => libm::sin(x),
            Self::Cos => libm::cos(x),
            Self::Tan => libm::tan(x),
            Self::Asin => libm::asin(x),
            Self::Acos => libm::acos(x),
            Self::Atan => libm::atan(x),
            Self::Sinh => libm::sinh(x),
            Self::Cosh => libm::cosh(x),
            Self::Tanh => libm::tanh(x),
            Self::Asinh => libm::asinh(x),
            Self::Acosh => libm::acosh(x),
            Self::Atanh => libm::atanh(x),
            Self::Exp => libm::exp(x),
            Self::Ln => libm::log(x),
            Self::Log10 => libm::log10(x),
            Self::Fraction => x.fract(),
            Self::ToRadians => x.to_radians(),
            Self::ToDegrees => x.to_degrees(),
            Self::Sign | Self::Inverse if x == 0.0 => 0.0,
            Self::Sign => x.signum(),
            Self::Inverse => 1.0 / x,
        }
    }
}

impl Binary {
    #[inline(always)]
    pub fn apply(self, a: f64, b: f64) -> f64 {
        let either = |first: bool| if first { a } else { b };
        match self {
            Self::Add => a + b,
            Self::Sub => a - b,
            Self::Mul => a * b,
            Self::Div => a / b,
            Self::Rem => a % b,
            Self::Pow => libm::pow(a, b),
            Self::Min => either(a <= b),
            Self::Max => either(a >= b),
            Self::Atan2 => libm::atan2(a, b),
            Self::Hypot => libm::hypot(a, b),
            Self::Less => f64::from(a < b),
            Self::LessOrEqual => f64::from(a <= b),
            Self::Equal => f64::from(a == b),
        }
    }
}

/// Arithmetic that is either done at once ([`FloatAlgebra`]) or recorded ([`super::Graph`]), so that a formula is
/// written once for both.
pub trait Algebra {
    type Number: Copy;

    fn constant(&mut self, value: f64) -> Self::Number;
    fn unary(&mut self, op: Unary, x: Self::Number) -> Self::Number;
    fn binary(&mut self, op: Binary, a: Self::Number, b: Self::Number) -> Self::Number;
    fn select(&mut self, condition: Self::Number, yes: Self::Number, no: Self::Number) -> Self::Number;

    /// Computes `x op constant`.
    fn binary_with_constant(&mut self, op: Binary, x: Self::Number, constant: f64) -> Self::Number {
        let constant = self.constant(constant);
        self.binary(op, x, constant)
    }
}

/// The algebra that computes with `f64` at once.
pub struct FloatAlgebra;

impl Algebra for FloatAlgebra {
    type Number = f64;

    fn constant(&mut self, value: f64) -> f64 {
        value
    }

    fn unary(&mut self, op: Unary, x: f64) -> f64 {
        op.apply(x)
    }

    fn binary(&mut self, op: Binary, a: f64, b: f64) -> f64 {
        op.apply(a, b)
    }

    fn select(&mut self, condition: f64, yes: f64, no: f64) -> f64 {
        if condition != 0.0 { yes } else { no }
    }
}
