//! `Arguments`: the options of the command line. The doc comments on its fields are the text of `--help`.

use super::native::NativeFiles;
use crate::base::files::extension_of;
use crate::canvas::Size;
use crate::output::{Depth, FrameSelection, FrameTarget, OutputError, check_plot_name};
use crate::render::MAX_SAMPLES;
use crate::script::Config;
use anyhow::Context;
use clap::Parser;
use clap::builder::TypedValueParser;
use std::num::NonZeroU64;
use std::path::PathBuf;
use std::time::Duration;

/// Physical animation from Rhai scripts. With no scene, opens the REPL or reads a script from a pipe.
#[derive(Parser)]
#[command(name = "simrun", version, args_override_self = true)]
pub struct Arguments {
    /// The script to run; - reads it from standard input
    pub scene: Option<PathBuf>,
    /// Run this code, after the scene if there is one
    #[arg(short = 'e', value_name = "CODE", allow_hyphen_values = true)]
    pub code: Vec<String>,
    /// Run one of the built-in example scenes, or list them
    #[arg(long, value_name = "NAME", conflicts_with = "scene")]
    pub example: Option<Option<String>>,
    /// Stay in the REPL afterwards
    #[arg(short = 'i')]
    pub interactive: bool,
    /// Only parse; run nothing
    #[arg(long, conflicts_with = "interactive")]
    pub check: bool,
    /// Play in a window
    #[arg(long)]
    pub window: bool,
    /// Start again whenever the scene, or a file that it read, is saved
    #[arg(long, requires = "scene", conflicts_with_all = ["interactive", "check"])]
    pub watch: bool,

    /// Write frames: to a folder, a pattern such as shot_####.png (or .jpg or .exr), one such file for the last frame, or a .gif, .mp4, .webm or .mov film; a .glb animation for Blender; or a .html page that plays the scene
    #[arg(long, value_name = "PATH", help_heading = "Frames", value_parser = clap::builder::PathBufValueParser::new().try_map(Destination::parse))]
    pub out: Option<Destination>,
    /// Run exactly N frames in all: the script is cut short, or the loop goes on after it
    #[arg(long, value_name = "N", help_heading = "Frames")]
    pub frames: Option<u64>,
    /// Write only frames from N on; earlier ones are simulated but not drawn
    #[arg(long, value_name = "N", default_value_t = 0, help_heading = "Frames")]
    pub from: u64,
    /// Write only every K-th frame, under its own number
    #[arg(long, value_name = "K", default_value = "1", value_parser = clap::value_parser!(u64).range(1..=i64::MAX as u64).try_map(NonZeroU64::try_from), help_heading = "Frames")]
    pub every: NonZeroU64,
    /// The size of the frames [default: 1280x720, or that of the image]
    #[arg(long, value_name = "WxH", value_parser = parse_size, help_heading = "Frames")]
    pub size: Option<Size>,
    /// The bits in each channel of PNG frames: 8 or 16
    #[arg(long, value_name = "BITS", default_value = "8", value_parser = parse_depth, help_heading = "Frames")]
    pub depth: Depth,
    /// Draw by path tracing, as `yes rays` does
    #[arg(long, help_heading = "Frames")]
    pub rays: bool,
    /// The paths that are traced for each pixel [default: 64, or the script's `samples`]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=i64::from(MAX_SAMPLES)), help_heading = "Frames")]
    pub samples: Option<u32>,
    /// Keep the frames that are already there, and draw only the missing ones
    #[arg(long, help_heading = "Frames")]
    pub resume: bool,

    /// Write the traces as a table
    #[arg(long, value_name = "FILE", help_heading = "Traces")]
    pub csv: Option<PathBuf>,
    /// Plot the traces and graphs as a picture or an SVG
    #[arg(long, value_name = "FILE", help_heading = "Traces", value_parser = clap::builder::PathBufValueParser::new().try_map(|path| check_plot_name(&path).map(|()| path)))]
    pub plot: Option<PathBuf>,

    /// Override the default of param("NAME", …)
    #[arg(long, value_name = "NAME=VALUE", value_parser = parse_override, help_heading = "Parameters")]
    pub set: Vec<(String, String)>,
    /// The seed of random and noise
    #[arg(long, value_name = "N", default_value_t = 0, allow_negative_numbers = true, help_heading = "Parameters")]
    pub seed: i64,

    /// The number of threads, which never changes a result [default: one per core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024), help_heading = "Running")]
    pub threads: Option<u16>,
    /// Print the time spent in each stage
    #[arg(long, help_heading = "Running")]
    pub stats: bool,
    /// Show no progress and no warnings
    #[arg(long, help_heading = "Running")]
    pub quiet: bool,
    /// Print the completion script for a shell
    #[arg(long, value_name = "SHELL", exclusive = true, help_heading = "Running")]
    pub completions: Option<clap_complete::Shell>,
    /// Print the text of docs/reference.md
    #[arg(long, exclusive = true, hide = true)]
    pub reference: bool,

    /// Stop with an error after S seconds; in the REPL, of each input
    #[arg(long, value_name = "S", value_parser = parse_seconds, help_heading = "Limits")]
    pub max_seconds: Option<Duration>,
    /// Stop with an error beyond this much memory, such as 500M or 2GiB [default: 80% of the machine's]
    #[arg(long, value_name = "SIZE", value_parser = parse_bytes, help_heading = "Limits")]
    pub max_memory: Option<u64>,
    /// Let the script write under DIR, besides the working folder
    #[arg(long, value_name = "DIR", help_heading = "Limits")]
    pub allow_write: Vec<PathBuf>,
}

/// What `--out` names.
#[derive(Clone)]
pub enum Destination {
    Frames(FrameTarget),
    Page(PathBuf),
}

impl Destination {
    fn parse(path: PathBuf) -> Result<Self, OutputError> {
        let is_html = matches!(extension_of(&path).as_str(), "html" | "htm");
        match FrameTarget::parse(&NativeFiles::default(), &path) {
            Err(_) if is_html => Ok(Self::Page(path)),
            frames => frames.map(Self::Frames),
        }
    }
}

impl Arguments {
    pub fn frame_target(&self) -> Option<FrameTarget> {
        if let Some(Destination::Frames(target)) = &self.out { Some(target.clone()) } else { None }
    }

    pub fn records(&self) -> bool {
        self.out.is_some() || self.csv.is_some() || self.plot.is_some()
    }

    /// The title of the window.
    pub fn title(&self) -> String {
        let file =
            self.scene.as_ref().and_then(|path| path.file_name()).map(|name| name.to_string_lossy().into_owned());
        file.or(self.example.clone().flatten()).map_or("simrun".into(), |name| format!("{name} - simrun"))
    }

    pub fn config(&self) -> Config {
        Config {
            frame_limit: self.frames,
            selection: FrameSelection { from: self.from, every: self.every },
            size: self.size,
            depth: self.depth,
            forces_rays: self.rays,
            samples: self.samples,
            overrides: self.set.clone(),
            seed: self.seed,
            max_memory: self.max_memory,
            resumes: self.resume,
            times_stages: self.stats,
            ..Config::default()
        }
    }
}

fn parse_size(text: &str) -> anyhow::Result<Size> {
    let sides = text
        .split_once(['x', 'X', '×'])
        .and_then(|(width, height)| width.trim().parse().ok().zip(height.trim().parse().ok()));
    let (width, height) = sides.ok_or_else(|| anyhow::anyhow!("expected a width and a height, such as 1280x720"))?;
    Ok(Size::new(width, height)?)
}

fn parse_depth(text: &str) -> anyhow::Result<Depth> {
    text.parse().ok().and_then(Depth::of_bits).context("expected 8 or 16")
}

fn parse_seconds(text: &str) -> anyhow::Result<Duration> {
    let seconds = text.strip_suffix('s').unwrap_or(text).trim().parse::<f64>().ok().filter(|&seconds| seconds > 0.0);
    seconds.map(|seconds| Duration::from_secs_f64(seconds.min(1e12))).context("expected a positive number of seconds")
}

fn parse_bytes(text: &str) -> anyhow::Result<u64> {
    let bytes = text.parse::<bytesize::ByteSize>().ok().map(|size| size.as_u64());
    bytes.filter(|&bytes| bytes >= 1_000_000).context("expected a size of at least 1M, such as 500M or 2GiB")
}

fn parse_override(text: &str) -> anyhow::Result<(String, String)> {
    let parts = text.split_once('=').filter(|(name, _)| !name.trim().is_empty());
    parts.map(|(name, value)| (name.trim().into(), value.into())).ok_or_else(|| anyhow::anyhow!("expected NAME=VALUE"))
}
