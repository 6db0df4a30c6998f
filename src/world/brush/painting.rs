//! Paints with brushes. Scripts call `World::paint`, and each frame calls `World::move_brushes`.

use super::Brush;
use crate::canvas::{BrushTip, PixelPoint, Stroke};
use crate::world::{Handle, Switch, World};

impl World {
    /// Paints one stroke along `path` on the brush's image.
    pub fn paint(&mut self, brush: Handle, path: &[PixelPoint]) {
        let Brush { tip, image, palette } = &self.brushes[brush];
        let palette = palette.map(|palette| &self.images[palette]);
        Stroke::new(tip, path, self.images[*image].size(), palette).paint(&mut self.images[*image]);
    }

    /// Paints a stroke of the mouse with the image's first brush, or with a white one if the image has none.
    pub fn paint_with_mouse(&mut self, image: Handle, path: &[PixelPoint]) {
        let first = self.brushes.ids.handles().find(|&brush| self.brushes[brush].image == image);
        if let Some(brush) = first {
            return self.paint(brush, path);
        }
        let (size, mut tip) = (self.images[image].size(), BrushTip::default());
        tip.radius = (size.width.min(size.height) as f64 / 50.0).max(1.5);
        Stroke::new(&tip, path, size, None).paint(&mut self.images[image]);
    }

    /// Moves every brush through one frame, in the order of their ids. A brush that is down paints along its path.
    pub fn move_brushes(&mut self) {
        let (dt, has_inertia) = (self.settings.dt(), self.settings.is_on(Switch::Dynamic));
        for handle in self.brushes.ids.handles().collect::<Vec<_>>() {
            let tip = &mut self.brushes[handle].tip;
            let path = tip.advance(dt, has_inertia);
            if tip.is_down() {
                self.paint(handle, &path);
            }
        }
    }
}
