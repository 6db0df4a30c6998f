//! [`Axis`], the range and the ticks of one side of a panel.

use super::super::ticks::Ticks;

/// Larger values are not drawn, since the length of their range could overflow.
const MAX_VALUE: f64 = 1e300;
/// A step is at most 1.8 times the spacing that was asked for, so this count gives two labels or more.
const SURE_COUNT: f64 = 3.6;

pub struct Axis {
    is_log: bool,
    /// On a logarithmic axis these are exponents of ten.
    range: [f64; 2],
}

/// A line of the grid.
pub struct Tick {
    /// From 0 at the start of the axis to 1 at its end.
    pub place: f64,
    /// A tick between two powers of ten may have none.
    pub label: Option<String>,
}

fn scaled(value: f64, is_log: bool) -> f64 {
    match value.abs() < MAX_VALUE {
        true if is_log => libm::log10(value),
        true => value,
        false => f64::NAN,
    }
}

/// Writes `digit` × 10^`exponent`.
fn power_label(digit: u8, exponent: f64) -> String {
    let text = format!("{digit}e{exponent}");
    match text.parse::<f64>() {
        Ok(value) if (-3.0..=4.0).contains(&exponent) => value.to_string(),
        _ => text.replace('-', "−"),
    }
}

impl Axis {
    /// Spans the values, and the fraction `margin` more at each end. The range is never empty.
    pub fn new(values: impl Iterator<Item = f64>, is_log: bool, margin: f64) -> Self {
        let values = values.map(|value| scaled(value, is_log)).filter(|value| value.is_finite());
        let extremes = values.map(|x| [x; 2]).reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]);
        let [low, high] = extremes.unwrap_or([0.0, 1.0]);
        let size = low.abs().max(high.abs());
        let padding = if high - low > 1e-9 * size {
            margin * (high - low)
        } else if size > 0.0 && !is_log {
            0.1 * size
        } else {
            1.0
        };
        Self { is_log, range: [low - padding, high + padding] }
    }

    /// Drops the margin below 0, so that bars stand on the axis.
    pub fn start_at_zero(&mut self) {
        if !self.is_log {
            self.range[0] = 0.0;
        }
    }

    /// Returns where a value lies, from 0 at the start to 1 at the end. It is not finite if it cannot be drawn.
    pub fn place(&self, value: f64) -> f64 {
        self.fraction(scaled(value, self.is_log))
    }

    fn fraction(&self, scaled: f64) -> f64 {
        (scaled - self.range[0]) / (self.range[1] - self.range[0])
    }

    /// Returns ticks of which about `count` have labels. It takes two of those to read off a value.
    pub fn ticks(&self, count: f64) -> Vec<Tick> {
        let ticks = self.spaced_ticks(count.max(2.0));
        let has_scale = ticks.iter().filter(|tick| tick.label.is_some()).count() >= 2;
        if has_scale { ticks } else { self.spaced_ticks(SURE_COUNT) }
    }

    fn spaced_ticks(&self, count: f64) -> Vec<Tick> {
        let length = self.range[1] - self.range[0];
        let tick = |scaled: f64, label: Option<String>| Tick { place: self.fraction(scaled), label };
        if !self.is_log || length < 1.0 {
            let range = if self.is_log { self.range.map(libm::exp10) } else { self.range };
            let ticks = Ticks::with_spacing((range[1] - range[0]) / count, range);
            return ticks
                .values()
                .map(|value| Tick { place: self.place(value), label: Some(ticks.label(value)) })
                .collect();
        }
        if length > count {
            let ticks = Ticks::with_spacing(length / count, self.range);
            return ticks.values().map(|exponent| tick(exponent, Some(power_label(1, exponent)))).collect();
        }
        let labelled: &[u8] = if 2.5 * length <= count || length < 2.0 { &[1, 2, 5] } else { &[1] };
        let exponents = (self.range[0].floor() as i32..=self.range[1].floor() as i32).map(f64::from);
        let digits = exponents.flat_map(|exponent| (1..=9u8).map(move |digit| (digit, exponent)));
        let ticks = digits.map(|(digit, exponent)| {
            tick(exponent + libm::log10(digit.into()), labelled.contains(&digit).then(|| power_label(digit, exponent)))
        });
        ticks.filter(|tick| (0.0..=1.0).contains(&tick.place)).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn even_the_shortest_axis_has_two_labels() {
        for case in 0..4000 {
            let (low, is_log) = (libm::pow(1.13, f64::from(case % 40)), case >= 2000);
            let span = libm::pow(1.01, f64::from(case / 40 % 50 + 1).powi(2));
            let axis = Axis::new([low, low * span].into_iter(), is_log, 0.05);
            let labels = axis.ticks(1.0).into_iter().filter_map(|tick| tick.label).count();
            assert!((2..=7).contains(&labels), "{labels} from {low} to {}, log: {is_log}", low * span);
        }
    }
}
