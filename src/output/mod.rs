//! Writes frames, films, tables and meshes, through the `Files` and `Encoders` of the host.
//!
//! A `Recorder` takes the frames of a run, a `CsvTable` takes rows, and `save_picture` and `save_volumes` write one file each.

mod crossfade;
mod encoders;
mod error;
mod film;
mod gif;
mod model;
mod paths;
mod radiance;
mod recorder;
mod still;
mod table;
mod target;
pub mod terminal;

pub use self::gif::Gif;
pub use crossfade::Crossfade;
pub use encoders::{Encoders, FilmWriter, InlineEncoders, SequenceWriter};
pub use error::OutputError;
pub use film::{FilmFormat, TimedFrame};
pub use model::save_volumes;
pub use paths::real_path;
#[cfg(feature = "cli")]
pub use radiance::encode_hdr;
pub use recorder::{FrameSelection, Recorder};
pub use still::{Depth, check_plot_name, over_black, save_frame, save_picture, save_plot};
pub use table::{CsvTable, TableCell};
pub use target::{FrameTarget, check_writable};
