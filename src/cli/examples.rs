//! The example scenes, which are built into the binary.

use crate::script::{Origin, Source};
use crate::suggest::did_you_mean;

macro_rules! embed {
    ($($name:literal),*) => { &[$(($name, include_str!(concat!("../../scripts/", $name, ".rhai")))),*] };
}

const EXAMPLES: &[(&str, &str)] = embed!(
    "archimedes",
    "balloon",
    "bead",
    "billiards_flat",
    "boats",
    "car",
    "clockwork",
    "cloth",
    "cradle",
    "creature",
    "dissolve",
    "dominoes",
    "double_pendulum",
    "dust",
    "dynamic_brush",
    "flag",
    "fountain",
    "incline",
    "jelly",
    "morph",
    "planets",
    "pond",
    "pool",
    "ripples",
    "shapes",
    "walker",
    "wrecking_ball"
);

/// Each name with the first sentence of its scene.
pub fn list() -> String {
    let line = |(name, text): &(&str, &str)| {
        let first = text.lines().next().unwrap_or_default().trim_start_matches("// ");
        format!("{name:<18}{}\n", first.split_inclusive(". ").next().unwrap_or_default().trim_end())
    };
    EXAMPLES.iter().map(line).collect::<String>() + "\nRun one with: simrun --example NAME"
}

pub fn find(name: &str) -> anyhow::Result<Source> {
    let found = EXAMPLES.iter().find(|example| example.0 == name.trim_end_matches(".rhai"));
    let guess = || did_you_mean(name, EXAMPLES.iter().map(|example| example.0));
    let (name, text) = found
        .ok_or_else(|| anyhow::anyhow!("there is no example `{name}`; `simrun --example` lists them{}", guess()))?;
    Ok(Source::new(Origin::Typed(name), text))
}
