//! [`check`] refuses an SVG whose layers would not fit in memory, before resvg allocates any.
//!
//! resvg draws a group with opacity, a mask or a filter into a layer of its own, and a pattern into a tile. A few bytes
//! of SVG can ask for a tile of any size, and an allocation that fails ends the process.

use super::super::error::LoadError;
use crate::base::memory::Budget;
use crate::canvas::Size;
use resvg::usvg::{Group, ImageKind, Node, Paint, Pattern, Tree};
use tiny_skia::Transform;

/// resvg cuts the region of a filter to five times the picture's width and height.
const MAX_FILTER_AREA: f64 = 25.0;
/// The group itself, and a mask or a clip for it.
const LAYERS_OF_A_GROUP: f64 = 2.0;
/// The group itself, the two inputs of a step, and its result.
const LAYERS_OF_A_FILTER: f64 = 4.0;
const BYTES_PER_PIXEL: usize = 4;

pub fn check(tree: &Tree, transform: Transform, size: Size, memory: &Budget) -> Result<(), LoadError> {
    let area = size.pixels() as f64;
    let pixels = Estimate { max_filter_area: MAX_FILTER_AREA * area }.group(tree.root(), transform, area)?;
    Ok(memory.check(pixels as usize, BYTES_PER_PIXEL)?)
}

/// Each method returns the most pixels that are held at one time. `area` is that of the layer that is drawn into.
struct Estimate {
    max_filter_area: f64,
}

impl Estimate {
    fn group(&self, group: &Group, transform: Transform, area: f64) -> Result<f64, LoadError> {
        let transform = transform.pre_concat(group.transform());
        let (area, layers) = if group.should_isolate() {
            let bounds = group.layer_bounding_box().and_then(|bounds| bounds.transform(transform));
            let covered = bounds.map_or(0.0, |bounds| f64::from(bounds.width()) * f64::from(bounds.height()));
            if group.filters().is_empty() {
                (covered.min(area), LAYERS_OF_A_GROUP)
            } else {
                (covered.min(self.max_filter_area), LAYERS_OF_A_FILTER)
            }
        } else {
            (area, 0.0)
        };
        let mut inner: f64 = 0.0;
        for node in group.children() {
            inner = inner.max(self.node(node, transform, area)?);
        }
        Ok(area * layers + inner)
    }

    fn node(&self, node: &Node, transform: Transform, area: f64) -> Result<f64, LoadError> {
        match node {
            Node::Group(group) => {
                let (mut most, inside) = (self.group(group, transform, area), transform.pre_concat(group.transform()));
                // Its masks and the images of its filters are drawn too.
                node.subroots(|root| {
                    if let Ok(so_far) = most {
                        most = self.group(root, inside, area).map(|pixels| pixels.max(so_far));
                    }
                });
                most
            }
            Node::Text(text) => self.group(text.flattened(), transform, area),
            Node::Image(image) => match image.kind() {
                ImageKind::SVG(tree) => Ok(area + self.group(tree.root(), transform, area)?),
                _ => Ok(f64::from(image.size().width()) * f64::from(image.size().height())),
            },
            Node::Path(path) => {
                let paints = [path.fill().map(|fill| fill.paint()), path.stroke().map(|stroke| stroke.paint())];
                paints.into_iter().try_fold(0.0, |most: f64, paint| match paint {
                    Some(Paint::Pattern(pattern)) => Ok(most.max(self.tile(pattern, transform)?)),
                    _ => Ok(most),
                })
            }
        }
    }

    fn tile(&self, pattern: &Pattern, transform: Transform) -> Result<f64, LoadError> {
        let (across, down) = transform.pre_concat(pattern.transform()).get_scale();
        let [width, height] = [pattern.rect().width() * across, pattern.rect().height() * down];
        let tile = Size::new(width.max(1.0) as u64, height.max(1.0) as u64).map_err(LoadError::PatternSize)?;
        let area = tile.pixels() as f64;
        Ok(area + self.group(pattern.root(), Transform::from_scale(across, down), area)?)
    }
}
