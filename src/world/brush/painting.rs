//! Paints with brushes. Scripts call `World::paint`, and each frame calls `World::move_brushes`.

use super::Brush;
use crate::canvas::{BrushTip, PixelPoint, Stroke};
use crate::world::{Handle, Switch, World};

impl World {
    fn stroke(&self, brush: Handle, path: &[PixelPoint]) -> Stroke {
        let Brush { tip, image, palette } = &self.brushes[brush];
        Stroke::new(tip, path, self.images[*image].size(), palette.map(|palette| &self.images[palette]))
    }

    fn first_brush(&self, image: Handle) -> Option<Handle> {
        self.brushes.ids.handles().find(|&brush| self.brushes[brush].image == image)
    }

    /// Paints one stroke along `path` on the brush's image.
    pub fn paint(&mut self, brush: Handle, path: &[PixelPoint]) {
        self.stroke(brush, path).paint(&mut self.images[self.brushes[brush].image]);
    }

    /// Paints a stroke of the mouse with the image's first brush. An image that has none gets a white one, unless the
    /// mouse stirs it.
    pub fn paint_with_mouse(&mut self, image: Handle, path: &[PixelPoint]) {
        if let Some(brush) = self.first_brush(image) {
            self.paint(brush, path);
        } else if !self.images[image].can_be_pushed() {
            let (size, mut tip) = (self.images[image].size(), BrushTip::default());
            tip.radius = (size.width.min(size.height) as f64 / 50.0).max(1.5);
            Stroke::new(&tip, path, size, None).paint(&mut self.images[image]);
        }
    }

    /// Pushes an image along the mouse's path in one frame: as its first brush would, or else with a wide, soft tip.
    pub fn stir_with_mouse(&mut self, image: Handle, path: &[PixelPoint]) {
        let size = self.images[image].size();
        let own = self.first_brush(image).map(|brush| self.brushes[brush].tip.clone()).filter(|tip| tip.push > 0.0);
        let tip = own.unwrap_or_else(|| {
            let mut tip = BrushTip::default();
            (tip.radius, tip.hardness, tip.push) = ((size.width.min(size.height) as f64 / 10.0).max(1.5), 0.0, 0.5);
            tip
        });
        Stroke::new(&tip, path, size, None).push(&mut self.images[image], tip.push, self.settings.dt());
    }

    /// Moves every brush through one frame, in the order of their ids. A brush that is down paints and pushes along
    /// its path.
    pub fn move_brushes(&mut self) {
        let (dt, has_inertia) = (self.settings.dt(), self.settings.is_on(Switch::Dynamic));
        for handle in self.brushes.ids.handles().collect::<Vec<_>>() {
            let tip = &mut self.brushes[handle].tip;
            let path = tip.advance(dt, has_inertia);
            if tip.is_down() {
                let (stroke, Brush { tip, image, .. }) = (self.stroke(handle, &path), &self.brushes[handle]);
                stroke.paint(&mut self.images[*image]);
                stroke.push(&mut self.images[*image], tip.push, dt);
            }
        }
    }
}
