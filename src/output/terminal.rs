//! Turns a frame into text that a terminal shows as a picture, with `half_blocks` or `kitty`.

use super::still::encode_png;
use crate::render::Frame;
use base64::Engine;

/// Draws two pixels in each character cell, in 24-bit colour. Transparent pixels show the terminal's background.
pub fn half_blocks(frame: &Frame) -> String {
    let width = frame.size().width;
    let row = |pair: &[[u8; 4]]| {
        let shown =
            |index: usize| pair.get(index).filter(|pixel| pixel[3] >= 128).map(|[r, g, b, _]| format!("2;{r};{g};{b}"));
        let cell = |x: usize| match (shown(x), shown(x + width)) {
            (Some(top), Some(bottom)) => format!("\x1b[38;{top};48;{bottom}m▀"),
            (Some(top), None) => format!("\x1b[0;38;{top}m▀"),
            (None, Some(bottom)) => format!("\x1b[0;38;{bottom}m▄"),
            (None, None) => "\x1b[0m ".into(),
        };
        (0..width).map(cell).collect::<String>() + "\x1b[0m"
    };
    frame.pixels().chunks(2 * width).map(row).collect::<Vec<_>>().join("\n")
}

/// Encodes the frame as a PNG in kitty's graphics protocol, `columns` cells wide. The terminal is told not to reply.
pub fn kitty(frame: &Frame, columns: usize) -> std::io::Result<String> {
    const CHUNK: usize = 3 * 1024;
    let file = encode_png(frame)?;
    let chunk = |(index, bytes): (usize, &[u8])| {
        let head = if index == 0 { format!("a=T,f=100,q=2,c={columns},") } else { String::new() };
        let has_more = u8::from((index + 1) * CHUNK < file.len());
        format!("\x1b_G{head}m={has_more};{}\x1b\\", base64::engine::general_purpose::STANDARD.encode(bytes))
    };
    Ok(file.chunks(CHUNK).enumerate().map(chunk).collect())
}
