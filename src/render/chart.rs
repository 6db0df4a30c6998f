//! The traces as they are kept for plotting.

/// Points kept of one curve. Beyond this it is thinned, so that memory does not grow with the length of a run.
const MOST_POINTS: usize = 8192;

#[derive(Clone, Debug)]
pub struct Curve {
    pub name: String,
    pub panel: String,
    pub is_log: bool,
    /// The time and the value.
    pub(super) points: Vec<[f64; 2]>,
    /// New points wait here until there are `stride` of them, of which the least and the greatest are kept.
    pub(super) waiting: Vec<[f64; 2]>,
    stride: usize,
}

#[derive(Clone, Debug, Default)]
pub struct Chart {
    pub curves: Vec<Curve>,
}

/// The lowest and the highest point, in their order.
fn extremes(points: &[[f64; 2]]) -> [[f64; 2]; 2] {
    let order = |a: &usize, b: &usize| points[*a][1].total_cmp(&points[*b][1]);
    let (low, high) = ((0..points.len()).min_by(order).unwrap_or(0), (0..points.len()).max_by(order).unwrap_or(0));
    [points[low.min(high)], points[low.max(high)]]
}

impl Curve {
    pub fn new(name: String) -> Self {
        Self { name, panel: String::new(), is_log: false, points: Vec::new(), waiting: Vec::new(), stride: 2 }
    }

    pub fn push(&mut self, time: f64, value: f64) {
        self.waiting.push([time, value]);
        if self.waiting.len() < self.stride {
            return;
        }
        self.points.extend(if let [a, b] = self.waiting[..] { [a, b] } else { extremes(&self.waiting) });
        self.waiting.clear();
        if self.points.len() >= MOST_POINTS {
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
        assert!(curve.points.len() < MOST_POINTS && curve.points.contains(&[77_777.0, 5.0]));
        assert!(curve.points.is_sorted_by(|a, b| a[0] <= b[0]));
    }
}
