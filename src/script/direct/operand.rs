//! `Operand`, a value that needs no heap, and the operators on it. Each gives exactly the interpreter's result, or
//! `None`.

use super::super::convert::{ScriptHandle, for_each_kind, from_handle};
use super::super::registers::Registers;
use super::super::words::compare;
use crate::base::math::Vec3;
use crate::expr::FloatAlgebra;
use crate::expr::quantity::Quantity;
use crate::world::props::Value;
use rhai::{Dynamic, INT};
use std::any::TypeId;

/// Every variant holds one integer of 64 bits, so that a function returns an operand in two registers. A larger one
/// would go through memory, where copying it took most of the time.
#[derive(Clone, Copy)]
pub enum Operand {
    Int(INT),
    /// The bits of an `f64`.
    Float(u64),
    Bool(u64),
    Char(u64),
    /// These two are indices into `Registers`.
    Vector(u64),
    Handle(u64),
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
    #[inline(always)]
    pub fn from_float(number: f64) -> Self {
        Self::Float(number.to_bits())
    }

    #[inline(always)]
    pub fn from_truth(truth: bool) -> Self {
        Self::Bool(truth.into())
    }

    #[inline(always)]
    pub fn from_vector(vector: Vec3, registers: &Registers) -> Option<Self> {
        registers.add_vector(vector).map(Self::Vector)
    }

    /// A value with a tag is refused, since an operand could not carry that along.
    #[inline]
    pub fn of(value: &Dynamic, registers: &Registers) -> Option<Self> {
        if value.tag() != 0 {
            None
        } else if value.is_variant() {
            Self::of_variant(value, registers)
        } else if let Ok(whole) = value.as_int() {
            Some(Self::Int(whole))
        } else if let Ok(number) = value.as_float() {
            Some(Self::from_float(number))
        } else if let Ok(truth) = value.as_bool() {
            Some(Self::from_truth(truth))
        } else {
            value.as_char().ok().map(|letter| Self::Char(letter.into()))
        }
    }

    #[inline(never)]
    fn of_variant(value: &Dynamic, registers: &Registers) -> Option<Self> {
        let type_id = value.type_id();
        if type_id == TypeId::of::<Vec3>() {
            return Self::from_vector(*value.read_lock::<Vec3>()?, registers);
        }
        for_each_kind!(KIND => {
            if type_id == TypeId::of::<ScriptHandle<KIND>>() {
                return registers.add_handle(value.read_lock::<ScriptHandle<KIND>>()?.0).map(Self::Handle);
            }
        });
        None
    }

    #[inline(always)]
    pub fn of_value(value: &Value, registers: &Registers) -> Option<Self> {
        match *value {
            Value::Int(whole) => Some(Self::Int(whole)),
            Value::Number(number) => Some(Self::from_float(number)),
            Value::Bool(truth) => Some(Self::from_truth(truth)),
            Value::Vector(vector) => Self::from_vector(vector, registers),
            Value::Handle(handle) => registers.add_handle(handle).map(Self::Handle),
            _ => None,
        }
    }

    #[inline(always)]
    pub fn to_value(self, registers: &Registers) -> Option<Value> {
        Some(match self {
            Self::Int(whole) => Value::Int(whole),
            Self::Float(bits) => Value::Number(f64::from_bits(bits)),
            Self::Bool(truth) => Value::Bool(truth != 0),
            Self::Char(_) => return None,
            Self::Vector(index) => Value::Vector(registers.vector(index)),
            Self::Handle(index) => Value::Handle(registers.handle(index)?),
        })
    }

    #[inline(always)]
    pub fn to_dynamic(self, registers: &Registers) -> Dynamic {
        match self {
            Self::Int(whole) => Dynamic::from_int(whole),
            Self::Float(bits) => Dynamic::from_float(f64::from_bits(bits)),
            Self::Bool(truth) => Dynamic::from_bool(truth != 0),
            Self::Char(code) => Dynamic::from_char(char::from_u32(code as u32).unwrap_or_default()),
            Self::Vector(index) => Dynamic::from(registers.vector(index)),
            Self::Handle(index) => registers.handle(index).map_or(Dynamic::UNIT, from_handle),
        }
    }

    #[inline(always)]
    pub fn number(self) -> Option<f64> {
        match self {
            Self::Int(whole) => Some(whole as f64),
            Self::Float(bits) => Some(f64::from_bits(bits)),
            _ => None,
        }
    }

    #[inline(always)]
    pub fn truth(self) -> Option<bool> {
        if let Self::Bool(truth) = self { Some(truth != 0) } else { None }
    }

    pub fn quantity(self, registers: &Registers) -> Option<Quantity<f64>> {
        if let Self::Vector(index) = self {
            Some(Quantity::Vector(registers.vector(index).into()))
        } else {
            self.number().map(Quantity::Scalar)
        }
    }

    pub fn negated(self, registers: &Registers) -> Option<Self> {
        match self {
            Self::Int(whole) => whole.checked_neg().map(Self::Int),
            Self::Vector(index) => Self::from_vector(registers.vector(index) * -1.0, registers),
            _ => Some(Self::from_float(-self.number()?)),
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
    pub fn apply(self, a: Operand, b: Operand, registers: &Registers) -> Option<Operand> {
        match (a, b, a.number().zip(b.number())) {
            (Operand::Int(a), Operand::Int(b), _) => self.on_integers(a, b),
            (.., Some((a, b))) => self.on_floats(a, b),
            _ => self.on_others(a, b, registers),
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
            Self::Compare(comparison) => return Some(Operand::from_truth(comparison.holds(&a, &b))),
        }))
    }

    #[inline(always)]
    fn on_floats(self, a: f64, b: f64) -> Option<Operand> {
        Some(Operand::from_float(match self {
            Self::Add => a + b,
            Self::Sub => a - b,
            Self::Mul => a * b,
            Self::Div => a / b,
            Self::Rem => a % b,
            // Rhai's own operator calls this, and not `libm`.
            Self::Pow => a.powf(b),
            Self::Compare(comparison) => return comparison.holds_for_floats(a, b).map(Operand::from_truth),
            _ => return None,
        }))
    }

    fn on_others(self, a: Operand, b: Operand, registers: &Registers) -> Option<Operand> {
        use Operand::{Bool, Char, Handle, Vector};
        let vector = |index| registers.vector(index);
        let result = match (self, a, b) {
            (Self::Add, Vector(a), Vector(b)) => vector(a) + vector(b),
            (Self::Sub, Vector(a), Vector(b)) => vector(a) - vector(b),
            (Self::Mul, Vector(a), Vector(b)) => vector(a).component_mul(&vector(b)),
            (Self::Div, Vector(a), Vector(b)) => vector(a).component_div(&vector(b)),
            (Self::Mul, Vector(index), factor) | (Self::Mul, factor, Vector(index)) => {
                vector(index) * factor.number()?
            }
            (Self::Div, Vector(index), divisor) => vector(index) / divisor.number()?,
            (Self::And, Bool(a), Bool(b)) => return Some(Bool(a & b)),
            (Self::Or, Bool(a), Bool(b)) => return Some(Bool(a | b)),
            (Self::Xor, Bool(a), Bool(b)) => return Some(Bool(a ^ b)),
            (Self::Compare(comparison), Bool(a), Bool(b)) | (Self::Compare(comparison), Char(a), Char(b)) => {
                return Some(Operand::from_truth(comparison.holds(&a, &b)));
            }
            (Self::Compare(comparison), Handle(a), Handle(b)) if comparison.is_equality() => {
                let (a, b) = (registers.handle(a)?, registers.handle(b)?);
                return (a.kind == b.kind).then(|| Operand::from_truth((a == b) == (comparison == Comparison::Equal)));
            }
            _ => return None,
        };
        Operand::from_vector(result, registers)
    }
}
