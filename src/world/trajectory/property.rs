//! Connects a trajectory to the property table. `Trajectory::new` checks the keys, and `World::write_trajectory` writes
//! a value.

use super::{Easing, Repeat, Trajectory};
use crate::base::math::Vec3;
use crate::canvas::{Color, Picture};
use crate::world::props::types::{COLOR, ValueType, vector};
use crate::world::props::{Conversion, PROP_TABLE, PerPixel, PropTarget, Value};
use crate::world::{Handle, World, WorldError};

impl Trajectory {
    /// Fails if the property would not accept one of the keys.
    pub fn new(world: &World, target: PropTarget, prop: usize, keys: Vec<Value>) -> Result<Self, WorldError> {
        let entry = &PROP_TABLE.props[prop];
        if matches!(entry.conversion, Conversion::Pixels(_)) && keys.iter().any(|key| matches!(key, Value::Other(_))) {
            let reason = "must be a value; make a picture of a closure with `picture(width, height, closure)`";
            return Err(WorldError::Invalid(format!("each key of a trajectory of {} {reason}", entry.phrase(target))));
        }
        keys.iter().try_for_each(|key| entry.prepare(world, target, key).map(drop))?;
        let current = entry.read_for_update(world, target)?;
        // A key may be written in any form that the property accepts, but only values of one type can be blended. So
        // convert each key to the type that the property reads as.
        let normalize = |key: Value| match (&current, &key) {
            (Value::Picture(_), Value::Handle(image)) => Value::picture(world.images[*image].look()),
            (Value::Picture(_), _) if matches!(entry.conversion, Conversion::Pixels(PerPixel::Vector(_))) => {
                key.number().map(|_| Vec3::zeros()).or_else(|| vector(&key)).map_or(key, Value::Vector)
            }
            (Value::Color(_) | Value::Picture(_), _) => COLOR.parse(&key, world).map_or(key, Value::Color),
            (Value::Vector(_), Value::Int(_) | Value::Number(_))
                if entry.add_mode == crate::world::props::AddMode::AboutZ =>
            {
                Value::Vector(Vec3::z() * key.number().unwrap_or(0.0))
            }
            (Value::Vector(_), _) => vector(&key).map_or(key, Value::Vector),
            _ => key,
        };
        let mut keys: Vec<Value> = keys.into_iter().map(normalize).collect();
        if let Some(Value::Picture(picture)) = keys.iter().find(|key| matches!(key, Value::Picture(_))).cloned() {
            let filled = |key| match key {
                Value::Color(color) => Value::picture(Picture::filled(picture.size, color)),
                Value::Vector(vector) => {
                    Value::picture(Picture::filled(picture.size, Color { rgb: vector.into(), alpha: None }))
                }
                _ => key,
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
