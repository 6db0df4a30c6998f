//! What decides how the world is drawn: appearances, lights, annotations and the camera. `World::prepare_display`
//! advances the parts that change over time, so that the renderer only has to read.

mod appearance;
mod camera;
mod deformed;
mod file_materials;
mod framing;
mod medium;
mod particles;
mod pbr;
mod render_settings;
mod view;
mod visible_shapes;

pub use appearance::{Appearance, palette};
pub use camera::CameraSetup;
pub use deformed::{DeformedGeometry, DeformedShape, Speck};
pub use file_materials::{FileMaterials, FileTexture};
pub use particles::ParticleSet;
pub use pbr::Pbr;
pub use render_settings::{
    Align, Annotation, AnnotationShape, Background, Light, LightSource, RenderSettings, TextPosition,
};
pub use view::{Focus, Lens, Projection, Tone, View};
pub use visible_shapes::VisibleShape;

use crate::world::{Handle, World};

impl World {
    /// The images that a frame shows, from the bottom layer up. The list is empty if the frame shows the volumes.
    pub fn displayed_images(&self) -> Vec<Handle> {
        let first = self.images.ids.handles().next().filter(|_| self.display.is_empty() && self.volumes.is_empty());
        self.display.iter().copied().chain(first).collect()
    }

    /// Advances the annotations, the trails and the camera. This part of stage 12 runs whether or not the frame is
    /// drawn, so that skipping one frame does not change any other.
    pub fn prepare_display(&mut self) {
        self.flush_vertex_edits();
        self.render_settings.shown_annotations = std::mem::take(&mut self.render_settings.pending_annotations);
        for handle in self.components.trails.owners() {
            let Some(trail) = self.components.trails.get_mut(handle) else { continue };
            trail.points.push_back(self.volumes[handle].position);
            trail.points.drain(..trail.points.len().saturating_sub(trail.frames + 1));
            // The camera keeps trails in view, so it has to notice that this one changed.
            self.volumes.mark_dirty(handle);
        }
        for handle in
            self.select_with_vertices(|volume| volume.particles().is_some_and(|it| it.particles.trails.is_some()))
        {
            self.volumes[handle].extend_particle_trails();
        }
        self.render_settings.framing = self.framing().map(|framing| framing.eased(1.0 / self.settings.fps));
        self.step_camera_spring();
        self.note_camera();
    }
}
