//! The words `plot` and `histogram`, which put a whole curve into the chart, `save_plot`, and the options that `trace` shares.

use super::super::convert::{number_of, to_value};
use super::super::{Outcome, fail};
use super::call::Options;
use super::statistics::items_of;
use super::{Call, Word, word};
use crate::base::statistics::Histogram;
use crate::canvas::Color;
use crate::output;
use crate::render::{Curve, DEFAULT_SIZE, Look, Style};
use crate::world::props::Value;
use crate::world::props::types::*;
use rhai::{Dynamic, INT, Map};
use std::sync::Arc;

pub const MAX_CURVES: usize = 4096;
const MAX_POINTS: usize = 1 << 20;
const MAX_DEFAULT_BINS: usize = 100;

const STYLE: Choice<Style> = Choice(&[("line", Style::Line), ("dots", Style::Dots)]);
const LOG_AXES: Choice<[bool; 2]> = Choice(&[("x", [true, false]), ("y", [false, true]), ("xy", [true, true])]);
const LOG: BasicType<[bool; 2]> = BasicType::new(
    "true or false for the y axis, or one of \"x\", \"y\" and \"xy\"",
    |value, world| BOOL.parse(value, world).map(|is_log| [false, is_log]).or_else(|| LOG_AXES.parse(value, world)),
    |axes| LOG_AXES.to_value(axes),
);
const BINS: BasicType<usize> = BasicType::new(
    "a whole number from 1 to 100000",
    |value, _| value.integer()?.try_into().ok().filter(|count| (1..=100_000).contains(count)),
    |count| Value::Int(count as i64),
);
const RANGE: BasicType<[f64; 2]> = BasicType::new(
    "two finite numbers, the lower one first",
    |value, _| finite_numbers(value)?.try_into().ok().filter(|[low, high]: &[f64; 2]| low < high),
    Value::list,
);

pub const WORDS: &[Word] = &[
    word(
        &["plot(xs, ys, #{ name, panel, style, x_label, y_label, log, color, errors })"],
        2..=3,
        plot,
        "Plots two arrays against each other, for --plot and `yes plot`, in place of any curve of that `name`. Curves \
         with the same `panel` share their axes. `style` is \"line\" or \"dots\". `log` is true for a logarithmic y \
         axis, or \"x\" or \"xy\". `errors`, a number or an array, draws error bars. A () leaves a gap.",
        "plot([1, 2, 3], [1.1, 3.9, 9.2], #{ name: \"measured\", style: \"dots\", x_label: \"t (s)\" });",
    ),
    word(
        &["histogram(values, #{ name, panel, bins, range, density, x_label, y_label, log, color })"],
        1..=2,
        histogram,
        "Counts the values in `bins` equal parts of a `range`, plots the counts as `plot` does, and returns #{ edges, \
         counts }. A bin includes its lower edge, and the last one both. With `density: true`, the counts are scaled \
         so that the bars have an area of 1.",
        "print(histogram([0.1, 0.2, 0.6, 1.4], #{ bins: 3, range: [0, 1.5] }).counts);",
    ),
    word(
        &["save_plot(path)"],
        1..=1,
        save_plot,
        "Writes the graphs as they are now to a picture or an SVG file, as --plot does when the run ends.",
        "plot([1, 2, 3], [1, 4, 9]); save_plot(\"squares.svg\");",
    ),
];

/// The options that say how a curve looks.
pub struct LookOptions {
    panel: Option<String>,
    style: Option<Style>,
    color: Option<Color>,
    labels: [Option<String>; 2],
    is_log: Option<[bool; 2]>,
}

impl LookOptions {
    /// If the word has a `style` of its own, there is no such option.
    pub fn take(options: &mut Options, style: Option<Style>) -> Outcome<Self> {
        Ok(Self {
            panel: options.take("panel", CAPTION)?,
            style: if style.is_some() { style } else { options.take("style", STYLE)? },
            color: options.take("color", COLOR)?,
            labels: [options.take("x_label", CAPTION)?, options.take("y_label", CAPTION)?],
            is_log: options.take("log", LOG)?,
        })
    }

    /// Changes only what was given.
    pub fn apply(&self, look: &mut Look) {
        let [x_label, y_label] = &mut look.labels;
        for (old, new) in [(&mut look.panel, &self.panel), (x_label, &self.labels[0]), (y_label, &self.labels[1])] {
            if new.is_some() {
                old.clone_from(new);
            }
        }
        look.style = self.style.unwrap_or(look.style);
        look.color = self.color.or(look.color);
        look.is_log = self.is_log.unwrap_or(look.is_log);
    }

    fn to_look(&self) -> Look {
        let mut look = Look::default();
        self.apply(&mut look);
        look
    }
}

fn show(call: &Call, curve: Curve) -> Outcome<()> {
    if call.session.playback.is_simulating.get() {
        return Ok(());
    }
    // A curve without a name replaces only another such of the same word, style and panel, and never a trace. So a
    // fitted line joins the measured dots.
    let Look { style, panel, .. } = &curve.look;
    let unnamed = || format!("\0{} {} {}", call.word.name(), *style as u8, panel.as_deref().unwrap_or_default());
    let (key, chart) = (curve.name.clone().unwrap_or_else(unnamed), &mut call.session.outputs.traces.lock().chart);
    if chart.len() >= MAX_CURVES && !chart.contains(&key) {
        return Err(fail(format!("there can be at most {MAX_CURVES} curves; does the name change in each frame?")));
    }
    Arc::make_mut(chart).replace(key, curve);
    Ok(())
}

/// An empty cell becomes NaN, which is not drawn.
fn coordinates(call: &Call, array: &Dynamic, what: &str) -> Outcome<Vec<f64>> {
    if let Some(count) = array.as_array_ref().ok().map(|items| items.len()).filter(|&count| count > MAX_POINTS) {
        return Err(fail(format!("a curve can have at most {MAX_POINTS} points, not {count}")));
    }
    items_of(call, array, (what, "a number"), |item| number_of(item).or(item.is_unit().then_some(f64::NAN)))
}

fn plot(call: &Call) -> Outcome {
    let mut options = call.options(2)?;
    let (xs, ys) = (coordinates(call, call.arguments[0], "xs")?, coordinates(call, call.arguments[1], "ys")?);
    let (name, look) = (options.take("name", CAPTION)?, LookOptions::take(&mut options, None)?.to_look());
    let errors = match options.take_exactly("errors") {
        Some(errors) if errors.is_array() => Some(coordinates(call, &errors, "`errors`")?),
        Some(error) => Some(vec![call.accept(&to_value(&error), "option `errors`", NOT_NEGATIVE)?; xs.len()]),
        None => None,
    };
    options.finish()?;
    for (what, count) in [("ys", ys.len()), ("`errors`", errors.as_ref().map_or(xs.len(), Vec::len))] {
        if count != xs.len() {
            return Err(fail(format!("`plot` needs as many {what} as xs, but got {count} for {}", xs.len())));
        }
    }
    let errors = errors.unwrap_or_default();
    if let Some(index) = errors.iter().position(|&error| error < 0.0) {
        return Err(fail(format!("item {index} of the `errors` of `plot` is negative: expected 0 or more")));
    }
    let points = xs.into_iter().zip(ys).map(|(x, y)| [x, y]).collect();
    show(call, Curve::given(name, look, points, errors)).map(Dynamic::from)
}

fn save_plot(call: &Call) -> Outcome {
    let (path, session) = (call.path_to_write(0)?, call.session);
    output::check_plot_name(&path).map_err(fail)?;
    let chart = session.outputs.traces.lock().chart.clone();
    if chart.is_empty() {
        return Err(fail("there is no graph to save; `trace`, `plot` and `histogram` make one"));
    }
    let size = session.config.size.unwrap_or(DEFAULT_SIZE);
    output::save_plot(&*session.host.files, &chart, size, &path).map(Dynamic::from).map_err(fail)
}

fn histogram(call: &Call) -> Outcome {
    let mut options = call.options(1)?;
    let cell =
        |item: &Dynamic| if item.is_unit() { Some(None) } else { number_of(item).filter(|x| x.is_finite()).map(Some) };
    let cells = items_of(call, call.arguments[0], ("values", "a finite number"), cell)?;
    let values: Vec<f64> = cells.into_iter().flatten().collect();
    let (name, mut look) =
        (options.take("name", CAPTION)?, LookOptions::take(&mut options, Some(Style::Bars))?.to_look());
    let bins = options
        .take("bins", BINS)?
        .unwrap_or(((values.len() as f64).sqrt().ceil() as usize).clamp(1, MAX_DEFAULT_BINS));
    let range = options.take("range", RANGE)?.unwrap_or_else(|| Histogram::range_of(&values));
    let is_density = options.take("density", BOOL)?.unwrap_or(false);
    options.finish()?;
    let histogram = Histogram::new(&values, bins, range).ok_or_else(|| {
        fail(format!("the range {} of `histogram` cannot be divided into {bins} bins", Value::list(range)))
    })?;
    let (heights, counts): (Vec<f64>, Dynamic) = if is_density {
        (histogram.densities(), histogram.densities().into())
    } else {
        let counts = histogram.counts.iter();
        (counts.clone().map(|&count| count as f64).collect(), counts.map(|&count| count as INT).collect())
    };
    look.labels[1].get_or_insert_with(|| if is_density { "density" } else { "count" }.into());
    let points = histogram.edges.iter().zip(heights.into_iter().chain([0.0])).map(|(&x, y)| [x, y]).collect();
    show(call, Curve::given(name, look, points, Vec::new()))?;
    Ok(Map::from([("edges".into(), histogram.edges.into()), ("counts".into(), counts)]).into())
}
