//! `Brush` ties a brush tip of the canvas to the image that it paints. The strokes are made in `painting.rs`.

mod painting;

use crate::canvas::BrushTip;
use crate::world::Handle;

#[derive(Clone, Debug)]
pub struct Brush {
    pub tip: BrushTip,
    pub image: Handle,
    /// An image from which the brush takes its colour.
    pub palette: Option<Handle>,
}
