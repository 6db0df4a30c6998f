//! [`Curve`], the points of a trace, a plot or a histogram, and the [`Look`] with which they are drawn.

use crate::canvas::Color;

/// A trace against time that reaches this many points is thinned, so that memory does not grow with a run's length.
const MAX_POINTS: usize = 8192;
/// The same for a trace against another, which needs more, as it may pass the same place again and again.
const MAX_PAIRS: usize = 65_536;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Style {
    #[default]
    Line,
    Dots,
    /// Each point is the top left corner of a bar, which ends at the next point.
    Bars,
}

/// Where the x of a curve's points comes from.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub enum Abscissa {
    #[default]
    Time,
    /// The trace of this name.
    Trace(String),
    /// The script gave the whole curve.
    Given,
}

#[derive(Clone, Debug, Default)]
pub struct Look {
    pub panel: Option<String>,
    pub style: Style,
    pub color: Option<Color>,
    /// For x and for y.
    pub labels: [Option<String>; 2],
    pub is_log: [bool; 2],
}

#[derive(Clone, Debug, Default)]
pub struct Curve {
    /// A curve without a name is in no legend.
    pub name: Option<String>,
    pub look: Look,
    pub(super) abscissa: Abscissa,
    points: Vec<[f64; 2]>,
    /// Half the length of each point's error bar. It is empty if there are none.
    pub(super) errors: Vec<f64>,
    /// New points wait here until there are `2 << halvings` of them. Only two are then kept.
    pending: Vec<[f64; 2]>,
    halvings: u32,
}

/// Returns the lowest and the highest point, in their original order, so that peaks survive thinning.
fn extremes(points: &[[f64; 2]]) -> [[f64; 2]; 2] {
    let order = |a: &usize, b: &usize| points[*a][1].total_cmp(&points[*b][1]);
    let (low, high) = ((0..points.len()).min_by(order).unwrap_or(0), (0..points.len()).max_by(order).unwrap_or(0));
    [points[low.min(high)], points[low.max(high)]]
}

/// Returns two evenly spaced points.
fn samples(points: &[[f64; 2]]) -> [[f64; 2]; 2] {
    [points[0], points[points.len() / 2]]
}

impl Curve {
    pub fn given(name: Option<String>, look: Look, points: Vec<[f64; 2]>, errors: Vec<f64>) -> Self {
        Self { name, look, abscissa: Abscissa::Given, points, errors, ..Self::default() }
    }

    pub(super) fn traced(name: String, look: Look, abscissa: Abscissa) -> Self {
        Self { name: Some(name), look, abscissa, ..Self::default() }
    }

    pub(super) fn points(&self) -> impl Iterator<Item = [f64; 2]> + Clone {
        self.points.iter().chain(&self.pending).copied()
    }

    /// The latest point stays in `pending` until the next one comes, so it can still be changed.
    pub(super) fn last_mut(&mut self) -> Option<&mut [f64; 2]> {
        self.pending.last_mut()
    }

    pub(super) fn push(&mut self, point: [f64; 2]) {
        if self.pending.len() >= 2 << self.halvings {
            let is_timed = self.abscissa == Abscissa::Time;
            let (thin, most) = if is_timed { (extremes as fn(&_) -> _, MAX_POINTS) } else { (samples as _, MAX_PAIRS) };
            self.points.extend(if let [a, b] = self.pending[..] { [a, b] } else { thin(&self.pending[..]) });
            self.pending.clear();
            if self.points.len() >= most {
                self.points = self.points.chunks(4).flat_map(thin).collect();
                self.halvings += 1;
            }
        }
        self.pending.push(point);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_curve_is_thinned_and_keeps_its_peak() {
        let mut curve = Curve::default();
        (0..200_000).for_each(|step| curve.push([step.into(), if step == 77_777 { 5.0 } else { 0.0 }]));
        assert!(curve.points.len() < MAX_POINTS && curve.points.contains(&[77_777.0, 5.0]));
        assert!(curve.points.is_sorted_by(|a, b| a[0] <= b[0]));
    }

    #[test]
    fn a_long_trace_against_another_is_thinned_evenly() {
        let mut curve = Curve::traced("v".into(), Look::default(), Abscissa::Trace("x".into()));
        (0..200_000).for_each(|step| curve.push([step.into(), f64::from(step % 7)]));
        assert!(curve.points.len() < MAX_PAIRS && curve.points.windows(2).all(|pair| pair[1][0] - pair[0][0] == 4.0));
    }
}
