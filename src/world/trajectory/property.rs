//! Connects a trajectory to the property table. `Trajectory::new` checks the keys, and `World::write_trajectory` writes
//! a value.

use super::{Easing, Repeat, Trajectory};
use crate::world::props::types::{COLOR, ValueType, vector};
use crate::world::props::{PROP_TABLE, PropTarget, Value};
use crate::world::{Handle, World, WorldError};

impl Trajectory {
    /// Fails if the property would not accept one of the keys.
    pub fn new(world: &World, target: PropTarget, prop: usize, keys: Vec<Value>) -> Result<Self, WorldError> {
        let entry = &PROP_TABLE.props[prop];
        keys.iter().try_for_each(|key| entry.prepare(world, target, key).map(drop))?;
        let current = entry.read_for_update(world, target)?;
        // A key may be written in any form that the property accepts, but only values of one type can be blended. So
        // convert each key to the type that the property reads as.
        let normalize = |key: Value| match (&current, &key) {
            (Value::Picture(_), Value::Handle(image)) => {
                Value::picture(world.images[*image].read(crate::canvas::Layer::Color))
            }
            (Value::Color(_) | Value::Picture(_), _) => COLOR.parse(&key, world).map_or(key, Value::Color),
            (Value::Vector(_), Value::Int(_) | Value::Number(_))
                if entry.add_mode == crate::world::props::AddMode::AboutZ =>
            {
                Value::Vector(crate::base::math::Vec3::z() * key.number().unwrap_or(0.0))
            }
            (Value::Vector(_), _) => vector(&key).map_or(key, Value::Vector),
            _ => key,
        };
        let mut keys: Vec<Value> = keys.into_iter().map(normalize).collect();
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
        let is_stepped = matches!(current, Value::Int(_) | Value::Bool(_));
        Ok(Self {
            target,
            prop,
            keys,
            times,
            duration: 1.0,
            easing: Easing::Linear,
            is_smooth: false,
            repeat: Repeat::Never,
            elapsed: 0.0,
            last_progress: None,
            is_stepped,
        })
    }
}

impl World {
    /// Writes the trajectory's value at `progress` to its property. If a spline or an easing overshoots to a value that
    /// the property rejects, it falls back on linear interpolation with the progress clamped to 0..1.
    pub fn write_trajectory(&mut self, trajectory: Handle, progress: f64) -> Result<(), WorldError> {
        let Some(it) = self.trajectories.get(trajectory) else { return Ok(()) };
        let attempt = |progress: f64, is_smooth: bool| {
            PROP_TABLE.props[it.prop].prepare(self, it.target, &it.value_at(progress, is_smooth))
        };
        let change = attempt(progress, it.is_smooth).or_else(|_| attempt(progress.clamp(0.0, 1.0), false))?;
        change(self);
        Ok(())
    }
}
