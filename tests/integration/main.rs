//! The tests that use simrun from outside. They share one binary, because each further one would be linked by itself.

mod allocations;
mod animations;
mod cli;
mod closures;
mod common;
mod deep_frames;
mod direct;
#[cfg(unix)]
mod endings;
mod errors;
mod files;
mod fonts;
mod frames;
mod help;
mod hostile;
mod in_place;
mod invariants;
mod laboratory;
mod limits;
mod long_runs;
mod media;
mod meshes;
mod modules;
mod outlines;
mod outputs;
mod pages;
mod picture_files;
mod pictures;
mod rays;
mod reference;
#[cfg(unix)]
mod repl;
mod scenes;
mod shots;
mod slips;
mod threads;
#[cfg(target_os = "linux")]
mod window;
