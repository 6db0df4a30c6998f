//! `GifPatches` reads the frames of a GIF.

use super::patch::{DEFAULT_DELAY, Disposal, Patch, Patches, checked_size};
use crate::base::files::FileReader;
use crate::canvas::Size;
use crate::media::error::Cause;
use gif::{ColorOutput, DecodeOptions, Decoder, DecodingError, DisposalMethod};

impl From<DecodingError> for Cause {
    fn from(error: DecodingError) -> Self {
        match error {
            DecodingError::Io(error) => error.into(),
            DecodingError::UnexpectedEof => Self::CutShort,
            other => Self::damaged(other),
        }
    }
}

pub struct GifPatches(Decoder<FileReader>);

impl GifPatches {
    /// A reader that will be asked only for delays is much quicker.
    pub fn open(file: FileReader, is_for_delays: bool) -> Result<Self, Cause> {
        let mut options = DecodeOptions::new();
        options.set_color_output(ColorOutput::RGBA);
        options.skip_frame_decoding(is_for_delays);
        Ok(Self(options.read_info(file)?))
    }
}

impl Patches for GifPatches {
    fn size(&self) -> Result<Size, Cause> {
        checked_size(self.0.width().into(), self.0.height().into())
    }

    /// Browsers take a delay of one hundredth of a second for none, and files are made to look right in them.
    fn next_delay(&mut self) -> Result<Option<f64>, Cause> {
        let hundredths = self.0.read_next_frame()?.map(|frame| frame.delay);
        Ok(hundredths.map(|delay| if delay < 2 { DEFAULT_DELAY } else { f64::from(delay) / 100.0 }))
    }

    fn next_patch(&mut self) -> Result<Patch, Cause> {
        let frame = self.0.next_frame_info()?.ok_or(Cause::CutShort)?;
        let size = checked_size(frame.width.into(), frame.height.into())?;
        let mut patch = Patch {
            corner: [frame.left.into(), frame.top.into()],
            width: size.width,
            pixels: vec![[0; 4]; size.pixels()],
            is_blended: true,
            disposal: match frame.dispose {
                DisposalMethod::Any | DisposalMethod::Keep => Disposal::Keep,
                DisposalMethod::Background => Disposal::Clear,
                DisposalMethod::Previous => Disposal::Restore,
            },
        };
        self.0.read_into_buffer(patch.pixels.as_flattened_mut())?;
        Ok(patch)
    }
}
