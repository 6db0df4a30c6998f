//! The host for a real operating system: files on disk, the wall clock, encoder threads and ffmpeg.
//!
//! `host` puts it together, for the command line and for the library's `Interpreter`.

mod children;
mod container;
mod decoding;
mod encoder_pool;
mod encoders;
mod files;
mod guard;
mod partial;
mod stack;
mod system;
mod video;

pub use children::end_helpers;
pub use files::NativeFiles;
pub use partial::{exit, is_writing};
pub use stack::THREAD_STACK_SIZE;
pub use system::NativeSystem;

use crate::base::simd;
use crate::script::{Console, Host};
use decoding::FfmpegDecoder;
use encoders::ThreadedEncoders;
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::Arc;

/// Scripts may write under the working folder, and under the `writable_folders`.
pub fn host(console: Rc<dyn Console>, writable_folders: Vec<PathBuf>) -> Host {
    if std::env::var_os("SIMRUN_SIMD").is_some_and(|choice| choice == "off") {
        simd::restrict_to_baseline();
    }
    Host {
        files: Arc::new(NativeFiles { writable_folders }),
        system: Arc::new(NativeSystem),
        encoders: Arc::new(ThreadedEncoders),
        video: Arc::new(FfmpegDecoder),
        console,
    }
}
