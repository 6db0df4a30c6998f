//! A [`Color`] has red, green, blue and an optional alpha, which is not premultiplied.

use super::ALPHA;

/// A colour, or anything else that has one value per channel, such as a pixel's velocity.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Color {
    pub rgb: [f64; 3],
    /// A colour that gives no alpha reads as opaque, and leaves alpha alone where it is written.
    pub alpha: Option<f64>,
}

impl Color {
    pub const fn grey(level: f64) -> Self {
        Self { rgb: [level; 3], alpha: None }
    }

    pub const fn rgba([r, g, b, a]: [f64; 4]) -> Self {
        Self { rgb: [r, g, b], alpha: Some(a) }
    }

    /// Makes a colour from `0xrrggbb`.
    pub const fn hex(digits: u32) -> Self {
        let [_, r, g, b] = digits.to_be_bytes();
        Self { rgb: [r as f64 / 255.0, g as f64 / 255.0, b as f64 / 255.0], alpha: None }
    }

    /// Blends a fraction of the way to another colour, and keeps this one's alpha.
    pub fn towards(self, other: Self, fraction: f64) -> Self {
        Self { rgb: [0, 1, 2].map(|index| self.rgb[index] + (other.rgb[index] - self.rgb[index]) * fraction), ..self }
    }

    pub fn opacity(self) -> f64 {
        self.alpha.unwrap_or(1.0).clamp(0.0, 1.0)
    }

    pub fn faded(self, by: f64) -> Self {
        Self { alpha: Some(self.opacity() * by), ..self }
    }

    pub fn is_dark(self) -> bool {
        0.3 * self.rgb[0] + 0.6 * self.rgb[1] + 0.1 * self.rgb[2] < 0.5
    }

    pub fn to_bytes(self) -> [u8; 4] {
        self.to_array().map(|level| (level * 255.0).round() as u8)
    }

    /// Parses any CSS colour: a name, `#ff8800`, `hsl(…)` and so on.
    pub fn parse(text: &str) -> Option<Self> {
        let parsed = csscolorparser::parse(text).ok()?;
        // Whole bytes become the same numbers as the bytes of a picture file do.
        let level = |value: f32| {
            let byte = f64::from(value) * 255.0;
            if (byte - byte.round()).abs() < 1e-3 { byte.round() / 255.0 } else { f64::from(value) }
        };
        let text = text.trim().to_lowercase();
        let hex_with_alpha = text.strip_prefix('#').is_some_and(|digits| digits.len() % 4 == 0);
        let gives_alpha = parsed.a < 1.0 || hex_with_alpha || text.contains('/') || text.matches(',').count() == 3;
        Some(Self { rgb: [parsed.r, parsed.g, parsed.b].map(level), alpha: gives_alpha.then(|| level(parsed.a)) })
    }

    pub fn names() -> impl Iterator<Item = &'static str> {
        csscolorparser::NAMED_COLORS.keys().map(|name| name.as_str())
    }

    pub fn channel(self, index: usize) -> Option<f64> {
        if index == ALPHA { self.alpha } else { Some(self.rgb[index]) }
    }

    pub fn to_array(self) -> [f64; 4] {
        [0, 1, 2, 3].map(|index| self.channel(index).unwrap_or(1.0))
    }
}
