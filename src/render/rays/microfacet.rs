//! The GGX distribution of microfacets, and Fresnel's law. Directions are unit vectors that lead away from the surface,
//! whose normal is z. The width α is the square of the roughness.
//!
//! The formulas are from Walter and others 2007, "Microfacet models for refraction through rough surfaces", and Heitz
//! 2014, "Understanding the masking-shadowing function in microfacet-based BRDFs".

use super::float3::{Float3, max, min, sin_cos_turns};
use std::f32::consts::PI;
use std::sync::LazyLock;

/// The density of facets with this normal, for each unit of projected solid angle.
#[inline(always)]
pub fn distribution(facet: Float3, alpha: f32) -> f32 {
    let stretch = (facet.0 * facet.0 + facet.1 * facet.1) / alpha + facet.2 * facet.2 * alpha;
    1.0 / (PI * stretch * stretch)
}

/// cos θ · (1 + 2Λ) for Smith's Λ, from which both masking terms follow.
#[inline(always)]
pub fn smith(cosine: f32, alpha: f32) -> f32 {
    (alpha * alpha * (1.0 - cosine * cosine) + cosine * cosine).sqrt()
}

/// Draws a facet in proportion to the area that it shows to `view` (Dupuy and Benyoub 2023, "Sampling visible GGX
/// normals with spherical caps").
#[inline(always)]
pub fn visible_facet(view: Float3, alpha: f32, [u, v]: [f32; 2]) -> Float3 {
    let stretch = Float3(alpha, alpha, 1.0);
    let view = (view * stretch).normalize();
    let (z, (sin, cos)) = ((1.0 - v) * (1.0 + view.2) - view.2, sin_cos_turns(u));
    let out = max(1.0 - z * z, 0.0).sqrt();
    ((Float3(out * cos, out * sin, z) + view) * stretch).normalize()
}

#[inline(always)]
pub fn reflect(view: Float3, facet: Float3) -> Float3 {
    facet * (2.0 * view.dot(facet)) - view
}

/// (1 − cos θ)⁵, the weight of full reflection in Schlick's approximation of Fresnel's law.
#[inline(always)]
pub fn grazing_weight(cosine: f32) -> f32 {
    let rest = max(1.0 - cosine, 0.0);
    (rest * rest) * (rest * rest) * rest
}

/// The reflectance of unpolarised light, and the cosine of the refracted ray. `ratio` is the index of refraction beyond
/// the surface, divided by that before it.
#[inline(always)]
pub fn fresnel(cosine: f32, ratio: f32) -> (f32, f32) {
    let square = 1.0 - (1.0 - cosine * cosine) / (ratio * ratio);
    if square <= 0.0 {
        return (1.0, 0.0);
    }
    let refracted = square.sqrt();
    let across = (cosine - ratio * refracted) / (cosine + ratio * refracted);
    let along = (ratio * cosine - refracted) / (ratio * cosine + refracted);
    (0.5 * (across * across + along * along), refracted)
}

const TABLE_SIDE: usize = 32;

/// By roughness and then by the root of the cosine: the part of the light that white facets reflect in one bounce, and
/// the same with each bounce weighted by `grazing_weight`.
static ALBEDOS: LazyLock<Vec<[f32; 2]>> = LazyLock::new(|| {
    const SAMPLES: u32 = 512;
    let albedo = |entry: usize| {
        let [roughness, root] = [entry / TABLE_SIDE, entry % TABLE_SIDE].map(|at| at as f32 / (TABLE_SIDE - 1) as f32);
        let (alpha, cosine) = (max(roughness * roughness, 1e-4), max(root * root, 1e-3));
        let (view, mut sums) = (Float3((1.0 - cosine * cosine).sqrt(), 0.0, cosine), [0.0; 2]);
        for sample in 0..SAMPLES {
            let turn = sample.reverse_bits() as f32 / u32::MAX as f32;
            let facet = visible_facet(view, alpha, [turn, (sample as f32 + 0.5) / SAMPLES as f32]);
            let out = max(reflect(view, facet).2, 0.0);
            let kept =
                out * (cosine + smith(cosine, alpha)) / (out * smith(cosine, alpha) + cosine * smith(out, alpha));
            sums = [sums[0] + kept, sums[1] + kept * grazing_weight(view.dot(facet))];
        }
        sums.map(|sum| sum / SAMPLES as f32)
    };
    (0..TABLE_SIDE * TABLE_SIDE).map(albedo).collect()
});

/// Interpolates the two albedos of `ALBEDOS`.
#[inline(always)]
pub fn albedos(cosine: f32, roughness: f32) -> [f32; 2] {
    let place = |part: f32| {
        let at = min(part, 0.9999) * (TABLE_SIDE - 1) as f32;
        (at as u8 as usize, at - f32::from(at as u8))
    };
    let ((column, across), (row, down)) = (place(cosine.sqrt()), place(roughness));
    let cells = &ALBEDOS[row * TABLE_SIDE + column..][..TABLE_SIDE + 2];
    let mix = |a: [f32; 2], b: [f32; 2], part: f32| [a[0] + (b[0] - a[0]) * part, a[1] + (b[1] - a[1]) * part];
    mix(mix(cells[0], cells[1], across), mix(cells[TABLE_SIDE], cells[TABLE_SIDE + 1], across), down)
}
