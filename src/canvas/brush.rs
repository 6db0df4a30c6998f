//! A brush: its tip's settings, and how the tip moves from frame to frame.

use super::Color;
use nalgebra::{Matrix2, Vector2};

pub type Point = Vector2<f64>;

/// The pieces in which a frame's curved stroke is drawn.
const PATH_PIECES: usize = 8;

#[derive(Clone, Debug)]
pub struct Brush {
    pub radius: f64,
    pub color: Color,
    pub hardness: f64,
    pub ink: f64,
    pub smudge: f64,
    pub dynamic: bool,
    pub mass: f64,
    pub stiffness: f64,
    pub damping: f64,
    pub speed: Point,
    /// Until one is given, the tip is pulled nowhere.
    pub target: Option<Point>,
    position: Point,
    down: bool,
    /// Where the next stroke starts. A brush that has just come down has no such place, unless it was put
    /// somewhere first: it must not draw a line from wherever it was lifted.
    stroke_start: Option<Point>,
    placed_this_frame: bool,
}

impl Default for Brush {
    fn default() -> Self {
        Self {
            radius: 8.0,
            color: Color::grey(1.0),
            hardness: 0.5,
            ink: 0.0,
            smudge: 0.0,
            dynamic: false,
            mass: 1.0,
            stiffness: 40.0,
            damping: 4.0,
            speed: Point::zeros(),
            target: None,
            position: Point::zeros(),
            down: false,
            stroke_start: None,
            placed_this_frame: false,
        }
    }
}

impl Brush {
    pub fn position(&self) -> Point {
        self.position
    }

    pub fn set_position(&mut self, position: Point) {
        self.position = position;
        self.placed_this_frame = true;
    }

    pub fn is_down(&self) -> bool {
        self.down
    }

    pub fn set_down(&mut self, down: bool) {
        if down != self.down {
            self.stroke_start = (down && self.placed_this_frame).then_some(self.position);
        }
        self.down = down;
    }

    /// Ends a frame of `dt` seconds, and returns the path of the tip through it.
    pub fn advance(&mut self, dt: f64, has_inertia: bool) -> Vec<Point> {
        let mut path: Vec<Point> = self.stroke_start.filter(|start| *start != self.position).into_iter().collect();
        path.push(self.position);
        if self.dynamic && has_inertia {
            let (target, stiffness) = self.target.map_or((self.position, 0.0), |target| (target, self.stiffness));
            let flow = oscillator_flow(stiffness / self.mass, self.damping / self.mass, dt / PATH_PIECES as f64);
            for _ in 0..PATH_PIECES {
                let (offset, speed) = (self.position - target, self.speed);
                self.position = target + offset * flow.m11 + speed * flow.m12;
                self.speed = offset * flow.m21 + speed * flow.m22;
                path.push(self.position);
            }
        }
        self.stroke_start = self.down.then_some(self.position);
        self.placed_this_frame = false;
        path
    }
}

/// The exact map of (x, x′) over `t` seconds for x″ = −ω²·x − γ·x′, with `pull` = ω² and `drag` = γ.
///
/// With r = γ/2 and s² = r² − ω², it is even·I + odd·[[r, 1], [−ω², −r]], where even = e^(−rt)·cosh(st) and
/// odd = e^(−rt)·sinh(st)/s.
fn oscillator_flow(pull: f64, drag: f64, t: f64) -> Matrix2<f64> {
    let r = 0.5 * drag;
    let s = (r * r - pull).abs().sqrt();
    let (even, odd) = if r * r > pull {
        // In terms of the slow root, which cannot overflow however heavy the damping.
        let (slow, spread) = (libm::exp(-pull / (r + s) * t), -libm::expm1(-2.0 * s * t));
        (slow * (1.0 - 0.5 * spread), slow * spread / (2.0 * s))
    } else {
        let fade = libm::exp(-r * t);
        (fade * libm::cos(s * t), fade * if s > 0.0 { libm::sin(s * t) / s } else { t })
    };
    Matrix2::new(even + odd * r, odd, -odd * pull, even - odd * r)
}
