//! `Packets` reads the compressed packets of a sound file by their numbers, and makes decoders for them.

use crate::base::files::{FileReader, Files};
use crate::media::error::Cause;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use symphonia::core::codecs::audio::{AudioDecoder, AudioDecoderOptions};
use symphonia::core::errors::Error;
use symphonia::core::formats::{FormatId, FormatReader, SeekMode, SeekTo, Track, TrackType};
use symphonia::core::io::{MediaSource, MediaSourceStream};
use symphonia::core::packet::Packet;
use symphonia::core::units::Timestamp;

impl From<Error> for Cause {
    fn from(error: Error) -> Self {
        match error {
            Error::IoError(error) => error.into(),
            Error::Unsupported(what) => Self::unsupported(format!("simrun does not read this kind of sound ({what})")),
            Error::ResetRequired => Self::unsupported("it is a chain of several sounds; save it as one"),
            other => Self::damaged(other),
        }
    }
}

/// What is needed to find a packet again.
#[derive(Clone, Copy, PartialEq)]
pub struct Bookmark {
    pub number: u64,
    timestamp: Timestamp,
    bytes: usize,
}

impl Bookmark {
    pub fn of(packet: &Packet, number: u64) -> Self {
        Self { number, timestamp: packet.pts, bytes: packet.data.len() }
    }
}

pub struct Packets {
    files: Arc<dyn Files>,
    path: PathBuf,
    reader: Box<dyn FormatReader>,
    pub track: Track,
}

impl Packets {
    pub fn open(files: Arc<dyn Files>, path: &Path) -> Result<Self, Cause> {
        let length = files.metadata(path)?.len;
        if length == 0 {
            return Err(Cause::Empty);
        }
        let stream = MediaSourceStream::new(Box::new(Source { file: files.open(path)?, length }), Default::default());
        let probed =
            symphonia::default::get_probe().probe(&Default::default(), stream, Default::default(), Default::default());
        let reader = probed.map_err(|error| match error {
            Error::Unsupported(what) if what.contains("probe") => {
                Cause::unsupported("it is not a WAV, FLAC, MP3, Ogg Vorbis or M4A sound")
            }
            Error::Unsupported(what) if what.contains("missing") => Cause::damaged(what),
            other => other.into(),
        })?;
        let track = reader.default_track(TrackType::Audio).ok_or_else(|| Cause::unsupported("it holds no sound"))?;
        Ok(Self { track: track.clone(), reader, files, path: path.into() })
    }

    pub fn format(&self) -> FormatId {
        self.reader.format_info().format
    }

    /// The decoder leaves the encoder's delay and padding in, so that a packet gives the same samples wherever decoding
    /// began.
    pub fn new_decoder(&self) -> Result<Box<dyn AudioDecoder>, Cause> {
        let parameters = self.track.codec_params.as_ref().and_then(|parameters| parameters.audio());
        let options = AudioDecoderOptions::default().gapless(false);
        match parameters.map(|parameters| symphonia::default::get_codecs().make_audio_decoder(parameters, &options)) {
            None | Some(Err(Error::Unsupported(_))) => Err(Cause::unsupported(
                "its sound is not PCM, FLAC, MP3, Vorbis, ALAC or AAC-LC in one or two channels; convert it to FLAC",
            )),
            Some(made) => Ok(made?),
        }
    }

    pub fn next(&mut self) -> Result<Option<Packet>, Cause> {
        loop {
            match self.reader.next_packet()? {
                Some(packet) if packet.track_id != self.track.id => {}
                packet => return Ok(packet),
            }
        }
    }

    /// Returns the packet at `wanted`, and leaves the reader after it. `earlier` marks any packet before that one.
    pub fn go_to(&mut self, wanted: Bookmark, earlier: Bookmark) -> Result<Packet, Cause> {
        if let Some(packet) = (wanted.number > 0).then(|| self.seek(wanted, earlier)).flatten() {
            return Ok(packet);
        }
        // Counting from the start also works in a file whose timestamps are wrong.
        *self = Self::open(self.files.clone(), &self.path)?;
        (0..wanted.number).try_for_each(|_| self.next().map(drop))?;
        let packet = self.next()?.filter(|packet| Bookmark::of(packet, wanted.number) == wanted);
        packet.ok_or_else(|| Cause::unsupported("it has changed since it was opened"))
    }

    fn seek(&mut self, wanted: Bookmark, earlier: Bookmark) -> Option<Packet> {
        let goal = SeekTo::Timestamp { ts: earlier.timestamp.max(Timestamp::ZERO), track_id: self.track.id };
        self.reader.seek(SeekMode::Accurate, goal).ok()?;
        std::iter::from_fn(|| self.next().ok()?)
            .take_while(|packet| packet.pts <= wanted.timestamp)
            .find(|packet| Bookmark::of(packet, wanted.number) == wanted)
    }
}

/// One of the host's files, as symphonia takes it.
struct Source {
    file: FileReader,
    length: u64,
}

impl Read for Source {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.file.read(buffer)
    }
}

impl Seek for Source {
    fn seek(&mut self, position: SeekFrom) -> io::Result<u64> {
        self.file.seek(position)
    }
}

impl MediaSource for Source {
    fn is_seekable(&self) -> bool {
        true
    }

    fn byte_len(&self) -> Option<u64> {
        Some(self.length)
    }
}
