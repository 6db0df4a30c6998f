//! Pictures that a script takes for its own use: [`shot`] draws the volumes, and [`with_text`] writes on a picture.

use super::annotations;
use super::draw::{RenderOptions, draw_volumes};
use super::frame::Frame;
use super::layers::to_frame;
use super::pen::Pen;
use super::sketch::Sketch;
use super::traced::TracedFrame;
use crate::canvas::{Color, Picture, Size};
use crate::frame::Sim;
use crate::world::{Annotation, VertexEdits};

/// Draws the volumes as a frame of this size would show them now, even if the frames show images.
pub fn shot(sim: &Sim, size: Size) -> Picture {
    with_view_of_shot(sim, size, |sim, marks, options| {
        let mut sketch = Sketch::default();
        let mut frame = draw_volumes(sim, marks, options, &mut sketch);
        sketch.composite_over(&mut frame);
        frame.to_picture()
    })
}

/// Begins the same by path tracing.
pub fn traced_shot(sim: &Sim, size: Size, seed: i64) -> Option<TracedFrame> {
    with_view_of_shot(sim, size, |sim, marks, options| TracedFrame::of_volumes(sim, marks, options, seed))
}

fn with_view_of_shot<R>(sim: &Sim, size: Size, draw: impl FnOnce(&Sim, &[Annotation], &RenderOptions) -> R) -> R {
    // Applying vertex edits moves centres of mass, so to do it early could change what the script does next.
    let flushed = sim.world.volumes.iter().any(|(_, volume)| volume.has_pending(VertexEdits::Any)).then(|| {
        let mut copy = sim.clone();
        copy.world.flush_vertex_edits();
        copy
    });
    let sim = flushed.as_ref().unwrap_or(sim);
    // The marks of the last frame belong to a shot only if it is a picture of that very frame.
    let (world, repeats_frame) = (&sim.world, !sim.world.in_frame && sim.world.displayed_images().is_empty());
    let marks =
        if repeats_frame { world.render_settings.annotations() } else { &world.render_settings.pending_annotations };
    draw(sim, marks, &RenderOptions { size: Some(size), is_deep: true, may_round: true, ..RenderOptions::default() })
}

/// Returns the picture with a text on it, whose place and size are in the picture's pixels.
pub fn with_text(picture: &Picture, text: Annotation) -> Picture {
    let (pen, mut sketch) = (Pen::on(&to_frame(picture), picture.size), Sketch::default());
    let color = text.color.unwrap_or(pen.ink);
    annotations::marks(&[text], |_| None, false, &pen, &mut sketch);
    let mut layer = Frame::filled(picture.size, |_| Color::rgba([0.0; 4]));
    sketch.composite_over(&mut layer);
    let (top, mut written) = (layer.to_picture(), picture.clone());
    // On an empty picture the text's colour is everywhere, so that no other shows when it is stretched or stirred.
    if picture.alpha.as_ref().is_some_and(|alpha| alpha.is_zero()) {
        written.rgb = Picture::filled(picture.size, color).rgb;
    }
    written.under(&top, |level| level)
}
