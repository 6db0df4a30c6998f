//! [`Animation`] gathers the frames of a run, and writes them as one glTF file.

use super::camera::CameraTracks;
use super::document::{Document, MAX_BYTES, narrow};
use super::light::LightTracks;
use super::object::Object;
use super::parts::{PartMaker, Piece};
use crate::base::files::Files;
use crate::canvas::{Color, Size};
use crate::render::scene::{ItemId, Lights, Scene};
use crate::render::{Camera, Orbit};
use crate::world::{LightSource, World};
use bytesize::ByteSize;
use indexmap::IndexMap;
use serde_json::{Value, json};
use std::collections::VecDeque;
use std::io;
use std::path::Path;

/// The growth of the file is judged from this many of the latest frames.
const RECENT_FRAMES: usize = 8;
/// The final size is not foretold until the frames have added this many bytes, because a script that asks for very
/// many frames often means to `stop()` long before.
const FORECAST_BYTES: u64 = 32 << 20;
/// Room for what no object counts: the headers, and the entries of the cameras and the lights.
const SPARE_BYTES: u64 = 1 << 20;

#[derive(Default)]
pub struct Animation {
    document: Document,
    maker: PartMaker,
    objects: IndexMap<(ItemId, Piece), Object>,
    /// The indices of the objects in the latest frame.
    seen: Vec<usize>,
    /// The sum of the sizes of all other objects.
    hidden_size: u64,
    /// By whether they are orthographic. A camera of glTF cannot change its projection.
    cameras: IndexMap<bool, CameraTracks>,
    /// By whether they are suns, and by their place among the lights of that kind.
    lights: IndexMap<(bool, usize), LightTracks>,
    /// The time of the next frame.
    time: f64,
    /// What glTF has no words for, as it is in the first frame.
    extras: Value,
    /// The size after the first frame, and after each of the latest ones.
    first_size: u64,
    sizes: VecDeque<u64>,
}

impl Animation {
    /// Adds the world as a frame of this size would show it, for so many seconds. `frames_to_come` are those that the
    /// run means to add after this one. If the file has no room for them, this fails and adds nothing.
    pub fn add_frame(&mut self, world: &World, size: Size, seconds: f64, frames_to_come: u64) -> io::Result<()> {
        self.check_room(frames_to_come)?;
        let scene = Scene::new(world, &[], Color::grey(0.0), None);
        let camera = Camera::new(&world.camera_setup(), size, &Orbit::default());
        let mut parts = Vec::with_capacity(scene.items.len());
        for item in &scene.items {
            let own = self.maker.parts_of(&mut self.document, item, &camera)?;
            parts.extend(own.into_iter().map(|part| (item.id, part)));
        }
        self.maker.end_frame();

        let frame = self.start_frame(seconds);
        if frame == 0 {
            let (fps, ambient) = (1.0 / seconds, ambient_light(&scene.lights));
            self.extras = json!({ "fps": fps, "width": size.width, "height": size.height, "ambient": ambient });
        }
        for (id, part) in parts {
            let entry = self.objects.entry((id, part.piece));
            let index = entry.index();
            let object = entry.or_insert_with(|| {
                let object = Object::new(name_of(world, id, part.piece), &part);
                self.hidden_size += object.size();
                object
            });
            if !object.is_seen() {
                self.hidden_size -= object.size();
                self.seen.push(index);
            }
            object.show(&mut self.document, frame, part);
        }
        self.hide_the_absent(frame);
        self.cameras.entry(camera.is_ortho).or_insert_with(|| CameraTracks::new(&camera)).set(frame, &camera);
        self.set_lights(frame, &scene.lights, &camera);
        self.note_size();
        Ok(())
    }

    /// Returns the number of the new frame.
    fn start_frame(&mut self, seconds: f64) -> usize {
        let times = &mut self.document.times;
        // Keys must ascend, with room between them for those that hide and show.
        let earliest = times.last().map_or(0.0, |last| last.next_up().next_up());
        times.push(narrow(self.time).max(earliest));
        self.time += seconds;
        times.len() - 1
    }

    fn hide_the_absent(&mut self, frame: usize) {
        self.seen.retain(|&index| {
            let object = &mut self.objects[index];
            if object.last_frame < frame {
                object.hide(&mut self.document);
                self.hidden_size += object.size();
            }
            object.is_seen()
        });
    }

    fn set_lights(&mut self, frame: usize, lights: &Lights, camera: &Camera) {
        let (suns, lamps): (Vec<_>, Vec<_>) =
            lights.sources.iter().copied().partition(|(source, _)| matches!(source, LightSource::Directional(_)));
        let kinds = [lamps, suns];
        for is_sun in [true, false] {
            for (place, &light) in kinds[usize::from(is_sun)].iter().enumerate() {
                self.lights.entry((is_sun, place)).or_insert_with(|| LightTracks::new(frame, light, camera));
            }
        }
        for (&(is_sun, place), tracks) in &mut self.lights {
            tracks.set(frame, kinds[usize::from(is_sun)].get(place).copied());
        }
    }

    fn note_size(&mut self) {
        let objects = self.seen.iter().map(|&index| self.objects[index].size());
        let others = self.cameras.values().map(CameraTracks::size).chain(self.lights.values().map(LightTracks::size));
        let size = self.document.size() + self.hidden_size + objects.chain(others).sum::<u64>();
        if self.sizes.is_empty() {
            self.first_size = size;
        } else if self.sizes.len() > RECENT_FRAMES {
            self.sizes.pop_front();
        }
        self.sizes.push_back(size);
    }

    fn check_room(&self, frames_to_come: u64) -> io::Result<()> {
        let size = self.sizes.back().copied().unwrap_or(0);
        let steps = || self.sizes.iter().zip(self.sizes.iter().skip(1)).map(|(old, new)| new.saturating_sub(*old));
        let [least, most] = [steps().min(), steps().max()].map(Option::unwrap_or_default);
        let is_settled = self.sizes.len() > RECENT_FRAMES && size >= self.first_size + FORECAST_BYTES;
        let forecast = if is_settled { least.saturating_mul(frames_to_come.saturating_add(1)) } else { 0 };
        let room = MAX_BYTES.saturating_sub(size + SPARE_BYTES);
        if forecast.max(2 * most) < room {
            return Ok(());
        }
        let (count, step) = (self.document.times.len() as u64, if forecast >= room { least } else { most }.max(1));
        Err(io::Error::other(format!(
            "it would pass the 4 GB that a glTF file can hold: each frame adds {}, so about {} frames fit. It ends \
             after {count}; write fewer with --frames or --every, or several files with --from",
            ByteSize(step).display().si(),
            count + (room / step).saturating_sub(2),
        )))
    }

    /// Without any frame, no file is written.
    pub fn finish(self, files: &dyn Files, path: &Path) -> io::Result<()> {
        let Self { mut document, objects, cameras, lights, mut extras, .. } = self;
        if document.times.is_empty() {
            return Ok(());
        }
        if objects.is_empty() {
            return Err(io::Error::other("no frame had a volume to show, and a glTF file cannot hold images alone"));
        }
        objects.into_values().for_each(|object| object.write(&mut document));
        cameras.into_values().for_each(|camera| camera.write(&mut document));
        lights.into_values().for_each(|light| light.write(&mut document));
        extras["frames"] = document.times.len().into();
        document.write(files, path, extras)
    }
}

/// The mean light from all sides, which is the sky's if there is one.
fn ambient_light(lights: &Lights) -> [f32; 3] {
    lights.panorama.as_ref().map_or(lights.sky, |panorama| panorama.level_within(1).texels[0])
}

fn name_of(world: &World, id: ItemId, piece: Piece) -> String {
    let whole = match id {
        ItemId::Link(handle) => format!("link_{}", handle.id),
        ItemId::Fluid(handle) => format!("fluid_{}", handle.id),
        _ => id.volume_name(world).unwrap_or_default(),
    };
    match piece {
        Piece::Main => whole,
        Piece::Arm(end) => format!("{whole}_arm_{end}"),
        Piece::Knob(end) => format!("{whole}_knob_{end}"),
    }
}
