//! Trajectories: keys for one property, and the values between them.

use super::props::types::{COLOR, Type, vector};
use super::props::{Place, TABLE, Value};
use super::{Refusal, ScriptValue, World};
use crate::canvas::Color;

#[derive(Clone, Debug, PartialEq)]
pub enum Law {
    Linear,
    Accelerating,
    Slowing,
    Eased,
    Closure(ScriptValue),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Repeat {
    Never,
    Loop,
    Bounce,
}

#[derive(Clone, Debug)]
pub struct Trajectory {
    pub place: Place,
    /// An index into the table of properties.
    pub prop: usize,
    keys: Vec<Value>,
    /// When each key is reached, as a part of the duration. They rise, and the last is 1.
    pub times: Vec<f64>,
    pub duration: f64,
    pub law: Law,
    pub is_smooth: bool,
    pub repeat: Repeat,
    pub elapsed: f64,
    /// How far through its keys the last frame took it.
    pub reached: Option<f64>,
    /// Whether the property takes whole numbers only, and so jumps from key to key.
    is_stepped: bool,
}

impl Law {
    /// `None` for a closure, which only the script layer can call.
    pub fn apply(&self, t: f64) -> Option<f64> {
        match self {
            Self::Linear => Some(t),
            Self::Accelerating => Some(t * t),
            Self::Slowing => Some(t * (2.0 - t)),
            Self::Eased => Some(t * t * (3.0 - 2.0 * t)),
            Self::Closure(_) => None,
        }
    }
}

/// Σ weight·value, if they are all of one kind that has values in between.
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
    /// Refuses a key that the property would not take.
    pub fn new(world: &World, place: Place, prop: usize, keys: Vec<Value>) -> Result<Self, Refusal> {
        let entry = &TABLE.props[prop];
        keys.iter().try_for_each(|key| entry.prepare(world, place, key).map(drop))?;
        let present = entry.read_for_update(world, place)?;
        // A key may be spelt in any way that the property takes, but only like ones can be blended.
        let alike = |key: Value| match (&present, &key) {
            (Value::Picture(_), Value::Handle(image)) => {
                Value::picture(world.images[*image].read(crate::canvas::Layer::Color))
            }
            (Value::Color(_) | Value::Picture(_), _) => COLOR.parse(&key, world).map_or(key, Value::Color),
            (Value::Vector(_), Value::Int(_) | Value::Number(_)) if entry.addend == super::props::Addend::AboutZ => {
                Value::Vector(crate::math::Vec3::z() * key.number().unwrap_or(0.0))
            }
            (Value::Vector(_), _) => vector(&key).map_or(key, Value::Vector),
            _ => key,
        };
        let mut keys: Vec<Value> = keys.into_iter().map(alike).collect();
        if let Some(Value::Picture(picture)) = keys.iter().find(|key| matches!(key, Value::Picture(_))).cloned() {
            let filled = |key| {
                if let Value::Color(color) = key {
                    Value::picture(crate::canvas::Picture::filled(picture.size, color))
                } else {
                    key
                }
            };
            keys = keys.into_iter().map(filled).collect();
        }
        let times = (0..keys.len()).map(|index| index as f64 / (keys.len() - 1) as f64).collect();
        let is_stepped = matches!(present, Value::Int(_) | Value::Bool(_));
        Ok(Self {
            place,
            prop,
            keys,
            times,
            duration: 1.0,
            law: Law::Linear,
            is_smooth: false,
            repeat: Repeat::Never,
            elapsed: 0.0,
            reached: None,
            is_stepped,
        })
    }

    pub fn is_over(&self) -> bool {
        self.repeat == Repeat::Never && self.elapsed >= self.duration * (1.0 - 1e-9)
    }

    /// How far through its keys it is, from 0 to 1, as a frame of `dt` seconds begins and as it ends.
    pub fn parts(&self, dt: f64) -> [f64; 2] {
        let snapped = |laps: f64| if (laps - laps.round()).abs() < 1e-9 { laps.round() } else { laps };
        let [from, to] = [self.elapsed, self.elapsed + dt].map(|time| snapped(time / self.duration));
        match self.repeat {
            Repeat::Never => [from.min(1.0), to.min(1.0)],
            Repeat::Bounce => [from, to].map(|laps| 1.0 - (laps % 2.0 - 1.0).abs()),
            // A lap ends on its last key. A frame across the jump back begins at the first, unless there is no jump.
            Repeat::Loop if self.is_closed() => [from.fract(), to - (to.ceil() - 1.0)],
            Repeat::Loop => [from, to].map(|laps| (laps - (to.ceil() - 1.0)).max(0.0)),
        }
    }

    fn is_closed(&self) -> bool {
        self.keys[0].numbers().is_some_and(|first| Some(first) == self.keys[self.keys.len() - 1].numbers())
    }

    /// `part` may lie beyond 0 and 1, where a law overshoots. A spline is Catmull and Rom's.
    pub fn value_at(&self, part: f64, is_smooth: bool) -> Value {
        let (times, last) = (&self.times, self.keys.len() - 1);
        let part = if times[0] > 0.0 { part.max(times[0]) } else { part };
        let from = times.partition_point(|&time| time <= part + 1e-12).clamp(1, last) - 1;
        let span = times[from + 1] - times[from];
        let t = (part - times[from]) / span;
        let mut terms = vec![(from, 1.0 - t), (from + 1, t)];
        if is_smooth {
            let ease = t * t * (3.0 - 2.0 * t);
            terms = vec![(from, 1.0 - ease), (from + 1, ease)];
            for (key, weight) in [(from, t * (1.0 - t) * (1.0 - t)), (from + 1, t * t * (t - 1.0))] {
                let (before, after, gap) = match (key.saturating_sub(1), (key + 1).min(last)) {
                    _ if key % last == 0 && self.repeat == Repeat::Loop && self.is_closed() => {
                        (last - 1, 1, 1.0 - times[last - 1] + times[1] - times[0])
                    }
                    (before, after) => (before, after, times[after] - times[before]),
                };
                terms.extend([(after, weight * span / gap), (before, -weight * span / gap)]);
            }
        }
        let terms: Vec<(&Value, f64)> =
            terms.into_iter().filter(|term| term.1 != 0.0).map(|(key, weight)| (&self.keys[key], weight)).collect();
        let reached = &self.keys[from + usize::from(t >= 1.0 - 1e-9)];
        Some(&terms).filter(|_| !self.is_stepped).and_then(|terms| blend(terms)).unwrap_or_else(|| reached.clone())
    }
}

impl World {
    /// Where a spline overshoots what the property allows, the straight line serves; and where that does, the end.
    pub fn write_trajectory(&mut self, trajectory: super::Handle, part: f64) -> Result<(), Refusal> {
        let Some(it) = self.trajectories.get(trajectory) else { return Ok(()) };
        let attempt =
            |part: f64, is_smooth: bool| TABLE.props[it.prop].prepare(self, it.place, &it.value_at(part, is_smooth));
        let change = attempt(part, it.is_smooth).or_else(|_| attempt(part.clamp(0.0, 1.0), false))?;
        change(self);
        Ok(())
    }
}
