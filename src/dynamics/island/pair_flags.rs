//! [`PairFlags`]: how a collision pair takes part in the present frame.

/// The flags of one pair.
#[derive(Clone, Copy, Default)]
pub struct PairFlags {
    /// It moves fast enough for its contacts to be checked again between steps.
    pub(super) is_fast: bool,
    /// Its contacts must be updated after this step, whether it has moved or not.
    pub(super) needs_update: bool,
    /// It touched before this frame, or may have in it.
    pub is_close: bool,
    /// Its index in `Sweeps::pairs`.
    pub(super) ccd_index: Option<u32>,
}
