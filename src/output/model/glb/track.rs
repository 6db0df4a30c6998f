//! [`Track`] follows one value through the frames, and has keys only where that changes. [`Placement`] does so for a
//! node's position and rotation.

use super::document::{Document, FLOAT, List, Usage, accessor, bytes_of, narrow};
use crate::base::math::Pose;
use serde_json::{Value, json};
use std::ops::Range;

/// A movement of less than this part of an object's size makes no key, so that the solver's last tremors count as rest.
pub const REST_TOLERANCE: f32 = 2e-5;
/// A body that is put on the ground sinks into it a little. One that never moves by more than this part of its size
/// has no keys at all.
const SETTLING: f32 = 1e-3;

/// The most bytes of JSON that one channel of the animation takes, with its sampler, accessors and views.
pub const CHANNEL_BYTES: u64 = 600;

/// What a channel moves.
pub enum Target {
    Node(usize, &'static str),
    /// Any property, by its JSON pointer.
    Pointer(String),
}

/// The accessors of a channel's times and values.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Keys {
    input: usize,
    output: usize,
}

impl Keys {
    pub fn new(document: &mut Document, times: &[f32], output: &Value) -> Self {
        let view = document.view(Usage::Times, bytes_of(times, f32::to_le_bytes));
        let mut input = accessor(view, FLOAT, 1, times.len());
        (input["min"], input["max"]) = (json!([times.first()]), json!([times.last()]));
        Self { input: document.share(List::Accessors, &input), output: document.share(List::Accessors, output) }
    }

    /// `values` holds `width` floats for each time.
    pub fn dense(document: &mut Document, times: &[f32], width: usize, values: Vec<u8>) -> Self {
        let view = document.view(Usage::Keys, values);
        Self::new(document, times, &accessor(view, FLOAT, width, times.len()))
    }

    pub fn play(self, document: &mut Document, target: Target, interpolation: &str) {
        let sampler = json!({ "input": self.input, "output": self.output, "interpolation": interpolation });
        let target = match target {
            Target::Node(node, path) => json!({ "node": node, "path": path }),
            Target::Pointer(pointer) => {
                let mut target = json!({ "path": "pointer" });
                document.extend(&mut target, "KHR_animation_pointer", json!({ "pointer": pointer }));
                target
            }
        };
        let sampler = document.share(List::AnimationSamplers, &sampler);
        document.push(List::Channels, &json!({ "sampler": sampler, "target": target }));
    }
}

pub struct Track<const N: usize> {
    pub first: [f32; N],
    pub last: [f32; N],
    /// The frames that have keys.
    frames: Vec<Range<usize>>,
    /// The keys' values, as they will be in the file.
    values: Vec<u8>,
}

impl<const N: usize> Track<N> {
    pub fn new(value: [f32; N]) -> Self {
        Self { first: value, last: value, frames: Vec::new(), values: Vec::new() }
    }

    /// Notes the value in a frame, unless it is within `tolerance` of the last one. Frames must ascend.
    pub fn set(&mut self, frame: usize, value: [f32; N], tolerance: f32) {
        if value.iter().zip(&self.last).all(|(new, old)| (new - old).abs() <= tolerance) {
            return;
        }
        // The old value held until the frame before.
        if self.frames.last().is_none_or(|run| run.end < frame) {
            self.add_key(frame - 1, self.last);
        }
        self.add_key(frame, value);
        self.last = value;
    }

    fn add_key(&mut self, frame: usize, value: [f32; N]) {
        match self.frames.last_mut() {
            Some(run) if run.end == frame => run.end += 1,
            _ => self.frames.push(frame..frame + 1),
        }
        // Doubling would take up to twice the memory of the file.
        if self.values.capacity() - self.values.len() < 4 * N {
            self.values.reserve_exact(self.values.len() / 8 + 32 * N);
        }
        self.values.extend_from_slice(value.map(f32::to_le_bytes).as_flattened());
    }

    pub fn has_keys(&self) -> bool {
        !self.frames.is_empty()
    }

    /// The most bytes that it will add to the file.
    pub fn size(&self) -> u64 {
        if self.has_keys() { CHANNEL_BYTES + (self.values.len() / N * (N + 1)) as u64 } else { 0 }
    }

    pub fn times(&self, document: &Document) -> Vec<f32> {
        self.frames.iter().flat_map(|run| &document.times[run.clone()]).copied().collect()
    }

    /// The components of all keys, in order.
    pub fn components(&self) -> impl Iterator<Item = f32> {
        self.values.as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes))
    }

    fn drop_keys_within(&mut self, tolerance: f32) {
        if self.components().zip(self.first.iter().cycle()).all(|(key, first)| (key - first).abs() <= tolerance) {
            *self = Self::new(self.first);
        }
    }

    /// Adds its channel to the animation, if it has keys.
    pub fn write(self, document: &mut Document, target: Target) {
        if self.has_keys() {
            let times = self.times(document);
            Keys::dense(document, &times, N, self.values).play(document, target, "LINEAR");
        }
    }
}

pub struct Placement {
    translation: Track<3>,
    rotation: Track<4>,
}

fn components_of(pose: &Pose) -> ([f32; 3], [f32; 4]) {
    let rotation = pose.rotation.coords.try_normalize(0.0).map_or([0.0, 0.0, 0.0, 1.0], <[f64; 4]>::from);
    (<[f64; 3]>::from(pose.position).map(narrow), rotation.map(narrow))
}

impl Placement {
    pub fn new(pose: &Pose) -> Self {
        let (translation, rotation) = components_of(pose);
        Self { translation: Track::new(translation), rotation: Track::new(rotation) }
    }

    /// `size` is the length beside which a movement counts as small.
    pub fn set(&mut self, frame: usize, pose: &Pose, size: f32) {
        let (translation, rotation) = components_of(pose);
        // The quaternions q and -q are the same rotation. Keys must use the nearer one to take the short way.
        let agreement: f32 = rotation.iter().zip(&self.rotation.last).map(|(new, old)| new * old).sum();
        self.rotation.set(frame, rotation.map(|x| x * agreement.signum()), 0.5 * REST_TOLERANCE);
        self.translation.set(frame, translation, REST_TOLERANCE * size);
    }

    pub fn ignore_settling(&mut self, size: f32) {
        self.translation.drop_keys_within(SETTLING * size);
    }

    pub fn size(&self) -> u64 {
        self.translation.size() + self.rotation.size()
    }

    /// Adds `node` to the scene in this place, and returns its index.
    pub fn write(self, document: &mut Document, mut node: Value) -> usize {
        (node["translation"], node["rotation"]) = (json!(self.translation.first[..]), json!(self.rotation.first[..]));
        let index = document.push(List::Nodes, &node);
        document.roots.push(index);
        self.translation.write(document, Target::Node(index, "translation"));
        self.rotation.write(document, Target::Node(index, "rotation"));
        index
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_stand_only_around_changes() {
        let mut track = Track::new([0.0]);
        for (frame, value) in [0.0, 0.01, 0.0, 1.0, 2.0, 2.0, 2.01, 2.0, 3.0, 3.0].into_iter().enumerate() {
            track.set(frame, [value], 0.1);
        }
        assert_eq!(track.frames, [2..5, 7..9]);
        assert_eq!(track.components().collect::<Vec<_>>(), [0.0, 1.0, 2.0, 2.0, 3.0]);
    }
}
