//! `Exports` makes the files that a page's buttons save: a picture, a GIF, and the table of the traces.

use crate::base::files::Files;
use crate::base::memory_files::MemoryFiles;
use crate::canvas::Size;
use crate::output::{self, CsvTable, FilmFormat, FrameTarget, InlineEncoders, OutputError, Recorder, TimedFrame};
use crate::render;
use crate::script::Session;
use crate::script::live::Live;
use std::path::Path;
use std::sync::Arc;

const PICTURE: &str = "picture.png";
const FILM: &str = "film.gif";
const TRACES: &str = "traces.csv";

/// A GIF is drawn and encoded while the scene plays, so it is kept small.
const FILM_SIDE: usize = 640;
const FILM_FPS: f64 = 30.0;
/// A GIF ends by itself after this many frames, and the table stops growing at this many bytes. Both lie in memory.
const MAX_FILM_FRAMES: u64 = 1800;
const MAX_TABLE_BYTES: u64 = 100_000_000;

pub(super) struct Exports {
    /// These files are apart from the scene's own, so the script can neither read nor overwrite them.
    files: Arc<MemoryFiles>,
    film: Option<Recorder>,
}

impl Exports {
    pub fn new(session: &Session) -> Self {
        let files = Arc::new(MemoryFiles::default());
        session.outputs.traces.lock().table = Some(CsvTable::new(files.clone(), Path::new(TRACES)));
        Self { files, film: None }
    }

    fn read(&self, name: &str) -> Result<Vec<u8>, OutputError> {
        self.files.read(Path::new(name)).map_err(OutputError::io(Path::new(name)))
    }

    pub fn picture(&self, session: &Session, live: &Live) -> Result<Vec<u8>, OutputError> {
        let size = render::frame_size(&session.world(), session.config.size);
        output::save_frame(&*self.files, &live.picture(session, size), Path::new(PICTURE))?;
        self.read(PICTURE)
    }

    pub fn traces(&self, session: &Session) -> Result<Vec<u8>, OutputError> {
        session.outputs.traces.lock().flush_open_row()?;
        self.read(TRACES)
    }

    pub fn is_recording(&self) -> bool {
        self.film.is_some()
    }

    pub fn is_film_full(&self) -> bool {
        self.film.as_ref().is_some_and(|film| film.frames_written >= MAX_FILM_FRAMES)
    }

    pub fn start_film(&mut self, session: &Session, live: &Live) -> Result<(), OutputError> {
        let target = FrameTarget::Film(FILM.into(), FilmFormat::Gif);
        self.film = Some(Recorder::open(
            self.files.clone(),
            Arc::new(InlineEncoders(self.files.clone())),
            target,
            output::Depth::Eight,
        )?);
        self.add_to_film(session, live)
    }

    pub fn finish_film(&mut self) -> Result<Vec<u8>, OutputError> {
        self.film.take().map_or(Ok(()), |mut film| film.finish())?;
        self.read(FILM)
    }

    /// Is called after each frame.
    pub fn note_frame(&mut self, session: &Session, live: &Live) -> Result<(), OutputError> {
        let is_table_full = self.files.metadata(Path::new(TRACES)).is_ok_and(|table| table.len > MAX_TABLE_BYTES);
        if is_table_full && session.outputs.traces.lock().table.take().is_some() {
            session.host.console.warn("the table of the traces has reached 100 MB, and gets no more rows");
        }
        if session.playback.shown.get().is_multiple_of(film_stride(session)) {
            self.add_to_film(session, live)?;
        }
        Ok(())
    }

    fn add_to_film(&mut self, session: &Session, live: &Live) -> Result<(), OutputError> {
        let Some(film) = &mut self.film else { return Ok(()) };
        let own = render::frame_size(&session.world(), session.config.size);
        let shrunk = |side: usize| (side * FILM_SIDE / own.width.max(own.height)).clamp(1, side);
        let size = film.fixed_size().unwrap_or(Size { width: shrunk(own.width), height: shrunk(own.height) });
        let seconds = film_stride(session) as f64 / session.world().settings.fps;
        film.write_frame(0, TimedFrame { frame: Arc::new(live.picture(session, size)), seconds, cue: None })
    }
}

/// The number of the scene's frames that make one of the GIF.
fn film_stride(session: &Session) -> u64 {
    (session.world().settings.fps / FILM_FPS).ceil() as u64
}
