//! The largest table that is read.

pub const MAX_BYTES: u64 = 64 << 20;
pub const MAX_CELLS: usize = 1 << 23;
pub const MAX_COLUMNS: usize = 16_384;
/// About what a cell takes while it is read, with its share of its row.
pub const BYTES_PER_CELL: usize = 96;
