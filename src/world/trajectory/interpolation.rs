//! `Trajectory::value_at` interpolates between a trajectory's keys, which may be numbers, vectors, colours, lists or
//! pictures.

use super::{Repeat, Trajectory};
use crate::canvas::Color;
use crate::world::props::Value;
use crate::world::props::types::vector;

/// The weighted sum of the values, or `None` unless they are all of one type that can be interpolated.
fn blend(terms: &[(&Value, f64)]) -> Option<Value> {
    fn each<'a, T>(terms: &[(&'a Value, f64)], take: impl Fn(&'a Value) -> Option<T>) -> Option<Vec<(T, f64)>> {
        terms.iter().map(|&(value, weight)| Some((take(value)?, weight))).collect()
    }
    Some(match terms[0].0 {
        Value::Int(_) | Value::Number(_) => {
            Value::Number(each(terms, Value::number)?.iter().map(|(x, weight)| x * weight).sum())
        }
        Value::Vector(_) => Value::Vector(each(terms, vector)?.iter().map(|(at, weight)| at * *weight).sum()),
        Value::Color(_) => {
            let colors = each(terms, |value| if let Value::Color(color) = value { Some(*color) } else { None })?;
            let [r, g, b, alpha] = [0, 1, 2, 3]
                .map(|channel| colors.iter().map(|(color, weight)| color.to_array()[channel] * weight).sum());
            Value::Color(Color {
                rgb: [r, g, b],
                alpha: colors.iter().any(|(color, _)| color.alpha.is_some()).then_some(alpha),
            })
        }
        Value::List(first) => {
            let lists = each(terms, |value| Some(value.items()).filter(|items| items.len() == first.len()))?;
            let item = |index: usize| {
                blend(&lists.iter().map(|(items, weight)| (&items[index], *weight)).collect::<Vec<_>>())
                    .unwrap_or(first[index].clone())
            };
            Value::List((0..first.len()).map(item).collect())
        }
        Value::Picture(_) => {
            let pictures = each(terms, |value| if let Value::Picture(picture) = value { Some(picture) } else { None })?;
            let (first, weight) = pictures[0];
            let start = first.combine(first, |level, _| level * weight as f32);
            Value::picture(
                pictures[1..].iter().fold(start, |sum, (picture, weight)| {
                    sum.combine(picture, |sum, level| sum + level * *weight as f32)
                }),
            )
        }
        _ => return None,
    })
}

impl Trajectory {
    /// Interpolates between the keys, linearly or with a Catmull-Rom spline (Catmull and Rom 1974, "A class of local
    /// interpolating splines"). `progress` may lie outside 0..1 where an easing overshoots.
    pub fn value_at(&self, progress: f64, is_smooth: bool) -> Value {
        let (times, last) = (&self.times, self.keys.len() - 1);
        let progress = if times[0] > 0.0 { progress.max(times[0]) } else { progress };
        let from = times.partition_point(|&time| time <= progress + 1e-12).clamp(1, last) - 1;
        let span = times[from + 1] - times[from];
        let t = (progress - times[from]) / span;
        let mut terms = vec![(from, 1.0 - t), (from + 1, t)];
        if is_smooth {
            let ease = t * t * (3.0 - 2.0 * t);
            terms = vec![(from, 1.0 - ease), (from + 1, ease)];
            for (key, weight) in [(from, t * (1.0 - t) * (1.0 - t)), (from + 1, t * t * (t - 1.0))] {
                let (before, after, interval) = match (key.saturating_sub(1), (key + 1).min(last)) {
                    _ if key % last == 0 && self.repeat == Repeat::Loop && self.is_closed() => {
                        (last - 1, 1, 1.0 - times[last - 1] + times[1] - times[0])
                    }
                    (before, after) => (before, after, times[after] - times[before]),
                };
                terms.extend([(after, weight * span / interval), (before, -weight * span / interval)]);
            }
        }
        let terms: Vec<(&Value, f64)> =
            terms.into_iter().filter(|term| term.1 != 0.0).map(|(key, weight)| (&self.keys[key], weight)).collect();
        let reached = &self.keys[from + usize::from(t >= 1.0 - 1e-9)];
        Some(&terms).filter(|_| !self.is_stepped).and_then(|terms| blend(terms)).unwrap_or_else(|| reached.clone())
    }
}
