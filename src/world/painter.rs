//! Brushes in the world, each tied to the image that it paints.

use super::{Handle, Switch, World};
use crate::canvas::{Brush, Point, Stroke};

#[derive(Clone, Debug)]
pub struct Painter {
    pub brush: Brush,
    pub image: Handle,
    pub palette: Option<Handle>,
}

impl World {
    pub fn paint(&mut self, brush: Handle, path: &[Point]) {
        let Painter { brush, image, palette } = &self.brushes[brush];
        let palette = palette.map(|palette| &self.images[palette]);
        Stroke::new(brush, path, self.images[*image].size(), palette).paint(&mut self.images[*image]);
    }

    /// A stroke of the mouse: with the image's first brush, or else with a white one.
    pub fn paint_by_hand(&mut self, image: Handle, path: &[Point]) {
        let first = self.brushes.roster.handles().find(|&brush| self.brushes[brush].image == image);
        if let Some(brush) = first {
            return self.paint(brush, path);
        }
        let (size, mut brush) = (self.images[image].size(), Brush::default());
        brush.radius = (size.width.min(size.height) as f64 / 50.0).max(1.5);
        Stroke::new(&brush, path, size, None).paint(&mut self.images[image]);
    }

    /// Moves every brush through one frame, in the order of their ids; those that are down stroke as they go.
    pub fn move_brushes(&mut self) {
        let (dt, has_inertia) = (self.settings.dt(), self.settings.is_on(Switch::Dynamic));
        for handle in self.brushes.roster.handles().collect::<Vec<_>>() {
            let brush = &mut self.brushes[handle].brush;
            let path = brush.advance(dt, has_inertia);
            if brush.is_down() {
                self.paint(handle, &path);
            }
        }
    }

    pub(super) fn forget_image_in_brushes(&mut self, image: Handle) {
        for handle in self.brushes.roster.handles().collect::<Vec<_>>() {
            let painter = &mut self.brushes[handle];
            painter.palette.take_if(|palette| *palette == image);
            if painter.image == image {
                self.remove(handle);
            }
        }
    }
}
