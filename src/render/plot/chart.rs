//! [`Chart`], all the curves of a run. [`Chart::trace`] adds a value to one, and [`Chart::replace`] sets a whole one.

use super::curve::{Abscissa, Curve, Look};
use indexmap::IndexMap;
use std::collections::{BTreeMap, BTreeSet};

/// When a value was traced.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Moment {
    pub time: f64,
    /// The number of the frame that was running, if any.
    pub frame: Option<u64>,
}

#[derive(Clone, Copy, Debug)]
struct Sample {
    value: f64,
    frame: Option<u64>,
    /// Its number among all the values of the chart.
    serial: u64,
}

#[derive(Clone, Debug, Default)]
struct Entry {
    curve: Curve,
    latest: Option<Sample>,
    /// The serial number of the x in its last point.
    paired_with: Option<u64>,
    /// Whether its last point has an old x or none, which a value of the same frame may yet replace.
    awaits_x: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Chart {
    /// By name, in the order in which they first came.
    entries: IndexMap<String, Entry>,
    /// For each name, the indices of the traces that have been plotted against it.
    followers: BTreeMap<String, BTreeSet<usize>>,
    sample_count: u64,
}

impl Chart {
    pub fn len(&self) -> usize {
        self.entries.len()
    }

    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    pub fn contains(&self, name: &str) -> bool {
        self.entries.contains_key(name)
    }

    pub(super) fn curves(&self) -> impl Iterator<Item = &Curve> {
        self.entries.values().map(|entry| &entry.curve)
    }

    /// Lists each trace that is plotted against a name which was never traced, with that name.
    pub fn unpaired(&self) -> impl Iterator<Item = (&str, &str)> {
        self.entries.iter().filter_map(|(name, entry)| match &entry.curve.abscissa {
            Abscissa::Trace(other) if self.latest(other).is_none() => Some((name.as_str(), other.as_str())),
            _ => None,
        })
    }

    fn latest(&self, name: &str) -> Option<Sample> {
        self.entries.get(name)?.latest
    }

    /// The curve keeps the place, and so the colour, of the one that it replaces.
    pub fn replace(&mut self, name: String, curve: Curve) {
        self.entries.insert(name, Entry { curve, ..Entry::default() });
    }

    /// Adds a value to a trace, and returns its look. A trace keeps its abscissa until it is given another, and then
    /// starts anew.
    pub fn trace(&mut self, name: &str, value: f64, abscissa: Option<&Abscissa>, moment: Moment) -> &mut Look {
        let index = self.index_of_trace(name, abscissa);
        self.sample_count += 1;
        let sample = Sample { value, frame: moment.frame, serial: self.sample_count };
        self.entries[index].latest = Some(sample);
        let x = match &self.entries[index].curve.abscissa {
            Abscissa::Trace(other) => Some(self.latest(other)),
            _ => None,
        };
        match x {
            Some(x) => self.entries[index].pair(sample, x),
            None => self.entries[index].curve.push([moment.time, value]),
        }
        for &follower in self.followers.get(name).into_iter().flatten() {
            self.entries[follower].offer_x(name, sample);
        }
        &mut self.entries[index].curve.look
    }

    fn index_of_trace(&mut self, name: &str, abscissa: Option<&Abscissa>) -> usize {
        let old = self.entries.get_full(name).map(|(index, _, entry)| (index, &entry.curve));
        let old = old.filter(|(_, curve)| curve.abscissa != Abscissa::Given);
        if let Some((index, _)) = old.filter(|(_, curve)| abscissa.is_none_or(|wanted| *wanted == curve.abscissa)) {
            return index;
        }
        let look = old.map(|(_, curve)| curve.look.clone()).unwrap_or_default();
        let curve = Curve::traced(name.into(), look, abscissa.cloned().unwrap_or_default());
        let (index, _) = self.entries.insert_full(name.into(), Entry { curve, ..Entry::default() });
        if let Some(Abscissa::Trace(other)) = abscissa {
            self.followers.entry(other.clone()).or_default().insert(index);
        }
        index
    }
}

impl Entry {
    /// Adds a point with the latest x. The two traces may come in either order, so a fresher x may follow.
    fn pair(&mut self, y: Sample, x: Option<Sample>) {
        let is_fresh = |x: Sample| Some(x.serial) != self.paired_with && (y.frame.is_none() || x.frame == y.frame);
        self.awaits_x = !x.is_some_and(is_fresh);
        self.paired_with = x.map(|x| x.serial);
        self.curve.push([x.map_or(f64::NAN, |x| x.value), y.value]);
    }

    fn offer_x(&mut self, name: &str, x: Sample) {
        let is_wanted = self.awaits_x
            && self.latest.is_some_and(|y| y.frame == x.frame)
            && matches!(&self.curve.abscissa, Abscissa::Trace(other) if other == name);
        if let Some(point) = self.curve.last_mut().filter(|_| is_wanted) {
            (point[0], self.paired_with, self.awaits_x) = (x.value, Some(x.serial), false);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Traces each name with its value in its frame, and returns the points of "v" against "x".
    fn pairs(calls: &[(&str, f64, Option<u64>)]) -> Vec<[f64; 2]> {
        let (mut chart, against) = (Chart::default(), Abscissa::Trace("x".into()));
        for &(name, value, frame) in calls {
            chart.trace(name, value, (name == "v").then_some(&against), Moment { time: 0.0, frame });
        }
        chart.entries["v"].curve.points().collect()
    }

    #[test]
    fn two_traces_pair_up_in_either_order_within_frames_and_between_them() {
        for [a, b] in [[Some(0), Some(1)], [None, None]] {
            let expected = [[1.0, 10.0], [2.0, 20.0]];
            assert_eq!(pairs(&[("x", 1.0, a), ("v", 10.0, a), ("x", 2.0, b), ("v", 20.0, b)]), expected);
            assert_eq!(pairs(&[("v", 10.0, a), ("x", 1.0, a), ("v", 20.0, b), ("x", 2.0, b)]), expected);
        }
    }

    #[test]
    fn a_value_takes_the_x_of_its_own_frame_or_else_the_latest() {
        assert_eq!(pairs(&[("x", 1.0, Some(0)), ("v", 20.0, Some(1)), ("x", 2.0, Some(1))]), [[2.0, 20.0]]);
        assert_eq!(pairs(&[("x", 1.0, Some(0)), ("v", 20.0, Some(1)), ("x", 3.0, Some(2))]), [[1.0, 20.0]]);
    }
}
