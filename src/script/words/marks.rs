//! What `line`, `arrow` and `text` share: their colour and size, and the queue for the next displayed frame.

use super::super::{Outcome, fail};
use super::Call;
use super::call::Options;
use crate::world::props::Value;
use crate::world::props::types::*;
use crate::world::{Annotation, AnnotationShape};
use rhai::Dynamic;

const MAX_MARKS: usize = 1 << 20;

const PIXELS: BasicType<f64> = BasicType::new(
    "a number of pixels above 0, up to 4096",
    |value, _| finite(value).filter(|&x| x > 0.0 && x <= 4096.0),
    Value::Number,
);

/// Takes the last options of a mark. `size` is the name of the one that gives its size in pixels.
pub fn with_options(mut options: Options, size: &'static str, shape: AnnotationShape) -> Outcome<Annotation> {
    let mark = Annotation { shape, color: options.take("color", COLOR)?, size: options.take(size, PIXELS)? };
    options.finish().map(|()| mark)
}

pub fn queue(call: &Call, mark: Annotation) -> Outcome {
    let marks = &mut call.session.world_mut().render_settings.pending_annotations;
    if marks.len() == MAX_MARKS {
        return Err(fail(format!("a frame can hold at most {MAX_MARKS} lines, arrows and texts")));
    }
    marks.extend((!call.session.playback.is_simulating.get()).then_some(mark));
    Ok(Dynamic::UNIT)
}
