//! Compares the weights of the blur with the Gaussian that they stand for.

use super::weights::{AxisFilter, Window};
use std::f64::consts::TAU;

/// Returns what becomes of a line that is 1 at one pixel, and 0 at the others.
fn impulse_response(pixels: usize, at: usize, sigma: f64) -> Vec<f64> {
    let apply = |line: Vec<f64>, windows: &Vec<Window>| -> Vec<f64> {
        let sum =
            |window: &Window| window.weights.iter().zip(&line[window.start..]).map(|(&w, v)| f64::from(w) * v).sum();
        windows.iter().map(sum).collect()
    };
    let filter = AxisFilter::new(pixels, sigma);
    [&filter.first].into_iter().chain(&filter.second).fold((0..pixels).map(|x| f64::from(x == at)).collect(), apply)
}

#[test]
fn an_impulse_becomes_a_gaussian_and_its_mirror_images() {
    for sigma in [1.0, 1.5, 2.0, 2.01, 2.7, 5.0, 17.3, 100.0, 999.0, 5000.0] {
        for pixels in [1, 2, 3, 7, 64, 1001, (12.0 * sigma) as usize] {
            for at in [0, pixels / 7, pixels / 2, pixels - 1] {
                let period = 2.0 * pixels as f64;
                let images = (6.0 * sigma / period) as i32 + 1;
                let bell = |x: f64| libm::exp(-0.5 * x * x / (sigma * sigma)) / (sigma * TAU.sqrt());
                let exact = |x: usize| -> f64 {
                    let (direct, mirrored) = (x as f64 - at as f64, (x + at + 1) as f64);
                    (-images..=images)
                        .map(|n| f64::from(n) * period)
                        .map(|by| bell(direct + by) + bell(mirrored + by))
                        .sum()
                };
                let found = impulse_response(pixels, at, sigma);
                let error = found.iter().enumerate().map(|(x, level)| (level - exact(x)).abs()).fold(0.0, f64::max);
                assert!(error < 1e-4 * exact(at), "sigma {sigma}, pixel {at} of {pixels}: {}", error / exact(at));
                assert!(found.iter().all(|&level| level >= 0.0));
            }
        }
    }
}

#[test]
fn the_variance_is_sigma_squared_however_small() {
    for sigma in [0.01, 0.1, 0.3, 0.5, 0.8, 0.999, 1.0, 2.0, 3.0, 40.0] {
        let found = impulse_response(601, 300, sigma);
        let variance: f64 = found.iter().zip(-300..).map(|(level, x)| level * f64::from(x * x)).sum();
        assert!((variance / (sigma * sigma) - 1.0).abs() < 3e-4, "sigma {sigma}: {}", variance.sqrt());
    }
}

#[test]
fn the_products_for_a_pixel_do_not_grow_with_sigma() {
    for sigma in [0.3, 2.0, 2.1, 10.0, 300.0, 4000.0, 1e300] {
        let filter = AxisFilter::new(4000, sigma);
        let products: usize =
            filter.first.iter().chain(filter.second.iter().flatten()).map(|it| it.weights.len()).sum();
        assert!(products <= 23 * 4000, "sigma {sigma}: {products}");
    }
}
