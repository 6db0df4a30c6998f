//! Small tools that every other module may use: vector maths, statistics, SIMD, parallel loops, interruption,
//! limits and text.

pub mod cholesky;
pub mod files;
pub mod interrupt;
pub mod least_squares;
pub mod locked;
pub mod math;
pub mod memory;
pub mod memory_files;
pub mod parallel;
pub mod simd;
pub mod statistics;
pub mod suggest;
pub mod system;
pub mod text;
pub mod wide;
