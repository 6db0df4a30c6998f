//! `Params`: the values that a script has declared with `param`, which `--set` and the sliders can change.

use super::number::number_of;
use crate::render::controls::Slider;
use crate::world::props::ShortNumber;
use indexmap::IndexMap;
use rhai::Dynamic;

pub struct Param {
    pub name: String,
    pub value: Dynamic,
    /// The minimum and maximum of its slider, if it has one.
    pub range: Option<[f64; 2]>,
    pub is_whole: bool,
    /// Whether the script has read it while frames were running.
    pub is_read_live: bool,
}

/// The parameters by name, in the order of their declaration.
#[derive(Default)]
pub struct Params(pub IndexMap<String, Param>);

impl Param {
    pub fn number(&self) -> Option<f64> {
        number_of(&self.value)
    }

    pub fn set(&mut self, number: f64) {
        let number = self.range.map_or(number, |[min, max]| number.max(min).min(max));
        self.value = if self.is_whole { (number.round() as i64).into() } else { number.into() };
    }
}

impl Params {
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(String::as_str)
    }

    pub fn sliders(&self) -> Vec<Slider> {
        let slider = |param: &Param| {
            let ([min, max], value) = param.range.zip(param.number())?;
            Some(Slider {
                caption: format!("{} = {}", param.name, ShortNumber(value)),
                fraction: (value - min) / (max - min),
            })
        };
        self.0.values().filter_map(slider).collect()
    }

    /// Moves a slider to a fraction of its track, and returns the parameter's name and new value.
    pub fn slide(&mut self, slider: usize, fraction: f64) -> Option<(String, f64)> {
        let param = self.0.values_mut().filter(|param| param.range.is_some()).nth(slider)?;
        let [min, max] = param.range?;
        // The value snaps to a power of ten that is between a thousandth and a hundredth of the range.
        let step = libm::exp10(libm::log10(max - min).floor() - 2.0);
        param.set(((min + (max - min) * fraction) / step).round() * step);
        Some((param.name.clone(), param.number()?))
    }

    pub fn is_read_live(&self, slider: usize) -> bool {
        self.0.values().filter(|param| param.range.is_some()).nth(slider).is_some_and(|param| param.is_read_live)
    }
}
