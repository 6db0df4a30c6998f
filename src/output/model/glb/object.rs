//! An [`Object`] follows one part of a scene through all frames, and becomes a node.
//!
//! If one mesh cannot show it throughout, each mesh goes to a child of that node. Core glTF cannot hide a node, so one
//! that is not to be seen has a scale of 0.

use super::clip::{Clip, StoredClip};
use super::document::{Document, List, bytes_of};
use super::parts::Part;
use super::track::{CHANNEL_BYTES, Keys, Placement, REST_TOLERANCE, Target, Track};
use indexmap::IndexMap;
use serde_json::{Value, json};
use std::ops::Range;

/// The most bytes of JSON that a node takes, with a mesh and a material of its own but without its name.
const NODE_BYTES: u64 = 1000;

pub struct Object {
    name: String,
    placement: Placement,
    scale: Track<3>,
    /// The length beside which its movements count as small.
    extent: f32,
    /// `None` while it is not seen.
    clip: Option<Box<Clip>>,
    /// The frames in which each finished clip shows.
    clips: IndexMap<StoredClip, Vec<Range<usize>>>,
    /// The number of those runs of frames.
    run_count: u64,
    pub last_frame: usize,
}

impl Object {
    pub fn new(name: String, part: &Part) -> Self {
        let (placement, scale) = (Placement::new(&part.pose), Track::new(part.scale));
        Self { name, placement, scale, extent: 0.0, clip: None, clips: IndexMap::new(), run_count: 0, last_frame: 0 }
    }

    pub fn is_seen(&self) -> bool {
        self.clip.is_some()
    }

    pub fn show(&mut self, document: &mut Document, frame: usize, part: Part) {
        let least_scale = part.scale.into_iter().fold(f32::MAX, f32::min);
        // A plane is as large as the view makes it, so sizes count only up to a metre.
        self.extent = (part.mesh.radius() * least_scale).min(1.0);
        self.placement.set(frame, &part.pose, self.extent);
        self.scale.set(frame, part.scale, REST_TOLERANCE * least_scale);
        match &mut self.clip {
            Some(clip) if clip.can_show(&part.mesh, &part.finish) => {
                clip.set(document, frame, part.mesh, &part.factors)
            }
            _ => {
                self.hide(document);
                self.clip = Some(Box::new(Clip::new(document, frame, part.mesh, part.finish, &part.factors)));
            }
        }
        self.last_frame = frame;
    }

    /// Ends its clip after the last frame in which it was shown.
    pub fn hide(&mut self, document: &mut Document) {
        let Some(clip) = self.clip.take() else { return };
        let frames = clip.first_frame..self.last_frame + 1;
        let runs = self.clips.entry(clip.finish(document)).or_default();
        match runs.last_mut() {
            Some(run) if run.end == frames.start => run.end = frames.end,
            _ => runs.push(frames),
        }
        self.run_count += 1;
    }

    /// The most bytes that writing it will add to the file.
    pub fn size(&self) -> u64 {
        let nodes = (1 + self.clips.len() as u64) * (NODE_BYTES + CHANNEL_BYTES + self.name.len() as u64);
        let keys = self.placement.size() + self.scale.size() + 32 * self.run_count;
        nodes + keys + self.clip.as_ref().map_or(0, |clip| clip.size())
    }

    pub fn write(mut self, document: &mut Document) {
        self.hide(document);
        self.placement.ignore_settling(self.extent);
        let Self { name, placement, scale, clips, .. } = self;
        let frame_count = document.times.len();
        let only =
            clips.first().filter(|(_, runs)| clips.len() == 1 && !(scale.has_keys() && blinks(runs, frame_count)));
        let node = if let Some((clip, runs)) = only {
            let node = placement.write(document, node_of(&name, clip, runs, scale.first));
            play(document, node, clip, runs, scale.first);
            node
        } else {
            let child = |(number, (clip, runs)): (usize, (&StoredClip, &Vec<Range<usize>>))| {
                let node =
                    document.push(List::Nodes, &node_of(&format!("{name}.{:04}", number + 1), clip, runs, [1.0; 3]));
                play(document, node, clip, runs, [1.0; 3]);
                node
            };
            let children: Vec<usize> = clips.iter().enumerate().map(child).collect();
            placement.write(document, json!({ "name": name, "scale": scale.first, "children": children }))
        };
        scale.write(document, Target::Node(node, "scale"));
    }
}

/// Whether there is a frame outside the runs.
fn blinks(runs: &[Range<usize>], frame_count: usize) -> bool {
    runs[0] != (0..frame_count)
}

/// Describes a node as it is in the first frame.
fn node_of(name: &str, clip: &StoredClip, runs: &[Range<usize>], scale: [f32; 3]) -> Value {
    json!({ "name": name, "mesh": clip.mesh, "scale": if runs[0].start == 0 { scale } else { [0.0; 3] } })
}

/// Adds the channels that morph a node and hide it.
fn play(document: &mut Document, node: usize, clip: &StoredClip, runs: &[Range<usize>], scale: [f32; 3]) {
    if let Some(weights) = clip.weights {
        weights.play(document, Target::Node(node, "weights"), "LINEAR");
    }
    let frame_count = document.times.len();
    if !blinks(runs, frame_count) {
        return;
    }
    let hidden_start = (runs[0].start > 0).then_some((0, [0.0; 3]));
    let changes = runs.iter().flat_map(|run| [(run.start, scale), (run.end, [0.0; 3])]);
    // A change falls halfway between two frames, where neither rounding nor motion blur can move it across one.
    let time_before = |frame: usize| document.times[frame.saturating_sub(1)].midpoint(document.times[frame]);
    let keys = hidden_start.into_iter().chain(changes).filter(|&(frame, _)| frame < frame_count);
    let (times, scales): (Vec<f32>, Vec<[f32; 3]>) = keys.map(|(frame, scale)| (time_before(frame), scale)).unzip();
    let keys = Keys::dense(document, &times, 3, bytes_of(scales.as_flattened(), f32::to_le_bytes));
    keys.play(document, Target::Node(node, "scale"), "STEP");
}
