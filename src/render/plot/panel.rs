//! [`Panel`], the curves that share a pair of axes. [`panels`] sorts a chart's curves into them.

use super::axis::Axis;
use super::chart::Chart;
use super::curve::{Abscissa, Curve, Style};
use crate::canvas::Color;
use crate::world::palette;
use indexmap::IndexMap;
use std::collections::BTreeMap;

/// The room that is left around the points, as a fraction of their range.
const MARGINS: [f64; 2] = [0.03, 0.06];

pub struct Panel<'a> {
    pub abscissa: &'a Abscissa,
    pub curves: Vec<(&'a Curve, Color)>,
}

/// Traces share a panel only if they share their x. A given curve joins the traces of a panel that it names.
pub fn panels(chart: &Chart) -> Vec<Panel<'_>> {
    let mut traced = BTreeMap::new();
    for curve in chart.curves().filter(|curve| curve.abscissa != Abscissa::Given) {
        traced.entry(curve.look.panel.as_deref()).or_insert(&curve.abscissa);
    }
    traced.remove(&None);
    let mut panels = IndexMap::new();
    for (number, curve) in chart.curves().enumerate() {
        let name = curve.look.panel.as_deref();
        let abscissa = match &curve.abscissa {
            Abscissa::Given => traced.get(&name).copied().unwrap_or(&curve.abscissa),
            own => own,
        };
        let panel =
            panels.entry((name.unwrap_or_default(), abscissa)).or_insert(Panel { abscissa, curves: Vec::new() });
        panel.curves.push((curve, curve.look.color.unwrap_or(palette(number))));
    }
    panels.into_values().collect()
}

impl Panel<'_> {
    fn curves(&self) -> impl Iterator<Item = &Curve> {
        self.curves.iter().map(|(curve, _)| *curve)
    }

    /// `side` is 0 for x, and 1 for y.
    pub fn label(&self, side: usize) -> Option<&str> {
        self.curves().find_map(|curve| curve.look.labels[side].as_deref()).or(match self.abscissa {
            Abscissa::Time if side == 0 => Some("time (s)"),
            Abscissa::Trace(name) if side == 0 => Some(name),
            _ => None,
        })
    }

    fn is_log(&self, side: usize) -> bool {
        self.curves().any(|curve| curve.look.is_log[side])
    }

    /// Panels against time have one range, and those that follow each other have one row of labels.
    pub fn shares_x_with(&self, other: &Self) -> bool {
        [self, other].iter().all(|panel| *panel.abscissa == Abscissa::Time)
            && (self.label(0), self.is_log(0)) == (other.label(0), other.is_log(0))
    }

    /// Spans all the `panels`, which must not be empty.
    pub fn x_axis(panels: &[Self]) -> Axis {
        let curves = || panels.iter().flat_map(Self::curves);
        let has_dots = curves().any(|curve| curve.look.style == Style::Dots);
        let margin = if has_dots || matches!(panels[0].abscissa, Abscissa::Trace(_)) { MARGINS[0] } else { 0.0 };
        Axis::new(curves().flat_map(Curve::points).map(|[x, _]| x), panels[0].is_log(0), margin)
    }

    pub fn y_axis(&self) -> Axis {
        let has_bars = self.curves().any(|curve| curve.look.style == Style::Bars);
        let values = || {
            self.curves().flat_map(|curve| {
                let errors = curve.errors.iter().copied().chain(std::iter::repeat(0.0));
                let points = curve.points().zip(errors).filter(|([x, _], _)| x.is_finite());
                points.flat_map(|([_, y], error)| [y - error, y, y + error])
            })
        };
        let mut axis = Axis::new(values().chain(has_bars.then_some(0.0)), self.is_log(1), MARGINS[1]);
        if has_bars && !values().any(|y| y < 0.0) {
            axis.start_at_zero();
        }
        axis
    }
}
