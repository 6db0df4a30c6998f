//! [`resize`] stretches a plane with a triangle filter, which is bilinear when the plane grows and averages when it
//! shrinks.
//!
//! The resizers of the picture crates clamp to 0..1, so they cannot be used for velocities and forces.

use super::{Plane, Size};
use rayon::prelude::*;

/// The source pixels that make one target pixel, along one axis.
struct FilterWindow {
    start: usize,
    weights: Vec<f32>,
}

fn windows(from: usize, to: usize) -> Vec<FilterWindow> {
    let scale = from as f64 / to as f64;
    let radius = scale.max(1.0);
    let window = |target: usize| {
        let center = ((target as f64 + 0.5) * scale - 0.5).clamp(0.0, (from - 1) as f64);
        let start = ((center - radius).floor() + 1.0).max(0.0) as usize;
        let end = ((center + radius).ceil() as usize).min(from);
        let raw: Vec<f64> = (start..end).map(|source| 1.0 - (source as f64 - center).abs() / radius).collect();
        let total: f64 = raw.iter().sum();
        FilterWindow { start, weights: raw.iter().map(|weight| (weight / total) as f32).collect() }
    };
    (0..to).map(window).collect()
}

pub(super) fn resize(plane: &Plane, from: Size, to: Size) -> Plane {
    let source = match plane {
        Plane::Dense(source) if from != to => source,
        _ => return plane.clone(),
    };
    let (columns, rows) = (windows(from.width, to.width), windows(from.height, to.height));
    let mut target = vec![0.0; to.pixels()];
    // Summing differences from the first pixel keeps a uniform area exactly uniform.
    target.par_chunks_mut(to.width).zip(&rows).for_each_init(Vec::new, |blended: &mut Vec<f32>, (out, window)| {
        let source_row = |offset: usize| &source[(window.start + offset) * from.width..][..from.width];
        blended.clear();
        blended.extend_from_slice(source_row(0));
        for (offset, weight) in window.weights.iter().enumerate().skip(1) {
            for ((sum, value), first) in blended.iter_mut().zip(source_row(offset)).zip(source_row(0)) {
                *sum += (value - first) * weight;
            }
        }
        for (out, FilterWindow { start, weights }) in out.iter_mut().zip(&columns) {
            let first = blended[*start];
            *out = first
                + blended[*start..].iter().zip(weights).map(|(value, weight)| (value - first) * weight).sum::<f32>();
        }
    });
    target.into()
}
