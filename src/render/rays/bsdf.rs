//! [`Bsdf`]: how a surface scatters the light of one ray. It has three lobes: a reflection, and under that a diffuse
//! body or a clear one. Each lobe gets only the light that the one above leaves, so none is made or lost.
//!
//! The light that rough facets would reflect more than once is put back as in Turquin 2019, "Practical multiple
//! scattering compensation for microfacet models".

use super::float3::{Basis, Float3, Rgb, max, min, sin_cos_turns};
use super::material::{Body, TracedMaterial};
use super::microfacet::{albedos, distribution, fresnel, grazing_weight, reflect, smith, visible_facet};
use super::surface::SurfacePoint;
use std::f32::consts::FRAC_1_PI;

/// A smoother surface than this is a perfect mirror, which reflects no light that is sought.
const MIRROR_ROUGHNESS: f32 = 0.04;
/// A smoother surface than this shows a picture of what it reflects, which the denoiser must keep.
const SHARP_ROUGHNESS: f32 = 0.1;
/// A smoothed normal is bent until the view is at least this far above its horizon.
const MIN_VIEW_COSINE: f32 = 1e-3;
/// The reflectance of a non-metal that is seen face on, as in glTF.
const DIELECTRIC_REFLECTANCE: f32 = 0.04;
/// A faint reflection is still followed this often, since what it shows may be bright.
const MIN_REFLECTION_CHANCE: f32 = 0.125;

pub struct Bsdf {
    basis: Basis,
    view: Float3,
    roughness: f32,
    /// The reflection's Fresnel factor is `face_on` + `grazing` · (1 − cos θ)⁵, with the lost light put back.
    face_on: Rgb,
    grazing: Rgb,
    /// The albedo of each lobe.
    reflected: Rgb,
    diffuse: Rgb,
    transmitted: Rgb,
    /// The chances of following the reflection and the diffuse lobe.
    chances: [f32; 2],
    /// The index of refraction beyond the surface, divided by that before it.
    ratio: f32,
    /// Whether light that is sought can arrive by the reflection.
    is_glossy: bool,
}

pub struct Scattering {
    pub direction: Float3,
    /// The BSDF times the cosine, divided by the density.
    pub weight: Rgb,
    /// The density of the direction, or 0 if light is not also sought through the lobe that gave it.
    pub density: f32,
    pub is_transmitted: bool,
    pub is_sharp: bool,
}

impl Bsdf {
    /// `to_eye` leads back along the ray. The reflection is made at least `min_roughness` rough.
    #[inline(always)]
    pub fn new(material: &TracedMaterial, point: &SurfacePoint, to_eye: Float3, min_roughness: f32) -> Self {
        let (mut normal, color) = (point.normal, point.color * (1.0 - point.grid_line));
        if normal.dot(to_eye) < MIN_VIEW_COSINE {
            normal = (normal + to_eye * (2.0 * MIN_VIEW_COSINE - normal.dot(to_eye))).normalize();
        }
        let basis = Basis::around(normal);
        let mut bsdf = Self {
            basis,
            view: Float3::ZERO,
            roughness: 1.0,
            face_on: Float3::ZERO,
            grazing: Float3::ZERO,
            reflected: Float3::ZERO,
            diffuse: color,
            transmitted: Float3::ZERO,
            chances: [0.0, 1.0],
            ratio: 1.0,
            is_glossy: false,
        };
        if material.shine > 0.0 || material.metal > 0.0 || material.body != Body::Opaque {
            bsdf.view = basis.to_local(to_eye);
            bsdf.add_layers(material, color, point.is_outside, min_roughness);
        }
        bsdf
    }

    #[inline(always)]
    fn add_layers(&mut self, material: &TracedMaterial, color: Rgb, is_outside: bool, min_roughness: f32) {
        let (&TracedMaterial { metal, shine, body, .. }, cosine) = (material, min(self.view.2, 1.0));
        self.roughness = if body == Body::Opaque { max(material.roughness, min_roughness) } else { material.roughness };
        let is_within = !is_outside && matches!(body, Body::Clear { .. });
        self.is_glossy = self.roughness >= MIRROR_ROUGHNESS && !is_within;
        let (face_on, exact, clarity, tint) = match body {
            Body::Opaque => (DIELECTRIC_REFLECTANCE, None, 0.0, color),
            Body::Clear { index, clarity } => {
                self.ratio = if is_within { 1.0 / index } else { index };
                let (face_on, exact) = ((index - 1.0) / (index + 1.0), fresnel(cosine, self.ratio).0);
                // A ray crosses the surface twice on its way through.
                (face_on * face_on, Some(exact), if is_within { 1.0 } else { clarity }, color.map(f32::sqrt))
            }
            Body::Pane { index } => {
                let both_faces = |reflectance: f32| 2.0 * reflectance / (1.0 + reflectance);
                (both_faces(fresnel(1.0, index).0), Some(both_faces(fresnel(cosine, index).0)), 1.0, color)
            }
        };
        let [whole, grazing] =
            if self.is_glossy { albedos(cosine, self.roughness) } else { [1.0, grazing_weight(cosine)] };
        let of_dielectric = match exact.filter(|_| !self.is_glossy) {
            Some(exact) if is_within => exact,
            Some(exact) => shine * exact,
            None => shine * (face_on * whole + (1.0 - face_on) * grazing),
        };
        let (metal_color, dielectric) = (color.map(|level| min(level, 1.0)), (1.0 - metal) * shine);
        let restored = (Float3::ONE + metal_color * (1.0 / whole - 1.0)) * metal;
        self.face_on = metal_color * restored + Float3::splat(dielectric * face_on);
        self.grazing = (Float3::ONE - metal_color) * restored + Float3::splat(dielectric * (1.0 - face_on));
        let of_metal = (metal_color * whole + (Float3::ONE - metal_color) * grazing) * restored;
        self.reflected = of_metal + Float3::splat((1.0 - metal) * of_dielectric);
        let entering = (1.0 - metal) * (1.0 - of_dielectric);
        (self.diffuse, self.transmitted) = (color * (entering * (1.0 - clarity)), tint * (entering * clarity));

        let (diffuse, transmitted) = (self.diffuse.mean(), self.transmitted.mean());
        let below = diffuse + transmitted;
        let reflected = self.reflected.mean();
        let reflected = if reflected > 0.0 { max(reflected, MIN_REFLECTION_CHANCE * below) } else { 0.0 };
        let total = reflected + below + f32::MIN_POSITIVE;
        self.chances = [reflected / total, diffuse / total];
    }

    /// The albedo of the lobes that blur what they reflect.
    #[inline(always)]
    pub fn blurred_albedo(&self) -> Rgb {
        if self.roughness < SHARP_ROUGHNESS { self.diffuse } else { self.diffuse + self.reflected + self.transmitted }
    }

    #[inline(always)]
    pub fn takes_sought_light(&self) -> bool {
        self.chances[1] > 0.0 || (self.is_glossy && self.chances[0] > 0.0)
    }

    /// The BSDF times the cosine for light from a direction, and the density with which `sample` gives that direction.
    #[inline(always)]
    pub fn evaluate(&self, direction: Float3) -> (Rgb, f32) {
        let cosine = max(direction.dot(self.basis.0[2]), 0.0);
        let (value, density) = (self.diffuse * (cosine * FRAC_1_PI), self.chances[1] * cosine * FRAC_1_PI);
        if !self.is_glossy || cosine == 0.0 {
            return (value, density);
        }
        let (glossy, glossy_density) = self.evaluate_reflection(self.basis.to_local(direction));
        (value + glossy, density + self.chances[0] * glossy_density)
    }

    #[inline(always)]
    fn evaluate_reflection(&self, light: Float3) -> (Rgb, f32) {
        let (view, alpha) = (self.view, self.roughness * self.roughness);
        let facet = (view + light).normalize();
        let (half_density, view_smith) = (0.5 * distribution(facet, alpha), smith(view.2, alpha));
        let factor = half_density * light.2 / (light.2 * view_smith + view.2 * smith(light.2, alpha));
        ((self.face_on + self.grazing * grazing_weight(view.dot(facet))) * factor, half_density / (view.2 + view_smith))
    }

    /// Draws the direction in which a path goes on. Its weight is zero if the path ends.
    #[inline(always)]
    pub fn sample(&self, lobe: f32, [u, v]: [f32; 2]) -> Scattering {
        let ([reflection, diffusion], is_sharp) = (self.chances, self.roughness < SHARP_ROUGHNESS);
        let mut scattering =
            Scattering { direction: Float3::ZERO, weight: Float3::ZERO, density: 0.0, is_transmitted: false, is_sharp };
        if lobe < diffusion {
            let ((sin, cos), out, up) = (sin_cos_turns(u), v.sqrt(), (1.0 - v).sqrt());
            (scattering.direction, scattering.is_sharp) =
                (self.basis.to_world(Float3(out * cos, out * sin, up)), false);
            if !self.is_glossy {
                return Scattering {
                    weight: self.diffuse * (1.0 / diffusion),
                    density: diffusion * up * FRAC_1_PI,
                    ..scattering
                };
            }
        } else {
            let is_rough = self.roughness >= MIRROR_ROUGHNESS;
            let facet = if is_rough {
                visible_facet(self.view, self.roughness * self.roughness, [u, v])
            } else {
                Float3(0.0, 0.0, 1.0)
            };
            if lobe >= diffusion + reflection {
                let direction = self.basis.to_world(self.refracted(facet));
                let weight = self.transmitted * (1.0 / max(1.0 - diffusion - reflection, 1e-6));
                return Scattering { direction, weight, is_transmitted: true, ..scattering };
            }
            let mirrored = reflect(self.view, facet);
            if !self.is_glossy {
                let direction = self.basis.to_world(Float3(mirrored.0, mirrored.1, mirrored.2.abs()));
                return Scattering { direction, weight: self.reflected * (1.0 / reflection), ..scattering };
            }
            scattering.direction = self.basis.to_world(mirrored);
        }
        let (value, density) = self.evaluate(scattering.direction);
        if density > 0.0 { Scattering { weight: value * (1.0 / density), density, ..scattering } } else { scattering }
    }

    /// Snell's law at a facet. A ray that a rough facet would send back is mirrored onward, so that none is lost.
    #[inline(always)]
    fn refracted(&self, facet: Float3) -> Float3 {
        let cosine = self.view.dot(facet);
        let onward = if self.ratio == 1.0 {
            reflect(self.view, facet) * Float3(1.0, 1.0, -1.0)
        } else {
            (facet * (cosine / self.ratio - fresnel(cosine, self.ratio).1) - self.view * (1.0 / self.ratio)).normalize()
        };
        Float3(onward.0, onward.1, -onward.2.abs())
    }

    /// The part of a light's rays that would go straight through a clear surface.
    pub fn shadow_tint(material: &TracedMaterial, point: &SurfacePoint, direction: Float3) -> Rgb {
        let cosine = point.normal.dot(direction).abs();
        match material.body {
            Body::Opaque => Float3::ZERO,
            Body::Pane { index } => point.color * (1.0 - fresnel(cosine, index).0).powi(2) * (1.0 - material.metal),
            // A curved surface spreads the light that meets it at a slant, which gives the shadow of glass its dark rim.
            Body::Clear { index, clarity } => {
                let gathered = if clarity < 1.0 { 1.0 } else { 0.55 + 0.45 * cosine };
                point.color.map(f32::sqrt) * ((1.0 - fresnel(cosine, index).0) * gathered * (1.0 - material.metal))
            }
        }
    }
}
