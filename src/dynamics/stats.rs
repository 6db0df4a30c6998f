//! [`SolverStats`] counts the solver's work, for `--stats`.

/// Totals over one or more frames.
#[derive(Clone, Copy, Debug, Default)]
pub struct SolverStats {
    pub islands: u64,
    /// The rigid bodies that were awake, and the steps that they took in all.
    pub bodies: u64,
    pub body_steps: u64,
    /// The steps that mechanisms took, and their rounds of Newton's method.
    pub mechanism_steps: u64,
    pub newton_rounds: u64,
    pub impacts: u64,

    /// The bodies whose frame was solved again, because their island met another or woke a body.
    pub repeated_bodies: u64,
    /// The steps that were too long for a mechanism, and only projected its velocities.
    pub projections: u64,
    /// The times of impact at which nothing approached.
    pub false_impacts: u64,
    /// The times that a body was halted because it was being crushed.
    pub halts: u64,
}

impl SolverStats {
    /// Describes the work of so many frames in a few lines, or in none if nothing moved.
    pub fn describe(&self, frames: u64) -> Vec<String> {
        let ratio = |part: u64, whole: u64| part as f64 / whole.max(1) as f64;
        let Self { repeated_bodies, projections, false_impacts, halts, .. } = self;
        let lines = [
            format!(
                "a frame has {:.1} islands, {:.1} awake bodies, {:.1} steps a body and {:.1} impacts",
                ratio(self.islands, frames),
                ratio(self.bodies, frames),
                ratio(self.body_steps, self.bodies),
                ratio(self.impacts, frames),
            ),
            format!("a step of a mechanism has {:.2} Newton rounds", ratio(self.newton_rounds, self.mechanism_steps)),
            format!(
                "fallbacks: {repeated_bodies} bodies solved again, {projections} projected steps, {false_impacts} false \
                 impacts, {halts} halts"
            ),
        ];
        let is_shown = [self.bodies > 0, self.mechanism_steps > 0, self.bodies > 0];
        lines.into_iter().zip(is_shown).filter_map(|(line, is_shown)| is_shown.then_some(line)).collect()
    }
}

impl std::ops::AddAssign for SolverStats {
    fn add_assign(&mut self, other: Self) {
        self.islands += other.islands;
        self.bodies += other.bodies;
        self.body_steps += other.body_steps;
        self.mechanism_steps += other.mechanism_steps;
        self.newton_rounds += other.newton_rounds;
        self.impacts += other.impacts;
        self.repeated_bodies += other.repeated_bodies;
        self.projections += other.projections;
        self.false_impacts += other.false_impacts;
        self.halts += other.halts;
    }
}
