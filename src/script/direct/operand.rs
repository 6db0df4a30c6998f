//! `Operand`, a value that needs no heap, and the operators on it. Each gives exactly the interpreter's result, or
//! `None`.

use super::super::convert::{from_handle, handle_of};
use super::super::words::compare;
use crate::base::math::Vec3;
use crate::expr::FloatAlgebra;
use crate::expr::quantity::Quantity;
use crate::world::Handle;
use crate::world::props::Value;
use rhai::{Dynamic, INT};

#[derive(Clone, Copy)]
pub enum Operand {
    Int(INT),
    Float(f64),
    Bool(bool),
    Vector(Vec3),
    Handle(Handle),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Operator {
    Add,
    Sub,
    Mul,
    Div,
    Rem,
    Pow,
    And,
    Or,
    Xor,
    ShiftLeft,
    ShiftRight,
    Compare(Comparison),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Comparison {
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    Equal,
    NotEqual,
}

impl Operand {
    /// A value with a tag is refused, since an operand could not carry that along.
    #[inline]
    pub fn of(value: &Dynamic) -> Option<Self> {
        if value.tag() != 0 {
            None
        } else if value.is_variant() {
            let vector = value.read_lock::<Vec3>().map(|vector| Self::Vector(*vector));
            vector.or_else(|| handle_of(value).map(Self::Handle))
        } else if let Ok(whole) = value.as_int() {
            Some(Self::Int(whole))
        } else if let Ok(number) = value.as_float() {
            Some(Self::Float(number))
        } else {
            value.as_bool().ok().map(Self::Bool)
        }
    }

    pub fn of_value(value: &Value) -> Option<Self> {
        Some(match *value {
            Value::Int(whole) => Self::Int(whole),
            Value::Number(number) => Self::Float(number),
            Value::Bool(truth) => Self::Bool(truth),
            Value::Vector(vector) => Self::Vector(vector),
            Value::Handle(handle) => Self::Handle(handle),
            _ => return None,
        })
    }

    pub fn to_value(self) -> Value {
        match self {
            Self::Int(whole) => Value::Int(whole),
            Self::Float(number) => Value::Number(number),
            Self::Bool(truth) => Value::Bool(truth),
            Self::Vector(vector) => Value::Vector(vector),
            Self::Handle(handle) => Value::Handle(handle),
        }
    }

    #[inline]
    pub fn to_dynamic(self) -> Dynamic {
        match self {
            Self::Int(whole) => Dynamic::from_int(whole),
            Self::Float(number) => Dynamic::from_float(number),
            Self::Bool(truth) => Dynamic::from_bool(truth),
            Self::Vector(vector) => Dynamic::from(vector),
            Self::Handle(handle) => from_handle(handle),
        }
    }

    #[inline]
    pub fn number(self) -> Option<f64> {
        match self {
            Self::Int(whole) => Some(whole as f64),
            Self::Float(number) => Some(number),
            _ => None,
        }
    }

    pub fn truth(self) -> Option<bool> {
        if let Self::Bool(truth) = self { Some(truth) } else { None }
    }

    pub fn quantity(self) -> Option<Quantity<f64>> {
        if let Self::Vector(vector) = self {
            Some(Quantity::Vector(vector.into()))
        } else {
            self.number().map(Quantity::Scalar)
        }
    }

    pub fn negated(self) -> Option<Self> {
        match self {
            Self::Int(whole) => whole.checked_neg().map(Self::Int),
            Self::Float(number) => Some(Self::Float(-number)),
            Self::Vector(vector) => Some(Self::Vector(vector * -1.0)),
            _ => None,
        }
    }
}

impl Comparison {
    pub fn holds<T: PartialOrd + ?Sized>(self, a: &T, b: &T) -> bool {
        match self {
            Self::Less => a < b,
            Self::LessOrEqual => a <= b,
            Self::Greater => a > b,
            Self::GreaterOrEqual => a >= b,
            Self::Equal => a == b,
            Self::NotEqual => a != b,
        }
    }

    /// Rhai's margin of one rounding error matters only to numbers that are close, or whose product underflows.
    #[inline]
    fn holds_for_floats(self, a: f64, b: f64) -> Option<bool> {
        if (a - b).abs() > 4.0 * f64::EPSILON * (1.0 + a.abs() + b.abs()) {
            return Some(self.holds(&a, &b));
        }
        let symbol = match self {
            Self::Less => "<",
            Self::LessOrEqual => "<=",
            Self::Greater => ">",
            Self::GreaterOrEqual => ">=",
            Self::Equal => "==",
            Self::NotEqual => "!=",
        };
        compare(&mut FloatAlgebra, symbol, a, b).map(|holds| holds != 0.0)
    }

    pub fn is_equality(self) -> bool {
        matches!(self, Self::Equal | Self::NotEqual)
    }
}

impl Operator {
    pub fn from_symbol(symbol: &str) -> Option<Self> {
        Some(match symbol {
            "+" => Self::Add,
            "-" => Self::Sub,
            "*" => Self::Mul,
            "/" => Self::Div,
            "%" => Self::Rem,
            "**" => Self::Pow,
            "&" => Self::And,
            "|" => Self::Or,
            "^" => Self::Xor,
            "<<" => Self::ShiftLeft,
            ">>" => Self::ShiftRight,
            "<" => Self::Compare(Comparison::Less),
            "<=" => Self::Compare(Comparison::LessOrEqual),
            ">" => Self::Compare(Comparison::Greater),
            ">=" => Self::Compare(Comparison::GreaterOrEqual),
            "==" => Self::Compare(Comparison::Equal),
            "!=" => Self::Compare(Comparison::NotEqual),
            _ => return None,
        })
    }

    /// A division of integers that leaves a remainder gives `None`, because it has to warn.
    #[inline(always)]
    pub fn apply(self, a: Operand, b: Operand) -> Option<Operand> {
        use Operand::{Float, Int};
        match (a, b) {
            (Int(a), Int(b)) => self.on_integers(a, b),
            (Float(a), Float(b)) => self.on_floats(a, b),
            (Float(a), Int(b)) if self != Self::Pow => self.on_floats(a, b as f64),
            (Int(a), Float(b)) => self.on_floats(a as f64, b),
            _ => self.on_others(a, b),
        }
    }

    #[inline(always)]
    fn on_integers(self, a: INT, b: INT) -> Option<Operand> {
        Some(Operand::Int(match self {
            Self::Add => a.checked_add(b)?,
            Self::Sub => a.checked_sub(b)?,
            Self::Mul => a.checked_mul(b)?,
            Self::Div => a.checked_div(b).filter(|quotient| quotient * b == a)?,
            Self::Rem => a.checked_rem(b)?,
            Self::Pow => a.checked_pow(b.try_into().ok()?)?,
            Self::And => a & b,
            Self::Or => a | b,
            Self::Xor => a ^ b,
            Self::ShiftLeft => a.checked_shl(b.try_into().ok()?)?,
            Self::ShiftRight => a.checked_shr(b.try_into().ok()?)?,
            Self::Compare(comparison) => return Some(Operand::Bool(comparison.holds(&a, &b))),
        }))
    }

    #[inline(always)]
    fn on_floats(self, a: f64, b: f64) -> Option<Operand> {
        Some(Operand::Float(match self {
            Self::Add => a + b,
            Self::Sub => a - b,
            Self::Mul => a * b,
            Self::Div => a / b,
            Self::Rem => a % b,
            // Rhai's own operator calls this, and not `libm`.
            Self::Pow => a.powf(b),
            Self::Compare(comparison) => return comparison.holds_for_floats(a, b).map(Operand::Bool),
            _ => return None,
        }))
    }

    fn on_others(self, a: Operand, b: Operand) -> Option<Operand> {
        use Operand::{Bool, Float, Handle, Int, Vector};
        Some(match (self, a, b) {
            (Self::Add, Vector(a), Vector(b)) => Vector(a + b),
            (Self::Sub, Vector(a), Vector(b)) => Vector(a - b),
            (Self::Mul, Vector(a), Vector(b)) => Vector(a.component_mul(&b)),
            (Self::Div, Vector(a), Vector(b)) => Vector(a.component_div(&b)),
            (Self::Mul, Vector(vector), factor) | (Self::Mul, factor, Vector(vector)) => {
                Vector(vector * factor.number()?)
            }
            (Self::Div, Vector(vector), divisor) => Vector(vector / divisor.number()?),
            (Self::Pow, Float(base), Int(exponent)) => Float(base.powf(exponent as f64)),
            (Self::And, Bool(a), Bool(b)) => Bool(a & b),
            (Self::Or, Bool(a), Bool(b)) => Bool(a | b),
            (Self::Xor, Bool(a), Bool(b)) => Bool(a ^ b),
            (Self::Compare(comparison), Bool(a), Bool(b)) => Bool(comparison.holds(&a, &b)),
            (Self::Compare(comparison), Handle(a), Handle(b)) if comparison.is_equality() && a.kind == b.kind => {
                Bool((a == b) == (comparison == Comparison::Equal))
            }
            _ => return None,
        })
    }
}
