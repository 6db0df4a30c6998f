//! Chooses the range and the ticks of a plot's axes. The entries are [`ValueAxis::new`] and [`padded_range`].

use super::super::ticks::Ticks;
use super::chart::Curve;

/// Returns the range of the values, widened at each end by the fraction `margin` of its length. It is never empty.
pub fn padded_range(values: impl Iterator<Item = f64>, margin: f64) -> [f64; 2] {
    let [low, high] = values
        .filter(|x| x.abs() < 1e300)
        .map(|x| [x; 2])
        .reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])])
        .unwrap_or([0.0, 1.0]);
    let size = low.abs().max(high.abs());
    let padding = if high - low > 1e-9 * size {
        margin * (high - low)
    } else if size > 0.0 {
        0.1 * size
    } else {
        1.0
    };
    [low - padding, high + padding]
}

/// The vertical axis of a panel.
pub struct ValueAxis {
    pub is_log: bool,
    pub range: [f64; 2],
    /// The value and the label of each tick. On a logarithmic axis these values, like the range, are exponents of ten.
    pub ticks: Vec<(f64, String)>,
}

impl ValueAxis {
    pub fn new(curves: &[(usize, &Curve)], tick_count: f64) -> Self {
        let is_log = curves.iter().any(|(_, curve)| curve.is_log);
        let mut range =
            padded_range(curves.iter().flat_map(|(_, curve)| curve.plotted_points(is_log)).map(|point| point.y), 0.06);
        if is_log {
            range = [range[0].floor(), range[1].ceil()];
        }
        let spacing = (range[1] - range[0]) / tick_count.max(2.0);
        let ticks = Ticks::with_spacing(if is_log { spacing.max(1.0) } else { spacing }, range);
        let label = |value: f64| if is_log { format!("1e{}", ticks.label(value)) } else { ticks.label(value) };
        Self { is_log, range, ticks: ticks.values().map(|value| (value, label(value))).collect() }
    }
}
