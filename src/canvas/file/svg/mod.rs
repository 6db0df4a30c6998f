//! Draws SVG files with resvg; the entries are `Resources::parse` and `draw`.
//!
//! `document.rs` reads the XML, `resources.rs` supplies the font and the pictures that it refers to, and `layers.rs`
//! estimates the memory that drawing takes. `outlines.rs` reads its shapes as areas, for solids.

mod document;
mod layers;
mod outlines;
mod resources;

use super::error::LoadError;
use super::raster;
use crate::base::files::extension_of;
use crate::base::memory::Budget;
use crate::canvas::{Picture, Plane, Size};
pub use outlines::Drawing;
pub use resources::{Resources, parse_shapes};
use resvg::usvg::Tree;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use tiny_skia::{Pixmap, Transform};

/// Whether a file that has the signature of no other format is an SVG. `start` holds its first bytes.
pub fn is_svg(start: &[u8], path: &Path) -> bool {
    matches!(extension_of(path).as_str(), "svg" | "svgz")
        || (crate::base::text::decode_lossy(start).trim_start().starts_with('<')
            && start.windows(4).any(|letters| letters == b"<svg"))
}

/// Draws a document so that it fills a picture of this size.
pub fn draw(tree: &Tree, size: Size, memory: &Budget) -> Result<Picture, LoadError> {
    let own = [tree.size().width(), tree.size().height()];
    memory.check(size.pixels(), 2 * Picture::BYTES_PER_PIXEL)?;
    let transform = Transform::from_scale(size.width as f32 / own[0], size.height as f32 / own[1]);
    layers::check(tree, transform, size, memory)?;

    let mut pixmap = Pixmap::new(size.width as u32, size.height as u32)
        .ok_or_else(|| LoadError::undecodable("it is too wide to be drawn"))?;
    // tiny-skia can panic on coordinates such as 1e30.
    catch_unwind(AssertUnwindSafe(|| resvg::render(tree, transform, &mut pixmap.as_mut())))
        .map_err(|_| LoadError::undecodable("a shape in it cannot be drawn, and may be far too large"))?;
    let mut channels = raster::split(pixmap.data(), 4, f32::from).into_iter().map(Plane::from);
    let [r, g, b, alpha] = std::array::from_fn(|_| channels.next().unwrap_or(Plane::ZERO));
    let rgb = [r, g, b].map(|plane| Plane::zip([&plane, &alpha], |[level, alpha]| (level / alpha.max(1.0)).min(1.0)));
    let alpha = Some(Plane::zip([&alpha], |[alpha]| alpha / 255.0));
    Ok(Picture { size, rgb, alpha }.with_bled_colors())
}
