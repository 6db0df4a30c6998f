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
                self.brushes.take(handle);
            }
        }
    }
}
