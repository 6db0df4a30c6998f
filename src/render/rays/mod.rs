//! The path tracer. A [`PathTracer`] adds paths to its film band by band, and can make a frame after each pass.
//!
//! | Files | Hold |
//! |---|---|
//! | `convert`, `traced_scene`, `instance`, `primitives`, `bvh` | the scene as rays meet it |
//! | `surface`, `material`, `bsdf`, `microfacet` | what a surface does with light |
//! | `lights`, `emitter`, `environment` | where light comes from |
//! | `lens`, `sampler`, `integrator` | the paths |
//! | `film`, `resolve`, `denoise` | from their sums to pixels |
//!
//! A pixel's paths depend only on the seed and its place, so threads, and other frames, change nothing.

mod bsdf;
mod bvh;
mod convert;
mod denoise;
mod emitter;
mod environment;
mod film;
mod float3;
mod instance;
mod integrator;
mod lens;
mod lights;
mod material;
mod microfacet;
mod primitives;
mod resolve;
mod sampler;
mod space;
mod surface;
#[cfg(test)]
mod tests;
mod traced_scene;
mod tracer;

pub use tracer::{BYTES_PER_PIXEL, PathTracer, TraceSettings};
