//! [`WorldError`] says why the world refused a request.

use super::{Handle, ObjectKind};

/// After any of these errors the world is unchanged.
#[derive(Debug, thiserror::Error)]
pub enum WorldError {
    #[error("{0} no longer exists")]
    Removed(Handle),
    #[error("there is no {}({id}): {known}", kind.word())]
    NoSuchId { kind: ObjectKind, id: i64, known: String },
    #[error("{0} exists already; choose a free id")]
    IdTaken(Handle),
    #[error("{place} cannot be {value}: {reason}")]
    BadValue { place: String, value: String, reason: String },
    #[error("{0}")]
    Invalid(String),
}
