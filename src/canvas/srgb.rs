//! The sRGB curve (IEC 61966-2-1), between stored levels and linear light. Both go on above 1.

pub fn to_linear(level: f64) -> f64 {
    if level <= 0.040_45 { level.max(0.0) / 12.92 } else { libm::pow((level + 0.055) / 1.055, 2.4) }
}

pub fn to_level(light: f64) -> f64 {
    if light <= 0.003_130_8 { 12.92 * light.max(0.0) } else { 1.055 * libm::pow(light, 1.0 / 2.4) - 0.055 }
}
