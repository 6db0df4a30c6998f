//! Colours, with straight alpha.

use super::ALPHA;

/// Also serves for anything else that has one value per channel, such as a pixel's speed.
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

    /// Any CSS colour: a name, `#ff8800`, `hsl(…)` and so on.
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
