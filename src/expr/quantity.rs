//! Numbers, vectors and colours, and the formulas on them, written once for any [`Algebra`].

use super::ops::{Algebra, Binary, Unary};
use Binary::{Add, Div, Less, Max, Min, Mul, Sub};
use Quantity::{Color, Scalar, Vector};

#[derive(Clone, Debug, PartialEq)]
pub enum Quantity<N> {
    Scalar(N),
    Vector([N; 3]),
    /// Red, green and blue, and alpha if it was given.
    Color([N; 3], Option<N>),
    /// An array of numbers, which stands for a vector or a colour as the context asks.
    List(Vec<N>),
}

type Q<A> = Quantity<<A as Algebra>::Number>;

/// The functions that give the same result for the same arguments.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Formula {
    Vec,
    Rgb,
    Hsv,
    Length,
    Unit,
    Dot,
    Cross,
    Dist,
    Clamp,
    Mix,
    Smoothstep,
    Of(Binary),
}

impl<N: Copy> Quantity<N> {
    pub fn scalar(&self) -> Option<N> {
        if let Scalar(x) = self { Some(*x) } else { None }
    }

    pub fn vector(&self, algebra: &mut impl Algebra<Number = N>) -> Option<[N; 3]> {
        match self {
            Vector(v) => Some(*v),
            Self::List(items) => match items[..] {
                [x, y] => Some([x, y, algebra.constant(0.0)]),
                [x, y, z] => Some([x, y, z]),
                _ => None,
            },
            _ => None,
        }
    }

    /// As a colour: one number is a grey, and says nothing of alpha.
    pub fn color(&self) -> Option<([N; 3], Option<N>)> {
        match self {
            Scalar(grey) => Some(([*grey; 3], None)),
            Vector(rgb) => Some((*rgb, None)),
            Color(rgb, alpha) => Some((*rgb, *alpha)),
            Self::List(items) => match items[..] {
                [r, g, b] => Some(([r, g, b], None)),
                [r, g, b, a] => Some(([r, g, b], Some(a))),
                _ => None,
            },
        }
    }

    pub fn component(&self, algebra: &mut impl Algebra<Number = N>, name: &str) -> Option<N> {
        match (self, name) {
            (Vector(v), "x") | (Color(v, _), "r") => Some(v[0]),
            (Vector(v), "y") | (Color(v, _), "g") => Some(v[1]),
            (Vector(v), "z") | (Color(v, _), "b") => Some(v[2]),
            (Color(_, alpha), "a") => Some(alpha.unwrap_or_else(|| algebra.constant(1.0))),
            _ => None,
        }
    }
}

/// Component by component. Alpha takes part only where both sides give it, so that `colour * 0.5` is darker and
/// no more transparent.
pub fn combine<A: Algebra>(m: &mut A, op: Binary, a: &Q<A>, b: &Q<A>) -> Option<Q<A>> {
    Some(match (a, b) {
        (Scalar(a), Scalar(b)) => Scalar(m.binary(op, *a, *b)),
        (Color(..), _) | (_, Color(..)) => {
            let ((a, alpha_a), (b, alpha_b)) = (a.color()?, b.color()?);
            let alpha = alpha_a.zip(alpha_b).map(|(a, b)| m.binary(op, a, b));
            Color(each(m, op, a, b), alpha.or(alpha_a).or(alpha_b))
        }
        (Scalar(_), _) | (_, Scalar(_)) if matches!(op, Add | Sub) => return None,
        _ => {
            let mut spread = |q: &Q<A>| q.scalar().map(|x| [x; 3]).or_else(|| q.vector(m));
            let (a, b) = (spread(a)?, spread(b)?);
            Vector(each(m, op, a, b))
        }
    })
}

pub fn negate<A: Algebra>(m: &mut A, x: &Q<A>) -> Option<Q<A>> {
    let minus_one = Scalar(m.constant(-1.0));
    combine(m, Mul, x, &minus_one)
}

fn each<A: Algebra>(m: &mut A, op: Binary, a: [A::Number; 3], b: [A::Number; 3]) -> [A::Number; 3] {
    [0, 1, 2].map(|i| m.binary(op, a[i], b[i]))
}

fn dot<A: Algebra>(m: &mut A, a: [A::Number; 3], b: [A::Number; 3]) -> A::Number {
    let [x, y, z] = each(m, Mul, a, b);
    let sum = m.binary(Add, x, y);
    m.binary(Add, sum, z)
}

fn length<A: Algebra>(m: &mut A, v: [A::Number; 3]) -> A::Number {
    let squared = dot(m, v, v);
    m.unary(Unary::Sqrt, squared)
}

fn saturate<A: Algebra>(m: &mut A, x: A::Number) -> A::Number {
    let x = m.with(Max, x, 0.0);
    m.with(Min, x, 1.0)
}

/// a·(1 − t) + b·t, which is exact at both ends.
fn lerp<A: Algebra>(m: &mut A, a: A::Number, b: A::Number, t: A::Number) -> A::Number {
    let one = m.constant(1.0);
    let rest = m.binary(Sub, one, t);
    let (a, b) = (m.binary(Mul, a, rest), m.binary(Mul, b, t));
    m.binary(Add, a, b)
}

/// Each channel is a trapezium wave of the hue, which counts in turns.
fn hsv<A: Algebra>(m: &mut A, [hue, saturation, value]: [A::Number; 3]) -> [A::Number; 3] {
    [0.0, 2.0 / 3.0, 1.0 / 3.0].map(|phase| {
        let turns = m.with(Add, hue, phase);
        let whole = m.unary(Unary::Floor, turns);
        let part = m.binary(Sub, turns, whole);
        let sixths = m.with(Mul, part, 6.0);
        let centred = m.with(Sub, sixths, 3.0);
        let distance = m.unary(Unary::Abs, centred);
        let ramp = m.with(Sub, distance, 1.0);
        let (white, pure) = (m.constant(1.0), saturate(m, ramp));
        let tint = lerp(m, white, pure, saturation);
        m.binary(Mul, tint, value)
    })
}

fn mix<A: Algebra>(m: &mut A, a: &Q<A>, b: &Q<A>, t: A::Number) -> Option<Q<A>> {
    let is_color = |q: &Q<A>| matches!(q, Color(..)) || matches!(q, Quantity::List(items) if items.len() == 4);
    if let (Scalar(a), Scalar(b)) = (a, b) {
        return Some(Scalar(lerp(m, *a, *b, t)));
    }
    if is_color(a) || is_color(b) {
        let ((a, alpha_a), (b, alpha_b)) = (a.color()?, b.color()?);
        let opaque = m.constant(1.0);
        let alpha = alpha_a.or(alpha_b).map(|_| lerp(m, alpha_a.unwrap_or(opaque), alpha_b.unwrap_or(opaque), t));
        return Some(Color([0, 1, 2].map(|i| lerp(m, a[i], b[i], t)), alpha));
    }
    let (a, b) = (a.vector(m)?, b.vector(m)?);
    Some(Vector([0, 1, 2].map(|i| lerp(m, a[i], b[i], t))))
}

impl Formula {
    /// `None` when the arguments are of the wrong kinds.
    pub fn apply<A: Algebra>(self, m: &mut A, arguments: &[Q<A>]) -> Option<Q<A>> {
        let scalars = || arguments.iter().map(Quantity::scalar).collect::<Option<Vec<_>>>().map(Quantity::List);
        Some(match (self, arguments) {
            (Self::Vec, []) => Vector([m.constant(0.0); 3]),
            (Self::Vec, [one]) => Vector(one.vector(m)?),
            (Self::Vec, _) => Vector(scalars()?.vector(m)?),
            (Self::Rgb, [one]) => one.color().map(|(rgb, alpha)| Color(rgb, alpha))?,
            (Self::Rgb, [color, Scalar(alpha)]) => Color(color.color()?.0, Some(*alpha)),
            (Self::Rgb, _) => scalars()?.color().map(|(rgb, alpha)| Color(rgb, alpha))?,
            (Self::Hsv, _) => scalars()?.color().map(|(parts, alpha)| Color(hsv(m, parts), alpha))?,
            (Self::Length, [v]) => {
                let v = v.vector(m)?;
                Scalar(length(m, v))
            }
            (Self::Unit, [v]) => {
                let v = v.vector(m)?;
                let size = length(m, v);
                let one = m.constant(1.0);
                let divisor = m.select(size, size, one);
                Vector(each(m, Div, v, [divisor; 3]))
            }
            (Self::Dot, [a, b]) => {
                let (a, b) = (a.vector(m)?, b.vector(m)?);
                Scalar(dot(m, a, b))
            }
            (Self::Cross, [a, b]) => {
                let ([ax, ay, az], [bx, by, bz]) = (a.vector(m)?, b.vector(m)?);
                let (plus, minus) =
                    (each(m, Mul, [ay, az, ax], [bz, bx, by]), each(m, Mul, [az, ax, ay], [by, bz, bx]));
                Vector(each(m, Sub, plus, minus))
            }
            (Self::Dist, [a, b]) => {
                let (a, b) = (a.vector(m)?, b.vector(m)?);
                let apart = each(m, Sub, a, b);
                Scalar(length(m, apart))
            }
            (Self::Clamp, [x, low, high]) => {
                let raised = combine(m, Max, x, low)?;
                combine(m, Min, &raised, high)?
            }
            (Self::Mix, [a, b, Scalar(t)]) => mix(m, a, b, *t)?,
            (Self::Smoothstep, &[Scalar(from), Scalar(to), Scalar(x)]) => {
                let (along, width) = (m.binary(Sub, x, from), m.binary(Sub, to, from));
                let (ratio, step) = (m.binary(Div, along, width), m.binary(Less, from, x));
                let ramp = m.select(width, ratio, step);
                let t = saturate(m, ramp);
                let (squared, slope) = (m.binary(Mul, t, t), m.with(Mul, t, -2.0));
                let factor = m.with(Add, slope, 3.0);
                Scalar(m.binary(Mul, squared, factor))
            }
            (Self::Of(op), [Scalar(a), Scalar(b)]) => Scalar(m.binary(op, *a, *b)),
            _ => return None,
        })
    }
}
