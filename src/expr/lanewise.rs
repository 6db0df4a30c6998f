//! The costly functions for a whole block of lanes, eight at a time.
//!
//! Each has a plain form for the usual arguments, within a few units in the last place of `libm`, to which the other
//! arguments go. A lane's result never depends on its neighbours.

use super::ops::{Binary, Unary};
use fearless_simd::prelude::*;
use fearless_simd::{f64x8, mask64x8};
use std::f64::consts::{FRAC_1_PI, FRAC_PI_2, FRAC_PI_4, LOG2_E, PI, SQRT_2};

/// Adding it rounds a number to a whole one, and leaves that in the low bits.
const SHIFTER: f64 = 1.5 * (1u64 << 52) as f64;
/// Parts of π and of ln 2. All but the last are short, so that their products with a small whole number are exact.
const HALF_TURN: [f64; 3] = [3.1415926534682512, 1.2154201012607932e-10, 4.044532497591901e-21];
const LN_2: [f64; 2] = [0.693_147_180_369_123_8, 1.908_214_929_270_587_7e-10];

/// The coefficients ±1/n! for n = `first`, `first` + `stride` and so on, each with `sign` times the sign of the last.
const fn taylor<const N: usize>(first: usize, stride: usize, sign: f64) -> [f64; N] {
    let (mut terms, mut factorial, mut n, mut index, mut factor) = ([0.0; N], 1.0, 1, 0, sign);
    while index < N {
        if n == first + index * stride {
            (terms[index], factor) = (factor / factorial, factor * sign);
            index += 1;
        }
        n += 1;
        factorial *= n as f64;
    }
    terms
}

/// The coefficients 1/3, 1/5, 1/7 and so on, each with `sign` times the sign of the last.
const fn odd_fractions<const N: usize>(sign: f64) -> [f64; N] {
    let (mut terms, mut index, mut factor) = ([0.0; N], 0, sign);
    while index < N {
        (terms[index], factor) = (factor / (2 * index + 3) as f64, factor * sign);
        index += 1;
    }
    terms
}

/// Two vectors of four on most processors, whose work overlaps.
type Eight<S> = f64x8<S>;
/// A result, and the lanes in which it holds.
type Partial<S> = (Eight<S>, mask64x8<S>);

#[inline(always)]
fn all<S: Simd>(like: Eight<S>, value: f64) -> Eight<S> {
    Eight::splat(like.simd, value)
}

/// Σ termsₙ·xⁿ. The even and the odd terms are summed apart, which halves the chain of dependent operations.
#[inline(always)]
fn polynomial<S: Simd, const N: usize>(terms: [f64; N], x: Eight<S>) -> Eight<S> {
    const { assert!(N.is_multiple_of(2)) };
    let (square, mut even, mut odd) = (x * x, all(x, terms[N - 2]), all(x, terms[N - 1]));
    for pair in (0..N / 2 - 1).rev() {
        (even, odd) = (even * square + terms[2 * pair], odd * square + terms[2 * pair + 1]);
    }
    even + odd * x
}

/// The sine, or the cosine. Both are ±sin r, for the distance r to the nearest zero.
#[inline(always)]
fn wave<S: Simd, const IS_COSINE: bool>(x: Eight<S>) -> Partial<S> {
    let shifted = if IS_COSINE { x * FRAC_1_PI + 0.5 } else { x * FRAC_1_PI } + SHIFTER;
    let count = if IS_COSINE { shifted - SHIFTER - 0.5 } else { shifted - SHIFTER };
    let rest = x - count * HALF_TURN[0] - count * HALF_TURN[1] - count * HALF_TURN[2];
    let sin = rest + rest * (rest * rest) * polynomial(const { taylor::<10>(3, 2, -1.0) }, rest * rest);
    // The crests must be exactly 1.
    let sin = sin.abs().simd_gt(1.0 - 2.0 * f64::EPSILON).select(all(x, 1.0).copysign(sin), sin);
    (Eight::from_bits(sin.to_bits() ^ (shifted.to_bits() << 63)), x.abs().simd_lt(5e5))
}

#[inline(always)]
fn exp<S: Simd>(x: Eight<S>) -> Partial<S> {
    let shifted = x * LOG2_E + SHIFTER;
    let rest = x - (shifted - SHIFTER) * LN_2[0] - (shifted - SHIFTER) * LN_2[1];
    let grown = rest + rest * rest * polynomial(const { taylor::<12>(2, 1, 1.0) }, rest) + 1.0;
    let (power, is_nothing) = (Eight::from_bits(grown.to_bits() + (shifted.to_bits() << 52)), x.simd_lt(-746.0));
    (is_nothing.select(all(x, 0.0), power), x.abs().simd_lt(700.0) | is_nothing)
}

/// With x = 2ᵉ·m for m near 1, and s = (m − 1)/(m + 1): ln x = e·ln 2 + 2·artanh s.
#[inline(always)]
fn ln<S: Simd>(x: Eight<S>) -> Partial<S> {
    let biased = (x * SQRT_2).to_bits() >> 52;
    let exponent = Eight::from_bits(biased + SHIFTER.to_bits()) - (SHIFTER + 1023.0);
    let near_one = Eight::from_bits(x.to_bits() - ((biased - 1023) << 52));
    let s = (near_one - 1.0) / (near_one + 1.0);
    let artanh = s + s * (s * s) * polynomial(const { odd_fractions::<10>(1.0) }, s * s);
    (exponent * LN_2[0] + (artanh * 2.0 + exponent * LN_2[1]), is_moderate(x))
}

/// The angle within the first eighth of a turn is measured from the nearest of 0, π/8 and π/4.
#[inline(always)]
fn atan2<S: Simd>(y: Eight<S>, x: Eight<S>) -> Partial<S> {
    let is_steep = y.abs().simd_gt(x.abs());
    let (rise, run) = (is_steep.select(x.abs(), y.abs()), is_steep.select(y.abs(), x.abs()));
    let (is_raised, is_diagonal) = (rise.simd_gt(run * 0.2), rise.simd_gt(run * 0.668));
    let slope = is_diagonal.select(all(x, 1.0), is_raised.select(all(x, SQRT_2 - 1.0), all(x, 0.0)));
    let base = is_diagonal.select(all(x, FRAC_PI_4), is_raised.select(all(x, 0.5 * FRAC_PI_4), all(x, 0.0)));
    let t = (rise - slope * run) / (run + slope * rise);
    let angle = base + (t + t * (t * t) * polynomial(const { odd_fractions::<10>(-1.0) }, t * t));
    let angle = is_steep.select(all(x, FRAC_PI_2) - angle, angle);
    (x.simd_lt(0.0).select(all(x, PI) - angle, angle).copysign(y), is_moderate(x.abs() + y.abs()))
}

/// Exact, because the divisor and the quotient are short enough for their product to be.
#[inline(always)]
fn remainder<S: Simd>(a: Eight<S>, b: Eight<S>) -> Partial<S> {
    let (size, divisor) = (a.abs(), b.abs());
    let rest = size - (size / divisor).trunc() * divisor;
    let is_short = (b.to_bits() << 37).simd_eq(0) & size.simd_lt(divisor * f64::from(1 << 26));
    (rest.simd_lt(0.0).select(rest + divisor, rest).copysign(a), is_short & is_moderate(divisor))
}

/// Whole bases and exponents are left out, because their powers must come out exact.
#[inline(always)]
fn power<S: Simd>(a: Eight<S>, b: Eight<S>) -> Partial<S> {
    let is_usual = a.simd_gt(1e-9) & a.simd_lt(1e9) & b.abs().simd_lt(32.0);
    (exp(b * ln(a).0).0, is_usual & a.trunc().simd_ne(a) & b.trunc().simd_ne(b))
}

/// Positive, and far from overflow and underflow even when squared.
#[inline(always)]
fn is_moderate<S: Simd>(x: Eight<S>) -> mask64x8<S> {
    x.simd_gt(1e-150) & x.simd_lt(1e150)
}

#[inline(always)]
fn fill(out: &mut [f64], [a, b]: [&[f64]; 2], function: impl Fn(f64, f64) -> f64) {
    for ((out, &a), &b) in out.iter_mut().zip(a).zip(b) {
        *out = function(a, b);
    }
}

#[inline(always)]
fn fill_by_eights<S: Simd>(
    simd: S,
    out: &mut [f64],
    [a, b]: [&[f64]; 2],
    plain: impl Fn(Eight<S>, Eight<S>) -> Partial<S>,
    general: &dyn Fn(f64, f64) -> f64,
) {
    let mut all_hold = mask64x8::splat(simd, true);
    for ((out, a), b) in out.as_chunks_mut::<8>().0.iter_mut().zip(a.as_chunks::<8>().0).zip(b.as_chunks::<8>().0) {
        let (result, holds) = plain(Eight::load_array_ref(simd, a), Eight::load_array_ref(simd, b));
        holds.select(result, all(result, f64::NAN)).store_array(out);
        all_hold &= holds;
    }
    if all_hold.any_false() {
        let lanes = out.iter_mut().zip(a).zip(b);
        lanes.filter(|((out, _), _)| out.is_nan()).for_each(|((out, &a), &b)| *out = general(a, b));
    }
}

/// Naming the cheap operations one by one gives each a loop of its own.
macro_rules! per_op {
    ($simd:ident, $op:ident, $out:ident, $operands:ident, |$a:pat_param, $b:pat_param| $apply:expr,
     $kind:ident [$($cheap:ident)*] $($costly:ident => $plain:expr,)* $(; $others:pat)?) => {
        match $op {
            $($kind::$cheap => fill($out, $operands, #[inline(always)] |$a, $b| { let $op = $kind::$cheap; $apply }),)*
            $($kind::$costly => fill_by_eights($simd, $out, $operands, #[inline(always)] |$a, $b| $plain, &|$a, $b| $apply),)*
            $($others => fill($out, $operands, |$a, $b| $apply),)?
        }
    };
}

/// The length of `out` is a multiple of eight, here and in [`binary`].
#[inline(always)]
pub fn unary<S: Simd>(simd: S, op: Unary, x: &[f64], out: &mut [f64]) {
    let operands = [x, x];
    per_op!(simd, op, out, operands, |x, _| op.apply(x),
        Unary [Neg Abs Sqrt Floor Ceil Round Trunc Fraction ToRadians ToDegrees]
        Sin => wave::<S, false>(x),
        Cos => wave::<S, true>(x),
        Tan => (wave::<S, false>(x).0 / wave::<S, true>(x).0, wave::<S, false>(x).1),
        Atan => atan2(x, all(x, 1.0)),
        Exp => exp(x),
        Ln => ln(x),
        ; _
    );
}

#[inline(always)]
pub fn binary<S: Simd>(simd: S, op: Binary, operands: [&[f64]; 2], out: &mut [f64]) {
    per_op!(simd, op, out, operands, |a, b| op.apply(a, b),
        Binary [Add Sub Mul Div Min Max Less LessOrEqual Equal]
        Rem => remainder(a, b),
        Atan2 => atan2(a, b),
        Hypot => ((a * a + b * b).sqrt(), is_moderate(a.abs() + b.abs())),
        Pow => power(a, b),
    );
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::simd::level;
    use fearless_simd::dispatch;

    /// Fine steps around zero, all magnitudes, multiples of π/2, and the special values.
    fn arguments() -> Vec<f64> {
        let steps = (-4000..4000).flat_map(|n| [0.0137, 0.25, FRAC_PI_2, 211.3].map(|step| f64::from(n) * step));
        let magnitudes = (-320..308).flat_map(|n| [1.7, -3.1].map(|digits| digits * libm::exp10(n.into())));
        steps
            .chain(magnitudes)
            .chain([-0.0, 1e-17, 5e5, -745.5, 709.5, f64::NAN, f64::INFINITY, f64::NEG_INFINITY])
            .collect()
    }

    fn is_close(got: f64, want: f64, units: f64) -> bool {
        got == want || (got - want).abs() <= units * f64::EPSILON * want.abs() || (got.is_nan() && want.is_nan())
    }

    #[test]
    fn functions_of_one_number_agree_with_libm() {
        let (x, mut out) = (arguments(), arguments());
        for op in [Unary::Sin, Unary::Cos, Unary::Tan, Unary::Atan, Unary::Exp, Unary::Ln, Unary::Round] {
            dispatch!(level(), simd => unary(simd, op, &x, &mut out));
            x.iter().zip(&out).for_each(|(&x, &got)| assert!(is_close(got, op.apply(x), 4.0), "{op:?}({x}) = {got}"));
        }
    }

    #[test]
    fn functions_of_two_numbers_agree_with_libm() {
        let (a, mut out) = (arguments(), arguments());
        for (op, units) in [(Binary::Rem, 0.0), (Binary::Atan2, 4.0), (Binary::Hypot, 2.0), (Binary::Pow, 500.0)] {
            for b in [0.0, -0.0, 1.0, -3.0, 0.25, 0.1, 2.2, -17.3, 1e-200, 1e200, f64::INFINITY, f64::NAN] {
                dispatch!(level(), simd => binary(simd, op, [&a, &vec![b; a.len()]], &mut out));
                for (&a, &got) in a.iter().zip(&out) {
                    assert!(is_close(got, op.apply(a, b), units), "{op:?}({a}, {b}) = {got}");
                }
            }
        }
    }
}
