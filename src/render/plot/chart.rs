//! [`Chart`], the traces as they are kept for plotting. [`Curve::push`] adds a point in bounded memory.

use crate::canvas::PixelPoint;
use indexmap::IndexMap;

/// A curve that reaches this many points is thinned, so that memory does not grow with the length of a run.
const MAX_POINTS: usize = 8192;

#[derive(Clone, Debug)]
pub struct Curve {
    pub name: String,
    pub panel: String,
    pub is_log: bool,
    /// Pairs of a time and a value.
    points: Vec<[f64; 2]>,
    /// New points wait here until there are `stride` of them. Only the lowest and the highest are then kept, so peaks
    /// survive.
    pending: Vec<[f64; 2]>,
    stride: usize,
}

#[derive(Clone, Debug, Default)]
pub struct Chart {
    /// By name, in the order in which they were first traced.
    pub curves: IndexMap<String, Curve>,
}

/// Returns the lowest and the highest point, in their original order.
fn extremes(points: &[[f64; 2]]) -> [[f64; 2]; 2] {
    let order = |a: &usize, b: &usize| points[*a][1].total_cmp(&points[*b][1]);
    let (low, high) = ((0..points.len()).min_by(order).unwrap_or(0), (0..points.len()).max_by(order).unwrap_or(0));
    [points[low.min(high)], points[low.max(high)]]
}

impl Curve {
    pub fn new(name: String) -> Self {
        Self { name, panel: String::new(), is_log: false, points: Vec::new(), pending: Vec::new(), stride: 2 }
    }

    /// Returns the points as (time, value), or as (time, log₁₀ value). What cannot be drawn comes out as not finite.
    pub(super) fn plotted_points(&self, is_log: bool) -> impl Iterator<Item = PixelPoint> {
        let points = self.points.iter().chain(&self.pending);
        points.map(move |&[time, y]| PixelPoint::new(time, if is_log { libm::log10(y) } else { y }))
    }

    pub fn push(&mut self, time: f64, value: f64) {
        self.pending.push([time, value]);
        if self.pending.len() < self.stride {
            return;
        }
        self.points.extend(if let [a, b] = self.pending[..] { [a, b] } else { extremes(&self.pending) });
        self.pending.clear();
        if self.points.len() >= MAX_POINTS {
            self.points = self.points.chunks(4).flat_map(extremes).collect();
            self.stride *= 2;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_curve_is_thinned_and_keeps_its_peak() {
        let mut curve = Curve::new("y".into());
        (0..200_000).for_each(|step| curve.push(step.into(), if step == 77_777 { 5.0 } else { 0.0 }));
        assert!(curve.points.len() < MAX_POINTS && curve.points.contains(&[77_777.0, 5.0]));
        assert!(curve.points.is_sorted_by(|a, b| a[0] <= b[0]));
    }
}
