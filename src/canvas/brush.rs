//! A [`BrushTip`] holds the settings of a brush and the motion of its tip. [`BrushTip::advance`] gives its path in each
//! frame.

use super::Color;
use nalgebra::{Matrix2, Vector2};

pub type PixelPoint = Vector2<f64>;

/// The number of straight segments in which a frame's curved stroke is drawn.
const PATH_PIECES: usize = 8;

#[derive(Clone, Debug)]
pub struct BrushTip {
    pub radius: f64,
    /// Without a colour, it paints nothing.
    pub color: Option<Color>,
    pub hardness: f64,
    pub ink: f64,
    pub smudge: f64,
    /// The fraction of its motion that it gives to the flow and the shifts under it.
    pub push: f64,
    pub dynamic: bool,
    pub mass: f64,
    pub stiffness: f64,
    pub damping: f64,
    pub velocity: PixelPoint,
    /// The point to which the tip's spring pulls it. Without one, the spring does nothing.
    pub target: Option<PixelPoint>,
    position: PixelPoint,
    down: bool,
    /// Where the next stroke starts. This is `None` for a brush that has just come down, unless it was positioned
    /// first, since it must not draw a line from wherever it was lifted.
    stroke_start: Option<PixelPoint>,
    placed_this_frame: bool,
}

impl Default for BrushTip {
    fn default() -> Self {
        Self {
            radius: 8.0,
            color: Some(Color::grey(1.0)),
            hardness: 0.5,
            ink: 0.0,
            smudge: 0.0,
            push: 0.0,
            dynamic: false,
            mass: 1.0,
            stiffness: 40.0,
            damping: 4.0,
            velocity: PixelPoint::zeros(),
            target: None,
            position: PixelPoint::zeros(),
            down: false,
            stroke_start: None,
            placed_this_frame: false,
        }
    }
}

impl BrushTip {
    pub fn position(&self) -> PixelPoint {
        self.position
    }

    pub fn set_position(&mut self, position: PixelPoint) {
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
    pub fn advance(&mut self, dt: f64, has_inertia: bool) -> Vec<PixelPoint> {
        let mut path: Vec<PixelPoint> = self.stroke_start.filter(|start| *start != self.position).into_iter().collect();
        path.push(self.position);
        if self.dynamic && has_inertia {
            let (target, stiffness) = self.target.map_or((self.position, 0.0), |target| (target, self.stiffness));
            let propagator =
                oscillator_propagator(stiffness / self.mass, self.damping / self.mass, dt / PATH_PIECES as f64);
            for _ in 0..PATH_PIECES {
                let (offset, velocity) = (self.position - target, self.velocity);
                self.position = target + offset * propagator.m11 + velocity * propagator.m12;
                self.velocity = offset * propagator.m21 + velocity * propagator.m22;
                path.push(self.position);
            }
        }
        self.stroke_start = self.down.then_some(self.position);
        self.placed_this_frame = false;
        path
    }
}

/// Returns the matrix that advances (x, x′) exactly by `t` seconds, for the damped oscillator x″ = −ω²·x − γ·x′.
///
/// With r = γ/2 and s² = r² − ω², it is `even·I + odd·[[r, 1], [−ω², −r]]`, where even = e^(−rt)·cosh(st) and odd =
/// e^(−rt)·sinh(st)/s.
fn oscillator_propagator(omega_squared: f64, gamma: f64, t: f64) -> Matrix2<f64> {
    let r = 0.5 * gamma;
    let s = (r * r - omega_squared).abs().sqrt();
    let (even, odd) = if r * r > omega_squared {
        // The overdamped case is written in terms of the slower decay rate, so that heavy damping cannot overflow it.
        let (slow, spread) = (libm::exp(-omega_squared / (r + s) * t), -libm::expm1(-2.0 * s * t));
        (slow * (1.0 - 0.5 * spread), slow * spread / (2.0 * s))
    } else {
        let fade = libm::exp(-r * t);
        (fade * libm::cos(s * t), fade * if s > 0.0 { libm::sin(s * t) / s } else { t })
    };
    Matrix2::new(even + odd * r, odd, -odd * omega_squared, even - odd * r)
}
