//! [`AxisFilter`], the weights that blur along one axis of a picture.
//!
//! A narrow Gaussian is summed directly. A wide one, of deviation σ, is the convolution of two of deviation σ/√2, so it
//! is applied in two passes: down to a coarse grid, and back up. The sum over that grid is the trapezoidal rule for the
//! convolution. For a spacing h its relative error is 2·exp(−π²σ²/2h²), by Poisson's summation formula. Since h grows
//! with σ, each pass takes about ten products a pixel, whatever σ is. No weight is negative, so nothing rings.

use std::f64::consts::FRAC_1_SQRT_2;

/// A Gaussian is cut off at this many deviations, beyond which lie seven millionths of its weight.
const REACH: f64 = 4.5;
/// Up to this deviation, in pixels, one direct pass is the cheaper way.
const MAX_DIRECT_SIGMA: f64 = 2.0;
/// The greatest spacing of the coarse grid, as a multiple of σ. It makes the error 3·10⁻⁵.
const MAX_SPACING: f64 = 2.0 / 3.0;
/// From this deviation on, a sampled Gaussian has the variance of the continuous one, to within rounding.
const MIN_RESOLVED_SIGMA: f64 = 1.0;

/// The consecutive inputs that make one output, and their weights, which add up to 1.
pub struct Window {
    pub start: usize,
    /// The input that lies nearest to the output.
    pub center: usize,
    pub weights: Vec<f32>,
}

pub struct AxisFilter {
    /// A window for each pixel, or for each point of the coarse grid.
    pub first: Vec<Window>,
    /// If there is a coarse grid, a window on it for each pixel.
    pub second: Option<Vec<Window>>,
}

impl AxisFilter {
    pub fn new(pixels: usize, sigma: f64) -> Self {
        // At twice the picture's length, the slowest variation has decayed to exp(−2π²), and only the mean is left.
        let sigma = sigma.min(2.0 * pixels as f64);
        if sigma <= MAX_DIRECT_SIGMA {
            return Self { first: windows(pixels, pixels, width_for_variance(sigma)), second: None };
        }
        let points = (pixels as f64 / (MAX_SPACING * sigma)).ceil() as usize;
        let (deviation, spacing) = (FRAC_1_SQRT_2 * sigma, pixels as f64 / points as f64);
        Self { first: windows(pixels, points, deviation), second: Some(windows(points, pixels, deviation / spacing)) }
    }
}

fn gaussian(distance: f64, sigma: f64) -> f64 {
    libm::exp(-0.5 * (distance / sigma) * (distance / sigma))
}

/// Returns the deviation of the Gaussian whose samples at whole pixels have the variance σ². Samples of the Gaussian of
/// deviation σ itself blur too little when σ is small: at 0.3, they have a twelfth of that variance.
fn width_for_variance(sigma: f64) -> f64 {
    if sigma >= MIN_RESOLVED_SIGMA {
        return sigma;
    }
    let variance = |width: f64| {
        let samples = || (-6..=6).map(f64::from).map(|x| (x, gaussian(x, width)));
        samples().map(|(x, weight)| x * x * weight).sum::<f64>() / samples().map(|(_, weight)| weight).sum::<f64>()
    };
    let (mut low, mut high) = (0.0, MIN_RESOLVED_SIGMA);
    for _ in 0..32 {
        let middle = 0.5 * (low + high);
        *(if variance(middle) < sigma * sigma { &mut low } else { &mut high }) = middle;
    }
    high
}

/// Samples a Gaussian around each of `outputs` cells that span the same length as `inputs` cells do. `sigma` is in input
/// cells. The inputs are mirrored at both ends.
fn windows(inputs: usize, outputs: usize, sigma: f64) -> Vec<Window> {
    let (count, reach) = (inputs as i64, (REACH * sigma).ceil());
    let mirrored = |at: i64| {
        let at = at.rem_euclid(2 * count);
        at.min(2 * count - 1 - at)
    };
    let window = |output: usize| {
        let center = (output as f64 + 0.5) * inputs as f64 / outputs as f64 - 0.5;
        let (low, high) = ((center - reach).ceil() as i64, (center + reach).floor() as i64);
        // Mirroring folds what lies beyond one end onto inputs that the window covers already.
        let (start, end) = (low.max(0), high.min(count - 1));
        let mut weights = vec![0.0; (end - start + 1) as usize];
        for at in low..=high {
            weights[(mirrored(at) - start) as usize] += gaussian(at as f64 - center, sigma);
        }
        let total: f64 = weights.iter().sum();
        let weights = weights.iter().map(|weight| (weight / total) as f32).collect();
        Window { start: start as usize, center: (center.round() as usize).min(inputs - 1), weights }
    };
    (0..outputs).map(window).collect()
}
