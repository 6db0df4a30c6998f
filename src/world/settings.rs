//! `Settings`: the switches, gravity, frame rate and clock, which apply to the whole world.

use crate::base::math::Vec3;

/// A feature that a script turns on with `yes` and off with `no`. The variants are named after the script's words.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Switch {
    Dynamic,
    Image,
    Planar,
    Collision,
    Field,
    Traj,
    Anc,
    Attach,
    Brush,
    Sleep,
    Overlay,
    Plot,
    Drag,
    Orbit,
    Rays,
    Denoise,
}

/// The script's word for a switch, with its default and its help.
pub struct SwitchWord {
    pub switch: Switch,
    pub word: &'static str,
    pub starts_on: bool,
    pub help: &'static str,
}

const fn entry(switch: Switch, word: &'static str, starts_on: bool, help: &'static str) -> SwitchWord {
    SwitchWord { switch, word, starts_on, help }
}

impl Switch {
    pub const WORDS: [SwitchWord; 16] = [
        entry(Self::Dynamic, "dynamic", false, "Lets things move by the laws of motion."),
        entry(Self::Image, "image", false, "Lets images move, together with `yes dynamic`."),
        entry(Self::Planar, "planar", false, "Keeps every dynamic volume in the plane z = 0, turning about z alone."),
        entry(Self::Collision, "collision", true, "Lets volumes collide."),
        entry(Self::Field, "field", true, "Lets force fields act."),
        entry(Self::Traj, "traj", true, "Lets trajectories drive their properties."),
        entry(Self::Anc, "anc", true, "Lets `anc` joints hold, and tethers pull."),
        entry(Self::Attach, "attach", true, "Lets `attach` links hold."),
        entry(Self::Brush, "brush", true, "Lets brushes move and stroke in each frame."),
        entry(Self::Sleep, "sleep", true, "Lets volumes that have come to rest fall asleep, which saves time."),
        entry(Self::Overlay, "overlay", false, "Draws speeds, forces, contacts and links over the volumes."),
        entry(Self::Plot, "plot", false, "Draws the traces over the frame."),
        entry(Self::Drag, "drag", true, "In a window, lets the mouse pull dynamic volumes and paint on an image."),
        entry(Self::Orbit, "orbit", true, "In a window, lets the mouse orbit, pan and zoom."),
        entry(Self::Rays, "rays", false, "Draws the volumes by path tracing, in place of the quick renderer."),
        entry(Self::Denoise, "denoise", true, "Smooths the noise of path tracing. Without it the picture is unbiased."),
    ];
}

#[derive(Clone, Debug)]
pub struct Settings {
    switches: [bool; Switch::WORDS.len()],
    /// The minimum number of solver steps in a frame.
    pub substeps: u32,
    pub fps: f64,
    /// The simulated seconds per frame, if the script set them independently of `fps`.
    pub fixed_dt: Option<f64>,
    pub gravity: Vec3,
    pub frame: u64,
    clock: Clock,
}

/// Keeps the time as `origin + step * steps`. A running sum of 1/60 would collect rounding errors, and miss every whole
/// second.
#[derive(Clone, Debug, Default)]
struct Clock {
    origin: f64,
    step: f64,
    steps: u64,
}

impl Default for Settings {
    fn default() -> Self {
        let mut switches = [false; Switch::WORDS.len()];
        Switch::WORDS.iter().for_each(|entry| switches[entry.switch as usize] = entry.starts_on);
        Self {
            switches,
            substeps: 2,
            fps: 60.0,
            fixed_dt: None,
            gravity: Vec3::zeros(),
            frame: 0,
            clock: Clock::default(),
        }
    }
}

impl Settings {
    pub fn is_on(&self, switch: Switch) -> bool {
        self.switches[switch as usize]
    }

    pub fn set_switch(&mut self, switch: Switch, on: bool) {
        self.switches[switch as usize] = on;
    }

    /// The simulated seconds per frame.
    pub fn dt(&self) -> f64 {
        self.fixed_dt.unwrap_or(1.0 / self.fps)
    }

    pub fn time(&self) -> f64 {
        self.clock.origin + self.clock.step * self.clock.steps as f64
    }

    pub fn advance_time(&mut self) {
        if self.clock.step != self.dt() {
            self.clock = Clock { origin: self.time(), step: self.dt(), steps: 0 };
        }
        self.clock.steps += 1;
    }
}
