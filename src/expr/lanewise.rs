//! [`unary`] and [`binary`] apply one operation to a block of lanes, with SIMD versions of the costly functions.
//!
//! Each of those has a fast path for ordinary arguments, which is within a few units in the last place of `libm`, or a
//! few hundred for `pow`. Other arguments fall back to `libm`. The result in one lane never depends on the other lanes.

use super::ops::{Binary, Unary};
use fearless_simd::prelude::*;
use fearless_simd::{f64x8, mask64x8};
use std::f64::consts::{FRAC_1_PI, FRAC_PI_2, FRAC_PI_4, LOG2_E, PI, SQRT_2};

/// Adding this rounds a number to an integer, and leaves that integer in the low bits of the sum.
const ROUNDING_BIAS: f64 = 1.5 * (1u64 << 52) as f64;
/// π and ln 2, each split into a sum for range reduction (Cody and Waite 1980, "Software Manual for the Elementary
/// Functions"). All parts but the last have few significant bits, so their products with a small integer are exact.
const PI_PARTS: [f64; 3] = [3.1415926534682512, 1.2154201012607932e-10, 4.044532497591901e-21];
const LN_2_PARTS: [f64; 2] = [0.693_147_180_369_123_8, 1.908_214_929_270_587_7e-10];

/// The series of (sin r − r)/r³ in powers of r², for |r| ≤ π/2, shortened by Chebyshev economisation.
const SIN_COEFFICIENTS: [f64; 8] = [
    -0.16666666666666666,
    0.008333333333333316,
    -0.00019841269841254988,
    2.755731921916633e-06,
    -2.5052107617354543e-08,
    1.605897733376295e-10,
    -7.643970924523278e-13,
    2.7314520351307082e-15,
];
/// The series of (eʳ − 1 − r)/r² in powers of r, for |r| ≤ ln 2 / 2, shortened in the same way.
const EXP_COEFFICIENTS: [f64; 10] = [
    0.5000000000000001,
    0.1666666666666667,
    0.04166666666662416,
    0.008333333333326141,
    0.0013888888917198588,
    0.00019841269874802173,
    2.4801521319879672e-05,
    2.755725542387984e-06,
    2.7620076916113323e-07,
    2.5105207064644233e-08,
];

/// Returns the coefficients s/3, s²/5, s³/7 and so on, where s is `sign`. They belong to artanh for s = 1, and to atan
/// for s = -1.
const fn odd_fractions<const N: usize>(sign: f64) -> [f64; N] {
    let (mut terms, mut index, mut factor) = ([0.0; N], 0, sign);
    while index < N {
        (terms[index], factor) = (factor / (2 * index + 3) as f64, factor * sign);
        index += 1;
    }
    terms
}

/// Eight lanes are two registers on most processors, which can then overlap the work on both.
type Eight<S> = f64x8<S>;
/// A result, and a mask of the lanes in which it is valid.
type MaskedResult<S> = (Eight<S>, mask64x8<S>);

#[inline(always)]
fn splat<S: Simd>(like: Eight<S>, value: f64) -> Eight<S> {
    Eight::splat(like.simd, value)
}

/// Evaluates Σ termsₙ·xⁿ for eight or ten terms by Estrin's scheme, which has a shorter chain of dependent operations
/// than Horner's.
#[inline(always)]
fn polynomial<S: Simd, const N: usize>(terms: [f64; N], x: Eight<S>) -> Eight<S> {
    const { assert!(N == 8 || N == 10) };
    let (square, fourth) = (x * x, (x * x) * (x * x));
    let low = (x * terms[1] + terms[0]) + square * (x * terms[3] + terms[2]);
    let high = (x * terms[5] + terms[4]) + square * (x * terms[7] + terms[6]);
    low + fourth * if N == 8 { high } else { high + fourth * (x * terms[N - 1] + terms[N - 2]) }
}

/// Returns the angle within ±π/2 whose sine equals sin x, or cos x if `IS_COSINE`.
#[inline(always)]
fn reduce_angle<S: Simd, const IS_COSINE: bool>(x: Eight<S>) -> MaskedResult<S> {
    let shifted = if IS_COSINE { x * FRAC_1_PI + 0.5 } else { x * FRAC_1_PI } + ROUNDING_BIAS;
    let count = if IS_COSINE { shifted - ROUNDING_BIAS - 0.5 } else { shifted - ROUNDING_BIAS };
    let rest = x - count * PI_PARTS[0] - count * PI_PARTS[1] - count * PI_PARTS[2];
    (Eight::from_bits(rest.to_bits() ^ (shifted.to_bits() << 63)), x.abs().simd_lt(5e5))
}

#[inline(always)]
fn finish_sine<S: Simd>(_: Eight<S>, x: Eight<S>) -> Eight<S> {
    (x + x * (x * x) * polynomial(SIN_COEFFICIENTS, x * x)).min(1.0).max(-1.0)
}

#[inline(always)]
fn finish_tangent<S: Simd>(x: Eight<S>, folded: Eight<S>) -> Eight<S> {
    finish_sine(x, folded) / finish_sine(x, reduce_angle::<S, true>(x).0)
}

/// Write eˣ = 2ᵏ·eʳ, with an integer k and a small remainder r. This returns a number that has k in its low bits.
#[inline(always)]
fn biased_exponent<S: Simd>(x: Eight<S>) -> Eight<S> {
    x * LOG2_E + ROUNDING_BIAS
}

/// Returns the remainder r = x − k·ln 2.
#[inline(always)]
fn reduce_exponent<S: Simd>(x: Eight<S>) -> MaskedResult<S> {
    let count = biased_exponent(x) - ROUNDING_BIAS;
    (x - count * LN_2_PARTS[0] - count * LN_2_PARTS[1], x.abs().simd_lt(700.0))
}

#[inline(always)]
fn finish_exp<S: Simd>(x: Eight<S>, rest: Eight<S>) -> Eight<S> {
    let grown = (rest + 1.0) + rest * rest * polynomial(EXP_COEFFICIENTS, rest);
    Eight::from_bits(grown.to_bits() + (biased_exponent(x).to_bits() << 52))
}

/// Write x = 2ᵉ·m with m near 1, and let s = (m − 1)/(m + 1). Then ln x = e·ln 2 + 2·artanh s.
#[inline(always)]
fn ln<S: Simd>(x: Eight<S>) -> MaskedResult<S> {
    let biased = (x * SQRT_2).to_bits() >> 52;
    let exponent = Eight::from_bits(biased + ROUNDING_BIAS.to_bits()) - (ROUNDING_BIAS + 1023.0);
    let near_one = Eight::from_bits(x.to_bits() - ((biased - 1023) << 52));
    let s = (near_one - 1.0) / (near_one + 1.0);
    let artanh = s + s * (s * s) * polynomial(const { odd_fractions::<10>(1.0) }, s * s);
    (exponent * LN_2_PARTS[0] + (artanh * 2.0 + exponent * LN_2_PARTS[1]), is_moderate(x))
}

/// The angle is reduced to the first octant. There it is measured from the nearest of 0, π/8 and π/4, so that the
/// series is short.
#[inline(always)]
fn atan2<S: Simd>(y: Eight<S>, x: Eight<S>) -> MaskedResult<S> {
    let is_steep = y.abs().simd_gt(x.abs());
    let (rise, run) = (is_steep.select(x.abs(), y.abs()), is_steep.select(y.abs(), x.abs()));
    let (is_raised, is_diagonal) = (rise.simd_gt(run * 0.2), rise.simd_gt(run * 0.668));
    let slope = is_diagonal.select(splat(x, 1.0), is_raised.select(splat(x, SQRT_2 - 1.0), splat(x, 0.0)));
    let base = is_diagonal.select(splat(x, FRAC_PI_4), is_raised.select(splat(x, 0.5 * FRAC_PI_4), splat(x, 0.0)));
    let t = (rise - slope * run) / (run + slope * rise);
    let angle = base + (t + t * (t * t) * polynomial(const { odd_fractions::<10>(-1.0) }, t * t));
    let angle = is_steep.select(splat(x, FRAC_PI_2) - angle, angle);
    (x.simd_lt(0.0).select(splat(x, PI) - angle, angle).copysign(y), is_moderate(x.abs() + y.abs()))
}

/// This is valid only where the divisor and the quotient have so few significant bits that their product is exact. The
/// remainder is then exact too.
#[inline(always)]
fn remainder<S: Simd>(a: Eight<S>, b: Eight<S>) -> MaskedResult<S> {
    let (size, divisor) = (a.abs(), b.abs());
    let rest = size - (size / divisor).trunc() * divisor;
    let is_short = (b.to_bits() << 37).simd_eq(0) & size.simd_lt(divisor * f64::from(1 << 26));
    (rest.simd_lt(0.0).select(rest + divisor, rest).copysign(a), is_short & is_moderate(divisor))
}

/// Returns b·ln a, the logarithm of aᵇ. Integer bases and exponents are left to `libm`, because their powers must come
/// out exact.
#[inline(always)]
fn logarithm_of_power<S: Simd>(a: Eight<S>, b: Eight<S>) -> MaskedResult<S> {
    let is_usual = a.simd_gt(1e-9) & a.simd_lt(1e9) & b.abs().simd_lt(32.0);
    (b * ln(a).0, is_usual & a.trunc().simd_ne(a) & b.trunc().simd_ne(b))
}

#[inline(always)]
fn finish_power<S: Simd>(_: Eight<S>, logarithm: Eight<S>) -> Eight<S> {
    finish_exp(logarithm, reduce_exponent(logarithm).0)
}

/// Tests whether x is positive, and far from overflow and underflow even when it is squared.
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

/// Computes a function in two stages: `start`, and then `finish`, which gets the first operand and the result of
/// `start`. The processor overlaps two short loops better than one long one. Lanes that `start` marks as invalid are
/// recomputed by `fallback`.
#[inline(always)]
fn fill_by_eights<S: Simd>(
    simd: S,
    out: &mut [f64],
    [a, b]: [&[f64]; 2],
    start: impl Fn(Eight<S>, Eight<S>) -> MaskedResult<S>,
    finish: impl Fn(Eight<S>, Eight<S>) -> Eight<S>,
    fallback: &dyn Fn(f64, f64) -> f64,
) {
    let (out, a, b) = (out.as_chunks_mut::<8>().0, a.as_chunks::<8>().0, b.as_chunks::<8>().0);
    let mut all_valid = mask64x8::splat(simd, true);
    for ((out, a), b) in out.iter_mut().zip(a).zip(b) {
        let (result, is_valid) = start(Eight::load_array_ref(simd, a), Eight::load_array_ref(simd, b));
        result.store_array(out);
        all_valid &= is_valid;
    }
    for (out, a) in out.iter_mut().zip(a) {
        finish(Eight::load_array_ref(simd, a), Eight::load_array_ref(simd, out)).store_array(out);
    }
    if all_valid.any_false() {
        for ((out, a), b) in out.iter_mut().zip(a).zip(b) {
            let (_, is_valid) = start(Eight::load_array_ref(simd, a), Eight::load_array_ref(simd, b));
            let is_valid = is_valid.select(Eight::splat(simd, 1.0), Eight::splat(simd, 0.0)).to_array();
            (0..8).filter(|&lane| is_valid[lane] == 0.0).for_each(|lane| out[lane] = fallback(a[lane], b[lane]));
        }
    }
}

/// Expands to a `match` with one arm for each listed operation, so that each gets a loop of its own that can be
/// vectorised.
macro_rules! per_op {
    ($simd:ident, $op:ident, $out:ident, $operands:ident, |$a:pat_param, $b:pat_param| $apply:expr,
     $kind:ident [$($cheap:ident)*] $($costly:ident => $start:expr $(=> $finish:expr)?,)* $(; $others:pat)?) => {
        match $op {
            $($kind::$cheap => fill($out, $operands, #[inline(always)] |$a, $b| { let $op = $kind::$cheap; $apply }),)*
            $($kind::$costly => fill_by_eights($simd, $out, $operands, #[inline(always)] |$a, $b| $start,
                #[inline(always)] |_first, result| { $(let result = $finish(_first, result);)? result },
                &|$a, $b| $apply),)*
            $($others => fill($out, $operands, |$a, $b| $apply),)?
        }
    };
}

/// The length of `out` must be a multiple of eight, here and in [`binary`].
#[inline(always)]
pub fn unary<S: Simd>(simd: S, op: Unary, x: &[f64], out: &mut [f64]) {
    let operands = [x, x];
    per_op!(simd, op, out, operands, |x, _| op.apply(x),
        Unary [Neg Abs Sqrt Floor Ceil Round Trunc Fraction ToRadians ToDegrees]
        Sin => reduce_angle::<S, false>(x) => finish_sine,
        Cos => reduce_angle::<S, true>(x) => finish_sine,
        Tan => reduce_angle::<S, false>(x) => finish_tangent,
        Atan => atan2(x, splat(x, 1.0)),
        Exp => reduce_exponent(x) => finish_exp,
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
        Pow => logarithm_of_power(a, b) => finish_power,
    );
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::simd::{dispatch, level};

    /// Returns fine steps around zero, numbers of all magnitudes, multiples of π/2, and the special values.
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
    fn crests_and_zeros_are_exact() {
        for (op, x, want) in [
            (Unary::Cos, 0.0, 1.0),
            (Unary::Cos, PI, -1.0),
            (Unary::Sin, FRAC_PI_2, 1.0),
            (Unary::Sin, 0.0, 0.0),
            (Unary::Exp, 0.0, 1.0),
            (Unary::Ln, 1.0, 0.0),
        ] {
            let mut out = [0.5; 8];
            dispatch!(level(), simd => unary(simd, op, &[x; 8], &mut out));
            assert_eq!(out, [want; 8], "{op:?}({x})");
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
