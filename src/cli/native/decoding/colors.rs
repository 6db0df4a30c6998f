//! `PixelFormat`: the form in which ffmpeg is to hand over a film's frames, and what their samples then mean.
//!
//! The usual formats are taken as they are decoded, so ffmpeg converts nothing.

use super::probe::Probe;
use crate::canvas::Size;
use crate::media::{Chroma, Planar, YCbCr};

/// The weights of red and blue in luma, from ITU-T H.273, table 4.
const BT_601: [f32; 2] = [0.299, 0.114];
const BT_709: [f32; 2] = [0.2126, 0.0722];
const BT_2020: [f32; 2] = [0.2627, 0.0593];
const SMPTE_240: [f32; 2] = [0.212, 0.087];
const FCC: [f32; 2] = [0.30, 0.11];

pub struct PixelFormat {
    /// ffmpeg's name for it.
    pub name: String,
    pub layout: Planar,
    /// The decoder to use in the place of ffmpeg's own choice.
    pub decoder: Option<&'static str>,
}

impl PixelFormat {
    pub fn choose(probe: &Probe, size: Size) -> Self {
        // WebM stores alpha beside the frames, where only libvpx looks for it.
        let decoder = match (probe.text("alpha_mode"), probe.text("codec_name")) {
            ("1", "vp8") => Some("libvpx"),
            ("1", "vp9") => Some("libvpx-vp9"),
            _ => None,
        };
        let stored = if decoder.is_some() { "yuva420p" } else { probe.text("pix_fmt") };
        let has_any = |parts: &[&str]| parts.iter().any(|part| stored.contains(part));
        let has_alpha = has_any(&["yuva", "gbrap", "rgba", "bgra", "argb", "abgr", "ya", "pal8"]);
        // Only formats whose samples take two bytes have a byte order.
        let is_deep = stored.ends_with("le") || stored.ends_with("be");
        let (alpha, deep) = (if has_alpha { "a" } else { "" }, if is_deep { "16le" } else { "" });
        let mut layout = Planar { size, depth: if is_deep { 16 } else { 8 }, has_alpha, ycbcr: None };
        if has_any(&["rgb", "bgr", "gbr", "gray", "ya", "pal8", "mono", "xyz", "bayer"]) {
            return Self { name: format!("gbr{alpha}p{deep}"), layout, decoder };
        }

        let is_turned = probe.number("rotation") != 0;
        let halved = |is_on_even: bool| match is_on_even && !is_turned {
            true => Chroma::OnEvenPixels,
            false => Chroma::BetweenPairs,
        };
        let location = probe.text("chroma_location");
        let [across, down] = [halved(location != "center"), halved(location.starts_with("top"))];
        let (sampling, chroma) = match stored.trim_start_matches(char::is_alphabetic).get(..4) {
            Some("420p") => ("420p", [across, down]),
            Some("422p") if !is_turned => ("422p", [across, Chroma::EveryPixel]),
            _ => ("444p", [Chroma::EveryPixel; 2]),
        };
        let is_full_range = stored.starts_with("yuvj") || probe.text("color_range") == "pc";
        layout.ycbcr = Some(YCbCr { weights: luma_weights(probe), is_full_range, chroma });
        let name = match stored.split_once(sampling) {
            Some((_, "")) => stored.into(),
            Some((_, bits @ ("10le" | "12le"))) => {
                layout.depth = if bits == "10le" { 10 } else { 12 };
                stored.into()
            }
            _ => format!("yuv{alpha}{sampling}{deep}"),
        };
        Self { name, layout, decoder }
    }

    /// Returns the filters that bring a decoded frame into this form. They pass on one that has it already.
    pub fn filters(&self) -> String {
        let Planar { size: Size { width, height }, ycbcr, .. } = self.layout;
        let ranges = match ycbcr.map(|ycbcr| ycbcr.is_full_range) {
            Some(true) => ":in_range=pc:out_range=pc",
            Some(false) => ":in_range=tv:out_range=tv",
            None => "",
        };
        format!("scale={width}:{height}:flags=bicubic+accurate_rnd+bitexact{ranges},format={}", self.name)
    }
}

/// For a film that does not name its matrix, players guess by the size.
fn luma_weights(probe: &Probe) -> [f32; 2] {
    match probe.text("color_space") {
        "bt709" => BT_709,
        "bt470bg" | "smpte170m" => BT_601,
        "bt2020nc" | "bt2020c" => BT_2020,
        "smpte240m" => SMPTE_240,
        "fcc" => FCC,
        _ if probe.number("width") >= 1280 || probe.number("height") > 576 => BT_709,
        _ => BT_601,
    }
}
