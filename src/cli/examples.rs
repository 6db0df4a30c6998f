//! The example scenes that are built into the binary, for `--example`. The entries are `list` and `find`.

use crate::base::suggest::did_you_mean;
use crate::script::{Origin, Source};

macro_rules! embed {
    ($($name:literal),*) => { &[$(($name, include_str!(concat!("../../scripts/", $name, ".rhai")))),*] };
}

const EXAMPLES: &[(&str, &str)] = embed!(
    "archimedes",
    "balloon",
    "bead",
    "billiards_flat",
    "boats",
    "bridge",
    "car",
    "clockwork",
    "cloth",
    "cradle",
    "creature",
    "cyclotron",
    "dam_break",
    "dissolve",
    "dominoes",
    "double_pendulum",
    "drag_fit",
    "dust",
    "dynamic_brush",
    "flag",
    "flock",
    "fountain",
    "friction_lab",
    "galaxies",
    "gas",
    "hourglass",
    "incline",
    "ink",
    "jelly",
    "jelly_picture",
    "morph",
    "planets",
    "platformer",
    "pond",
    "pool",
    "pour",
    "pulse",
    "resonance",
    "ripples",
    "shapes",
    "slingshot",
    "smoke",
    "sparks",
    "still_life",
    "title",
    "walker",
    "water_wheel",
    "wind_tunnel",
    "wrecking_ball"
);

/// Lists each example's name with the first sentence of its opening comment.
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
