//! `Builtin`: the functions without side effects that a `Term` can call.

use super::super::registers::Registers;
use super::super::session::Session;
use super::super::words::UNARY;
use super::operand::Operand;
use crate::base::math::Vec3;
use crate::expr::quantity::{Formula, Quantity};
use crate::expr::{Binary, FloatAlgebra, Unary};
use smallvec::SmallVec;

#[derive(Clone, Copy, PartialEq)]
pub enum Function {
    Unary(Unary),
    Formula(Formula),
    Abs,
    Min,
    Max,
    Hypot,
    Div,
    ToInt,
    ToFloat,
    Len,
    /// This one is no term, but a kind of `Assignment`.
    Push,
}

const OTHERS: [(&str, Function); 20] = [
    ("vec", Function::Formula(Formula::Vec)),
    ("length", Function::Formula(Formula::Length)),
    ("unit", Function::Formula(Formula::Unit)),
    ("dot", Function::Formula(Formula::Dot)),
    ("cross", Function::Formula(Formula::Cross)),
    ("dist", Function::Formula(Formula::Dist)),
    ("clamp", Function::Formula(Formula::Clamp)),
    ("mix", Function::Formula(Formula::Mix)),
    ("smoothstep", Function::Formula(Formula::Smoothstep)),
    ("pow", Function::Formula(Formula::Of(Binary::Pow))),
    ("atan2", Function::Formula(Formula::Of(Binary::Atan2))),
    ("abs", Function::Abs),
    ("min", Function::Min),
    ("max", Function::Max),
    ("hypot", Function::Hypot),
    ("div", Function::Div),
    ("to_int", Function::ToInt),
    ("to_float", Function::ToFloat),
    ("len", Function::Len),
    ("push", Function::Push),
];

const _: () = assert!(UNARY.len() + OTHERS.len() <= u64::BITS as usize);

#[derive(Clone, Copy)]
pub struct Builtin {
    pub function: Function,
    /// Its bit in `Session::hidden_builtins`.
    bit: u64,
}

impl Builtin {
    pub fn find(name: &str) -> Option<Self> {
        let all = UNARY.into_iter().map(|(name, op)| (name, Function::Unary(op))).chain(OTHERS);
        all.zip(0..).find(|((known, _), _)| *known == name).map(|((_, function), at)| Self { function, bit: 1 << at })
    }

    /// Notes that some file has a function of this name. From then on, Rhai decides which one a call means.
    pub fn hide(self, session: &Session) {
        session.hidden_builtins.update(|hidden| hidden | self.bit);
    }

    pub fn unless_hidden(self, session: &Session) -> Option<Function> {
        (session.hidden_builtins.get() & self.bit == 0).then_some(self.function)
    }
}

impl Function {
    pub fn apply(self, arguments: &[Operand], registers: &Registers) -> Option<Operand> {
        use Operand::{Float, Int};
        let (float, vector) = (Operand::from_float, |vector| Operand::from_vector(vector, registers));
        Some(match (self, arguments) {
            (Self::Unary(op), &[x]) => float(op.apply(x.number()?)),
            (Self::Abs, &[Int(x)]) => Int(x.checked_abs()?),
            (Self::Abs, &[x]) => float(x.number()?.abs()),
            (Self::Min, &[Int(a), Int(b)]) => Int(a.min(b)),
            (Self::Max, &[Int(a), Int(b)]) => Int(a.max(b)),
            (Self::Min, &[a, b]) => float(Binary::Min.apply(a.number()?, b.number()?)),
            (Self::Max, &[a, b]) => float(Binary::Max.apply(a.number()?, b.number()?)),
            (Self::Hypot, &[a, b]) => float(Binary::Hypot.apply(a.number()?, b.number()?)),
            (Self::Div, &[Int(a), Int(b)]) => Int(a.checked_div(b)?),
            (Self::ToInt, &[Int(x)]) => Int(x),
            (Self::ToInt, &[Float(bits)]) if f64::from_bits(bits).abs() < 9e18 => Int(f64::from_bits(bits) as i64),
            (Self::ToFloat, &[x]) => float(x.number()?),
            (Self::Formula(Formula::Vec), &[x, y]) => vector(Vec3::new(x.number()?, y.number()?, 0.0))?,
            (Self::Formula(Formula::Vec), &[x, y, z]) => vector(Vec3::new(x.number()?, y.number()?, z.number()?))?,
            (Self::Formula(Formula::Clamp), &[Int(x), Int(low), Int(high)]) if low <= high => Int(x.clamp(low, high)),
            (Self::Formula(Formula::Clamp), &[_, low, high]) if low.number()? > high.number()? => return None,
            (Self::Formula(formula), _) => {
                let quantities: SmallVec<[_; 3]> =
                    arguments.iter().map(|it| it.quantity(registers)).collect::<Option<_>>()?;
                match formula.apply(&mut FloatAlgebra, &quantities)? {
                    Quantity::Scalar(number) => float(number),
                    Quantity::Vector(components) => vector(components.into())?,
                    _ => return None,
                }
            }
            _ => return None,
        })
    }
}
