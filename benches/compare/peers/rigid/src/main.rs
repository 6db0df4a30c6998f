//! `rigid-peers rapier|box3d pile|pyramid THREADS` runs a scene and prints its time and outcome as one line of JSON.

mod box3d;
mod rapier;
mod scene;

use std::process::ExitCode;
use std::time::Instant;

use scene::{Scene, State};

const USAGE: &str = "usage: rigid-peers rapier|box3d pile|pyramid THREADS";
const FRAME_SECONDS: f32 = 1.0 / 60.0;
/// What both engines use by default or recommend.
const SUBSTEPS: u8 = 4;

trait Engine {
    /// Builds the scene with sleep turned off, so that every frame is solved in full.
    fn load(scene: &Scene, threads: u8) -> Self;
    fn step(&mut self);
    /// The moving bodies, in the scene's order.
    fn states(&self) -> Vec<State>;
}

fn report<E: Engine>(scene: &Scene, threads: u8) {
    let mut engine = E::load(scene, threads);
    let mut times = Vec::with_capacity(scene.frames);
    for _ in 0..scene.frames {
        let began = Instant::now();
        engine.step();
        times.push(began.elapsed());
    }
    times.sort();
    let ms = times[times.len() / 2].as_secs_f64() * 1000.0;
    let figures = (scene.outcome)(&engine.states()).map(|(name, value)| format!("\"{name}\": {value}"));
    println!("{{\"ms\": {ms}, {}}}", figures.join(", "));
}

fn run(arguments: &[String]) -> Option<()> {
    let [engine, scene, threads] = arguments else { return None };
    let threads = threads.parse().ok().filter(|&count| count > 0)?;
    let scene = match scene.as_str() {
        "pile" => scene::pile(),
        "pyramid" => scene::pyramid(),
        _ => return None,
    };
    match engine.as_str() {
        "rapier" => report::<rapier::Rapier>(&scene, threads),
        "box3d" => report::<box3d::Box3d>(&scene, threads),
        _ => return None,
    }
    Some(())
}

fn main() -> ExitCode {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    if run(&arguments).is_none() {
        eprintln!("{USAGE}");
        return ExitCode::from(2);
    }
    ExitCode::SUCCESS
}
