//! Stretches a plane with a triangle filter: bilinear when it grows, an average when it shrinks.
//!
//! The resizers of the picture crates clamp to 0..1, which speeds and forces do not keep to.

use super::{Plane, Size};
use rayon::prelude::*;

/// The source pixels that make one target pixel, along one axis.
struct Window {
    start: usize,
    weights: Vec<f32>,
}

fn windows(from: usize, to: usize) -> Vec<Window> {
    let scale = from as f64 / to as f64;
    let reach = scale.max(1.0);
    let window = |target: usize| {
        let centre = ((target as f64 + 0.5) * scale - 0.5).clamp(0.0, (from - 1) as f64);
        let start = ((centre - reach).floor() + 1.0).max(0.0) as usize;
        let end = ((centre + reach).ceil() as usize).min(from);
        let raw: Vec<f64> = (start..end).map(|source| 1.0 - (source as f64 - centre).abs() / reach).collect();
        let total: f64 = raw.iter().sum();
        Window { start, weights: raw.iter().map(|weight| (weight / total) as f32).collect() }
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
    // Summing differences from the first pixel keeps an even area exactly even.
    target.par_chunks_mut(to.width).zip(&rows).for_each_init(Vec::new, |blended: &mut Vec<f32>, (out, window)| {
        let source_row = |offset: usize| &source[(window.start + offset) * from.width..][..from.width];
        blended.clear();
        blended.extend_from_slice(source_row(0));
        for (offset, weight) in window.weights.iter().enumerate().skip(1) {
            for ((sum, value), first) in blended.iter_mut().zip(source_row(offset)).zip(source_row(0)) {
                *sum += (value - first) * weight;
            }
        }
        for (out, Window { start, weights }) in out.iter_mut().zip(&columns) {
            let first = blended[*start];
            *out = first
                + blended[*start..].iter().zip(weights).map(|(value, weight)| (value - first) * weight).sum::<f32>();
        }
    });
    target.into()
}
