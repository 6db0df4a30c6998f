//! `SoundFile` decodes any block of a sound file, always to the same samples.
//!
//! `SoundFile::open` decodes the whole file once. That finds any damage and the exact length, and notes where each
//! block of a few seconds starts. A decoder's output depends on its history, so each block is later decoded by a new
//! decoder, which starts a fixed number of packets before it.

use super::edit_list::{self, Edit};
use super::packets::{Bookmark, Packets};
use crate::base::files::Files;
use crate::base::interrupt::Interrupt;
use crate::media::error::Cause;
use std::collections::VecDeque;
use std::ops::RangeInclusive;
use std::path::Path;
use std::sync::Arc;
use symphonia::core::audio::GenericAudioBufferRef;
use symphonia::core::formats::well_known::{FORMAT_ID_ISOMP4, FORMAT_ID_MP3, FORMAT_ID_OGG};
use symphonia::core::packet::Packet;

/// A sample of the left and the right channel. Their mean is the mean of all the file's channels.
pub type Stereo = [f32; 2];

const BLOCK_SAMPLES: u64 = 1 << 17;
const CACHED_BLOCKS: usize = 16;
/// The packets that are decoded and dropped before a block. MP3's bit reservoir reaches back furthest: up to ten.
const PRE_ROLL: usize = 16;
const RATES: RangeInclusive<u32> = 1_000..=768_000;

struct Block {
    /// The number of its first sample among those that the decoder gives.
    start: u64,
    length: usize,
    first_packet: u64,
    pre_roll: Bookmark,
}

/// What the first pass through a file has found.
#[derive(Default)]
struct Survey {
    blocks: Vec<Block>,
    rate: u32,
    peak: f32,
    decoded: u64,
    /// The samples that the packets mark as the encoder's delay, and as its padding.
    trimmed: [u64; 2],
}

pub struct SoundFile {
    packets: Packets,
    blocks: Vec<Block>,
    /// The last packets that were read, which are the pre-roll of the next block.
    recent: VecDeque<(u64, Packet)>,
    /// Decoded blocks with their indices, the most recently used first.
    cache: Vec<(usize, Vec<Stereo>)>,
    /// The decoded sample that is heard at time 0.
    origin: i64,
    pub rate: u32,
    pub length: u64,
    pub peak: f32,
}

impl SoundFile {
    pub fn open(files: Arc<dyn Files>, path: &Path, interrupt: &Interrupt) -> Result<Self, Cause> {
        let mut packets = Packets::open(files.clone(), path)?;
        let Survey { blocks, rate, peak, decoded, trimmed: [delay, padding] } = survey(&mut packets, interrupt)?;
        let (track, format) = (&packets.track, packets.format());
        let (padding, stated) = match format {
            // Without the encoder's tag, the length of an MP3 is only an estimate.
            FORMAT_ID_MP3 => (track.padding.unwrap_or(0).into(), track.delay.and(track.num_frames)),
            FORMAT_ID_ISOMP4 => (padding, None),
            // An Ogg stream states its length in its last page.
            FORMAT_ID_OGG => (padding, Some(track.num_frames.ok_or(Cause::CutShort)?)),
            _ => (padding, track.num_frames),
        };
        let present = decoded.saturating_sub(delay + padding);
        if let Some(stated) = stated.filter(|&stated| present < stated) {
            let [present, stated] = [present, stated].map(|samples| samples as f64 / f64::from(rate.max(1)));
            return Err(Cause::damaged(format!("it holds {present:.2} s of its {stated:.2} s")));
        }
        let edit = if format == FORMAT_ID_ISOMP4 { edit_list::read(files.open(path)?, track.id, rate) } else { None };
        let (origin, length) = edit.map_or((delay as i64, present), |Edit { start, length }| {
            (start, decoded.saturating_add_signed(-start).min(length.unwrap_or(u64::MAX)))
        });
        if length == 0 {
            return Err(Cause::unsupported("it holds no samples"));
        }
        Ok(Self { packets, blocks, recent: VecDeque::new(), cache: Vec::new(), origin, rate, length, peak })
    }

    /// Copies the samples from number `first` on. Those that the file lacks are left as they are.
    pub fn read(&mut self, first: u64, out: &mut [Stereo]) -> Result<(), Cause> {
        let first = first as i64 + self.origin;
        let end = first + out.len() as i64;
        let mut index = self.blocks.partition_point(|block| (block.start + block.length as u64) as i64 <= first);
        while let Some(start) = self.blocks.get(index).map(|block| block.start as i64).filter(|&start| start < end) {
            let from = first.max(start);
            let samples = &self.block(index)?[(from - start) as usize..];
            out[(from - first) as usize..].iter_mut().zip(samples).for_each(|(out, sample)| *out = *sample);
            index += 1;
        }
        Ok(())
    }

    fn block(&mut self, index: usize) -> Result<&[Stereo], Cause> {
        let entry = match self.cache.iter().position(|(known, _)| *known == index) {
            Some(place) => self.cache.remove(place),
            None => (index, self.decode(index).inspect_err(|_| self.recent.clear())?),
        };
        self.cache.truncate(CACHED_BLOCKS - 1);
        self.cache.insert(0, entry);
        Ok(&self.cache[0].1)
    }

    fn decode(&mut self, index: usize) -> Result<Vec<Stereo>, Cause> {
        let Block { length, first_packet, pre_roll, .. } = self.blocks[index];
        if self.recent.front().is_none_or(|(number, _)| *number != pre_roll.number) {
            let packet = self.packets.go_to(pre_roll, self.blocks[index.saturating_sub(1)].pre_roll)?;
            self.recent = [(pre_roll.number, packet)].into();
        }
        let (mut decoder, mut known) = (self.packets.new_decoder()?, std::mem::take(&mut self.recent));
        let (mut samples, mut interleaved) = (Vec::with_capacity(length), Vec::new());
        let mut number = pre_roll.number;
        while samples.len() < length {
            let packet = match known.pop_front() {
                Some((_, packet)) => packet,
                None => self.packets.next()?.ok_or(Cause::CutShort)?,
            };
            // A packet of the pre-roll may need data that came before it, and then fails harmlessly.
            let decoded = decoder.decode(&packet);
            if number >= first_packet {
                append_stereo(&decoded?, &mut interleaved, &mut samples);
            }
            push_bounded(&mut self.recent, (number, packet));
            number += 1;
        }
        self.recent.extend(known);
        Ok(samples)
    }
}

fn push_bounded<T>(recent: &mut VecDeque<T>, item: T) {
    if recent.len() == PRE_ROLL {
        recent.pop_front();
    }
    recent.push_back(item);
}

fn survey(packets: &mut Packets, interrupt: &Interrupt) -> Result<Survey, Cause> {
    let (mut survey, mut decoder) = (Survey::default(), packets.new_decoder()?);
    let (mut recent, mut interleaved, mut number) = (VecDeque::new(), Vec::<f32>::new(), 0);
    let has_no_length = packets.track.num_frames.is_none();
    loop {
        interrupt.check()?;
        let packet = match packets.next() {
            Ok(Some(packet)) => packet,
            Ok(None) => return Ok(survey),
            // A file that was written to a pipe states no length, and simply ends.
            Err(Cause::CutShort) if has_no_length && packets.format() != FORMAT_ID_ISOMP4 => return Ok(survey),
            Err(cause) => return Err(cause),
        };
        let decoded = decoder.decode(&packet)?;
        let rate = decoded.spec().rate();
        if !RATES.contains(&rate) || (number > 0 && rate != survey.rate) {
            return Err(Cause::unsupported("its sample rate must be constant, and from 1 to 768 kHz"));
        }
        survey.rate = rate;
        decoded.copy_to_vec_interleaved(&mut interleaved);
        // The bits of positive floats are ordered as their values are, and those of NaN come last.
        let peak = interleaved.iter().fold(survey.peak.to_bits(), |peak, sample| peak.max(sample.abs().to_bits()));
        survey.peak = f32::from_bits(peak);
        if !(0.0..=1e12).contains(&survey.peak) {
            return Err(Cause::damaged(format!("it has a sample of {}", survey.peak)));
        }
        let bookmark = Bookmark::of(&packet, number);
        match survey.blocks.last_mut().filter(|block| (block.length as u64) < BLOCK_SAMPLES) {
            Some(block) => block.length += decoded.frames(),
            None => survey.blocks.push(Block {
                start: survey.decoded,
                length: decoded.frames(),
                first_packet: number,
                pre_roll: *recent.front().unwrap_or(&bookmark),
            }),
        }
        push_bounded(&mut recent, bookmark);
        survey.decoded += decoded.frames() as u64;
        survey.trimmed[0] += packet.trim_start.get();
        survey.trimmed[1] += packet.trim_end.get();
        number += 1;
    }
}

/// Channels beyond the first two go to both sides.
fn append_stereo(decoded: &GenericAudioBufferRef, interleaved: &mut Vec<f32>, samples: &mut Vec<Stereo>) {
    decoded.copy_to_vec_interleaved(interleaved);
    samples.extend(interleaved.chunks_exact(decoded.num_planes().max(1)).map(|channels| match *channels {
        [left, right] => [left, right],
        [left, right, ref others @ ..] => {
            [left, right].map(|side| (2.0 * side + others.iter().sum::<f32>()) / channels.len() as f32)
        }
        _ => [channels[0]; 2],
    }));
}
