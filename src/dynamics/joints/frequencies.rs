//! [`Frequencies`]: how fast the bodies of a joint move, which decides the step that it needs.

/// The squares of three angular frequencies, in 1/s².
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Frequencies {
    /// Of the fastest vibration that the joint's load causes.
    pub vibration: f64,
    /// Of its swing as a pendulum.
    pub swing: f64,
    /// Of the rotation of its bodies.
    pub rotation: f64,
}
