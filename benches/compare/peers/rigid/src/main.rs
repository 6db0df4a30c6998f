//! `rigid-peers rapier|box3d SCENE THREADS` runs a scene and prints its time and outcome as one line of JSON.

mod box3d;
mod linked;
mod rapier;
mod scene;

use std::process::ExitCode;
use std::time::{Duration, Instant};

use scene::{Scene, State};

const USAGE: &str = "usage: rigid-peers rapier|box3d pile|hulls|pyramid THREADS, or rapier gas|chains|ragdolls THREADS";
const FRAME_SECONDS: f32 = 1.0 / 60.0;

trait Engine {
    /// Builds the scene with sleep turned off, so that every frame is solved in full.
    fn load(scene: &Scene, threads: u8) -> Self;
    fn step(&mut self, scene: &Scene);
    /// The greatest distance between the two anchors of any joint.
    fn widest_gap(&self) -> f32 {
        0.0
    }
    /// The moving bodies, in the scene's order.
    fn states(&self) -> Vec<State>;
}

fn report<E: Engine>(scene: &Scene, threads: u8) {
    let mut engine = E::load(scene, threads);
    let (mut times, mut gap) = (Vec::with_capacity(scene.frames), 0.0f32);
    for _ in 0..scene.frames {
        let began = Instant::now();
        engine.step(scene);
        times.push(began.elapsed());
        gap = gap.max(engine.widest_gap());
    }
    times.sort();
    let mean = times.iter().sum::<Duration>() / times.len() as u32;
    let ms = if scene.takes_mean { mean } else { times[times.len() / 2] }.as_secs_f64() * 1000.0;
    let figures = (scene.outcome)(&engine.states()).map(|(name, value)| format!("\"{name}\": {value}"));
    let gap = if scene.joints.is_empty() { String::new() } else { format!("\"gap_mm\": {}, ", 1000.0 * gap) };
    println!("{{\"ms\": {ms}, {gap}{}}}", figures.join(", "));
}

fn run(arguments: &[String]) -> Option<()> {
    let [engine, scene, threads] = arguments else { return None };
    let threads = threads.parse().ok().filter(|&count| count > 0)?;
    let scene = match scene.as_str() {
        "gas" if engine == "rapier" => scene::gas(),
        "chains" if engine == "rapier" => linked::chains(),
        "ragdolls" if engine == "rapier" => linked::ragdolls(),
        "pile" => scene::pile(),
        "hulls" => scene::hulls(),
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
