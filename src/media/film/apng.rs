//! `PngPatches` reads the frames of an animated PNG. A plain PNG has one.

use super::patch::{DEFAULT_DELAY, Disposal, Patch, Patches, checked_size, to_rgba};
use crate::base::files::FileReader;
use crate::canvas::Size;
use crate::media::error::Cause;
use png::{BlendOp, Decoder, DecodingError, DisposeOp, FrameControl, Reader, Transformations};

impl From<DecodingError> for Cause {
    fn from(error: DecodingError) -> Self {
        match error {
            DecodingError::IoError(error) => error.into(),
            other => Self::damaged(other),
        }
    }
}

pub struct PngPatches {
    reader: Reader<FileReader>,
    remaining: u32,
    /// Whether the reader stands at a frame that has not been given yet.
    is_at_frame: bool,
}

impl PngPatches {
    pub fn open(file: FileReader) -> Result<Self, Cause> {
        let mut decoder = Decoder::new(file);
        decoder.set_transformations(Transformations::normalize_to_color8());
        let reader = decoder.read_info()?;
        let (animation, control) = (reader.info().animation_control, reader.info().frame_control);
        // A first picture without a frame control is only for viewers that cannot animate.
        let is_at_frame = animation.is_none() || control.is_some();
        Ok(Self { reader, remaining: animation.map_or(1, |animation| animation.num_frames), is_at_frame })
    }

    fn advance(&mut self) -> Result<Option<FrameControl>, Cause> {
        let Some(remaining) = self.remaining.checked_sub(1) else { return Ok(None) };
        self.remaining = remaining;
        if !std::mem::take(&mut self.is_at_frame) {
            self.reader.next_frame_info()?;
        }
        Ok(Some(self.reader.info().frame_control.unwrap_or(FrameControl { delay_num: 0, ..Default::default() })))
    }
}

impl Patches for PngPatches {
    fn size(&self) -> Result<Size, Cause> {
        checked_size(self.reader.info().width, self.reader.info().height)
    }

    fn next_delay(&mut self) -> Result<Option<f64>, Cause> {
        let Some(control) = self.advance()? else {
            // Reading to the end shows whether the last frame is whole.
            return Ok(self.reader.finish().map(|()| None)?);
        };
        Ok(Some(match (control.delay_num, control.delay_den) {
            (0, _) => DEFAULT_DELAY,
            (hundredths, 0) => f64::from(hundredths) / 100.0,
            (numerator, denominator) => f64::from(numerator) / f64::from(denominator),
        }))
    }

    fn next_patch(&mut self) -> Result<Patch, Cause> {
        let control = self.advance()?.ok_or(Cause::CutShort)?;
        let channels = self.reader.output_color_type().0.samples();
        let mut bytes = vec![0; self.size()?.pixels() * channels];
        let frame = self.reader.next_frame(&mut bytes)?;
        Ok(Patch {
            corner: [control.x_offset as usize, control.y_offset as usize],
            width: frame.width as usize,
            pixels: to_rgba(&bytes[..frame.buffer_size()], channels),
            is_blended: control.blend_op == BlendOp::Over,
            disposal: match control.dispose_op {
                DisposeOp::None => Disposal::Keep,
                DisposeOp::Background => Disposal::Clear,
                DisposeOp::Previous => Disposal::Restore,
            },
        })
    }
}
