//! Numbers, vectors and colours as a [`Quantity`]. [`combine`] and [`Formula::apply`] implement the script's operators
//! and functions on them, once for any [`Algebra`].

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

/// The script's pure functions on quantities.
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

    /// Reads it as a colour, with its alpha if it has one. A single number is a grey without alpha.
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

/// Applies an operator to each component, or returns `None` if the kinds do not fit. Alpha takes part only if both
/// sides have it, so that `colour * 0.5` is darker but no more transparent.
pub fn combine<A: Algebra>(algebra: &mut A, op: Binary, a: &Q<A>, b: &Q<A>) -> Option<Q<A>> {
    Some(match (a, b) {
        (Scalar(a), Scalar(b)) => Scalar(algebra.binary(op, *a, *b)),
        (Color(..), _) | (_, Color(..)) => {
            let ((a, alpha_a), (b, alpha_b)) = (a.color()?, b.color()?);
            let alpha = alpha_a.zip(alpha_b).map(|(a, b)| algebra.binary(op, a, b));
            Color(componentwise(algebra, op, a, b), alpha.or(alpha_a).or(alpha_b))
        }
        (Scalar(_), _) | (_, Scalar(_)) if matches!(op, Add | Sub) => return None,
        _ => {
            let mut broadcast = |q: &Q<A>| q.scalar().map(|x| [x; 3]).or_else(|| q.vector(algebra));
            let (a, b) = (broadcast(a)?, broadcast(b)?);
            Vector(componentwise(algebra, op, a, b))
        }
    })
}

pub fn negate<A: Algebra>(algebra: &mut A, x: &Q<A>) -> Option<Q<A>> {
    let minus_one = Scalar(algebra.constant(-1.0));
    combine(algebra, Mul, x, &minus_one)
}

fn componentwise<A: Algebra>(algebra: &mut A, op: Binary, a: [A::Number; 3], b: [A::Number; 3]) -> [A::Number; 3] {
    [0, 1, 2].map(|i| algebra.binary(op, a[i], b[i]))
}

fn dot<A: Algebra>(algebra: &mut A, a: [A::Number; 3], b: [A::Number; 3]) -> A::Number {
    let [x, y, z] = componentwise(algebra, Mul, a, b);
    let sum = algebra.binary(Add, x, y);
    algebra.binary(Add, sum, z)
}

fn length<A: Algebra>(algebra: &mut A, v: [A::Number; 3]) -> A::Number {
    let squared = dot(algebra, v, v);
    algebra.unary(Unary::Sqrt, squared)
}

fn saturate<A: Algebra>(algebra: &mut A, x: A::Number) -> A::Number {
    let x = algebra.binary_with_constant(Max, x, 0.0);
    algebra.binary_with_constant(Min, x, 1.0)
}

/// Computes a·(1 − t) + b·t, a form that is exact at both t = 0 and t = 1.
fn lerp<A: Algebra>(algebra: &mut A, a: A::Number, b: A::Number, t: A::Number) -> A::Number {
    let one = algebra.constant(1.0);
    let rest = algebra.binary(Sub, one, t);
    let (a, b) = (algebra.binary(Mul, a, rest), algebra.binary(Mul, b, t));
    algebra.binary(Add, a, b)
}

/// Converts HSV to RGB. Each channel is a trapezoidal wave of the hue, which is measured in turns.
fn hsv<A: Algebra>(algebra: &mut A, [hue, saturation, value]: [A::Number; 3]) -> [A::Number; 3] {
    [0.0, 2.0 / 3.0, 1.0 / 3.0].map(|phase| {
        let turns = algebra.binary_with_constant(Add, hue, phase);
        let whole = algebra.unary(Unary::Floor, turns);
        let part = algebra.binary(Sub, turns, whole);
        let sixths = algebra.binary_with_constant(Mul, part, 6.0);
        let centered = algebra.binary_with_constant(Sub, sixths, 3.0);
        let distance = algebra.unary(Unary::Abs, centered);
        let ramp = algebra.binary_with_constant(Sub, distance, 1.0);
        let (white, pure) = (algebra.constant(1.0), saturate(algebra, ramp));
        let tint = lerp(algebra, white, pure, saturation);
        algebra.binary(Mul, tint, value)
    })
}

fn mix<A: Algebra>(algebra: &mut A, a: &Q<A>, b: &Q<A>, t: A::Number) -> Option<Q<A>> {
    let is_color = |q: &Q<A>| matches!(q, Color(..)) || matches!(q, Quantity::List(items) if items.len() == 4);
    if let (Scalar(a), Scalar(b)) = (a, b) {
        return Some(Scalar(lerp(algebra, *a, *b, t)));
    }
    if is_color(a) || is_color(b) {
        let ((a, alpha_a), (b, alpha_b)) = (a.color()?, b.color()?);
        let opaque = algebra.constant(1.0);
        let alpha = alpha_a.or(alpha_b).map(|_| lerp(algebra, alpha_a.unwrap_or(opaque), alpha_b.unwrap_or(opaque), t));
        return Some(Color([0, 1, 2].map(|i| lerp(algebra, a[i], b[i], t)), alpha));
    }
    let (a, b) = (a.vector(algebra)?, b.vector(algebra)?);
    Some(Vector([0, 1, 2].map(|i| lerp(algebra, a[i], b[i], t))))
}

impl Formula {
    /// Returns `None` if the arguments are of the wrong kinds.
    pub fn apply<A: Algebra>(self, algebra: &mut A, arguments: &[Q<A>]) -> Option<Q<A>> {
        let scalars = || arguments.iter().map(Quantity::scalar).collect::<Option<Vec<_>>>().map(Quantity::List);
        Some(match (self, arguments) {
            (Self::Vec, []) => Vector([algebra.constant(0.0); 3]),
            (Self::Vec, [one]) => Vector(one.vector(algebra)?),
            (Self::Vec, _) => Vector(scalars()?.vector(algebra)?),
            (Self::Rgb, [one]) => one.color().map(|(rgb, alpha)| Color(rgb, alpha))?,
            (Self::Rgb, [color, Scalar(alpha)]) => Color(color.color()?.0, Some(*alpha)),
            (Self::Rgb, _) => scalars()?.color().map(|(rgb, alpha)| Color(rgb, alpha))?,
            (Self::Hsv, _) => scalars()?.color().map(|(parts, alpha)| Color(hsv(algebra, parts), alpha))?,
            (Self::Length, [v]) => {
                let v = v.vector(algebra)?;
                Scalar(length(algebra, v))
            }
            (Self::Unit, [v]) => {
                let v = v.vector(algebra)?;
                let size = length(algebra, v);
                let one = algebra.constant(1.0);
                let divisor = algebra.select(size, size, one);
                Vector(componentwise(algebra, Div, v, [divisor; 3]))
            }
            (Self::Dot, [a, b]) => {
                let (a, b) = (a.vector(algebra)?, b.vector(algebra)?);
                Scalar(dot(algebra, a, b))
            }
            (Self::Cross, [a, b]) => {
                let ([ax, ay, az], [bx, by, bz]) = (a.vector(algebra)?, b.vector(algebra)?);
                let (plus, minus) = (
                    componentwise(algebra, Mul, [ay, az, ax], [bz, bx, by]),
                    componentwise(algebra, Mul, [az, ax, ay], [by, bz, bx]),
                );
                Vector(componentwise(algebra, Sub, plus, minus))
            }
            (Self::Dist, [a, b]) => {
                let (a, b) = (a.vector(algebra)?, b.vector(algebra)?);
                let apart = componentwise(algebra, Sub, a, b);
                Scalar(length(algebra, apart))
            }
            (Self::Clamp, [x, low, high]) => {
                let raised = combine(algebra, Max, x, low)?;
                combine(algebra, Min, &raised, high)?
            }
            (Self::Mix, [a, b, Scalar(t)]) => mix(algebra, a, b, *t)?,
            (Self::Smoothstep, &[Scalar(from), Scalar(to), Scalar(x)]) => {
                let (along, width) = (algebra.binary(Sub, x, from), algebra.binary(Sub, to, from));
                let (ratio, step) = (algebra.binary(Div, along, width), algebra.binary(Less, from, x));
                let ramp = algebra.select(width, ratio, step);
                let t = saturate(algebra, ramp);
                let (squared, slope) = (algebra.binary(Mul, t, t), algebra.binary_with_constant(Mul, t, -2.0));
                let factor = algebra.binary_with_constant(Add, slope, 3.0);
                Scalar(algebra.binary(Mul, squared, factor))
            }
            (Self::Of(op), [Scalar(a), Scalar(b)]) => Scalar(algebra.binary(op, *a, *b)),
            _ => return None,
        })
    }
}
