//! Drives a scene from Rust, and saves its last frame: `cargo run --example embed -- out.png`.

use simrun::Interpreter;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut simrun = Interpreter::new();
    simrun.eval("gravity(9.81); ground(); yes dynamic;")?;
    simrun.eval("let b = ball(0.2, #{ mass: 1, bounce: 0.8, position: [0, 2, 0], speed: [1, 0, 0], trail: 120 });")?;
    for _ in 0..4 {
        simrun.run(30)?;
        println!("height {}", simrun.eval("b.position.y")?.unwrap_or_default());
    }

    let (frame, path) = (simrun.frame(), std::env::args().nth(1).unwrap_or("embed.png".into()));
    image::save_buffer(path, frame.rgba(), frame.width(), frame.height(), image::ColorType::Rgba8)?;
    Ok(())
}
