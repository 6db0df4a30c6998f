//! Physically based shading, for scenes with materials or a sky. The entry is [`PhysicalLighting::shade`].
//!
//! A surface is glTF's: Lambert's law under a GGX reflection (Walter, Marschner, Li and Torrance 2007, "Microfacet Models
//! for Refraction through Rough Surfaces"), with Schlick's approximation of Fresnel's law. Surfaces reflect the
//! environment and the lights, but not each other.

use super::super::camera::Camera;
use super::super::scene::{Lights, Shading};
use super::emitters::{Emitter, Silhouette, mean_color};
use super::environment::{Environment, Ground, Lobe};
use super::item::{RasterGeometry, RasterItem};
use super::lighting::{Lighting, ShadedColor, SurfacePoints, ViewLight, shadow_map_side};
use super::primitive::to_f32;
use super::shadow::{ShadowCasters, ShadowMap};
use super::sky::FilteredSky;
use super::surface::LUMINANCE;
use crate::base::math::Vec3;
use crate::base::wide::{Bound, Wide, Wide3, clamp};
use crate::world::LightSource;
use fearless_simd::prelude::*;

/// So many of the glowing items light their surroundings, and so many of those cast shadows.
const MAX_EMITTERS: usize = 8;
const MAX_SHADOW_EMITTERS: usize = 3;
/// A light's highlight is at least as wide as at this value of GGX's α, or a mirror would not show it.
const MIN_ALPHA: f32 = 0.04;
/// The part of the sky's light that is lost under something.
const OCCLUSION: f32 = 0.5;

/// A light that only physically based shading knows.
struct Lamp {
    light: ViewLight,
    kind: LampKind,
}

#[derive(Clone, Copy)]
enum LampKind {
    /// One of the script's lights, or a built-in one.
    Plain,
    /// The sky's brightest part, with its angular spread.
    Sun(f32),
    /// At the distance d, the surroundings send back `bounce`/(d² + `reach_squared`) of its radiance.
    Glow { item: usize, silhouette: Silhouette, bounce: f32, reach_squared: f32 },
}

pub struct PhysicalLighting {
    pub environment: Environment,
    lamps: Vec<Lamp>,
    has_sky: bool,
}

/// The light that reaches a block of pixels from all lamps.
struct DirectLight<S: Simd> {
    diffuse: Wide3<S>,
    unshadowed: Wide3<S>,
    specular: Wide3<S>,
}

/// What the highlights of a surface depend on.
#[derive(Clone, Copy)]
struct Gloss<S: Simd> {
    to_eye: Wide3<S>,
    /// The cosine between the normal and `to_eye`.
    facing: Wide<S>,
    /// The reflectance when it is seen along its normal, and at a grazing angle.
    head_on: Wide3<S>,
    grazing: f32,
    roughness: f32,
}

impl PhysicalLighting {
    /// Returns `None` if nothing in the scene needs it.
    pub fn new(lights: &Lights, items: &[RasterItem], camera: &Camera, plain: &Lighting) -> Option<Self> {
        let has_sky = lights.panorama.is_some();
        if !has_sky && !items.iter().any(|item| item.surface.is_set) {
            return None;
        }
        let (mut environment, casters) = (Environment::new(lights, camera), ShadowCasters::of(items));
        let (side, mut lamps) = (shadow_map_side(camera), Vec::new());
        if let Some(sun) = environment.sun() {
            // A smaller map makes a softer shadow.
            let side = ((side as f32 * 0.05 / sun.spread.max(0.05)) as usize).max(128);
            let source = LightSource::Directional(-sun.direction);
            let light = ViewLight::new(source, sun.color, casters.maps(items, source, camera, side), camera);
            lamps.push(Lamp { light, kind: LampKind::Sun(sun.spread) });
        }
        let distant = plain.view_lights.iter().chain(lamps.iter().map(|lamp| &lamp.light));
        environment.ground = ground(items, &environment, distant, camera);
        for (rank, emitter) in Emitter::strongest(items, camera, MAX_EMITTERS).into_iter().enumerate() {
            let Emitter { item, source, radiance, silhouette } = emitter;
            let (mut shadows, mut bounce, mut reach) = (Vec::new(), 0.0, 1.0_f32);
            if let (LightSource::Point(position), true) = (source, rank < MAX_SHADOW_EMITTERS) {
                shadows = casters.maps_from_within(items, item, position, camera, (side / 3).max(128));
                let planes = items.iter().filter(|item| matches!(item.geometry, RasterGeometry::Plane(_))).count();
                let enclosure =
                    ((shadows.iter().map(ShadowMap::filled_part).sum::<f32>() + planes as f32) / 6.0).min(1.0);
                reach = (casters.reach_from(position) / camera.unit) as f32;
                // A room of this size whose walls are mid grey holds about so much diffuse light.
                bounce = 4.0 * enclosure * enclosure * enclosure * silhouette.mean_area();
            }
            let light = ViewLight::new(source, radiance, shadows, camera);
            lamps.push(Lamp { light, kind: LampKind::Glow { item, silhouette, bounce, reach_squared: reach * reach } });
        }
        Some(Self { environment, lamps, has_sky })
    }

    /// An item without a material keeps its plain shading, unless there is light that only this one knows.
    #[inline(always)]
    pub fn shades(&self, item: &RasterItem) -> bool {
        item.shading != Shading::ShadowCatcher && (item.surface.is_set || self.has_sky || !self.lamps.is_empty())
    }

    /// Returns what it adds to [`Lighting::on_speck`].
    pub fn on_speck(&self, point: Vec3) -> [f32; 3] {
        let mut sum = if self.has_sky { self.environment.diffuse(-Vec3::z()) } else { [0.0; 3] };
        for Lamp { light, kind } in &self.lamps {
            let offset =
                Vec3::from(light.position.map(f64::from)) - if light.is_directional { Vec3::zeros() } else { point };
            let size = match kind {
                LampKind::Glow { silhouette, .. } if !light.is_directional => {
                    silhouette.mean_area()
                        / (offset.norm_squared() as f32).max(silhouette.core).max(silhouette.mean_area())
                }
                _ => 1.0,
            };
            let phase = (1.0 - offset.try_normalize(0.0).map_or(0.0, |it| it.z as f32)) / 3.0;
            (0..3).for_each(|channel| sum[channel] += light.color[channel] * size * phase);
        }
        sum
    }

    /// Turns the base colour in `shaded` into the light that leaves the item with this index. Like `Shader::shade`, it is
    /// compiled once for each instruction set, and not into its caller.
    #[inline(never)]
    pub fn shade<S: Simd>(
        &self,
        plain: &Lighting,
        (index, item): (usize, &RasterItem),
        at: &SurfacePoints<S>,
        shaded: &mut ShadedColor<S>,
    ) {
        at.point.0.simd.vectorize(
            #[inline(always)]
            move || self.shade_inline(plain, index, item, at, shaded),
        );
    }

    #[inline(always)]
    fn shade_inline<S: Simd>(
        &self,
        plain: &Lighting,
        index: usize,
        item: &RasterItem,
        at: &SurfacePoints<S>,
        shaded: &mut ShadedColor<S>,
    ) {
        let (simd, surface, base) = (at.point.0.simd, &item.surface, shaded.color);
        let (zero, one) = (Wide3::splat(simd, [0.0; 3]), Wide3::splat(simd, [1.0; 3]));
        let emitted = base * Wide::splat(simd, surface.glow);
        if item.shading == Shading::Unlit {
            shaded.color = base + emitted;
            return;
        }
        let to_eye = if plain.is_ortho { Wide3::splat(simd, [0.0, 0.0, -1.0]) } else { (zero - at.point).normalize() };
        let (facing, roughness) = (clamp(at.normal.dot(to_eye), 1e-3, 1.0), surface.roughness);
        let (clear, grazing, metal) = match surface.glass {
            Some(index) => {
                let amplitude = (index - 1.0) / (index + 1.0);
                (amplitude * amplitude, (20.0 * (index - 1.0)).min(1.0), 0.0)
            }
            None => ((0.04 * surface.shine).min(1.0), surface.shine.min(1.0), surface.metal),
        };
        let head_on = base * Wide::splat(simd, metal) + Wide3::splat(simd, [clear * (1.0 - metal); 3]);
        let gloss = Gloss { to_eye, facing, head_on, grazing: grazing + (1.0 - grazing) * metal, roughness };
        let direct = self.direct_light(plain, index, at, gloss);

        let is_plane = matches!(item.geometry, RasterGeometry::Plane(_));
        let mut open = Wide::splat(simd, 1.0);
        if is_plane || self.has_sky {
            let upward = clamp(at.normal.dot(Wide3::splat(simd, plain.up)), 0.0, 1.0);
            let lanes = at.active_lanes & upward.simd_gt(0.0).to_bitmask();
            least_visibility(&plain.overhead, at, lanes, &mut open);
            open = (open - 1.0) * upward * upward * OCCLUSION + 1.0;
        }
        let lobe = Lobe { roughness, sees_ground: !is_plane };
        let is_diffuse = surface.is_shadow_only || (metal < 1.0 && surface.glass.is_none()) || surface.haze > 0.0;
        let ambient = if is_diffuse { self.look(at.normal, Lobe { roughness: 1.0, ..lobe }, at) } else { zero };
        let lit = ambient * open + direct.diffuse;
        if surface.is_shadow_only {
            let weights = Wide3::splat(simd, LUMINANCE);
            let (received, full) = (lit.dot(weights), (ambient + direct.unshadowed).dot(weights));
            (shaded.color, shaded.alpha) = (zero, shaded.alpha * clamp((full - received) / (full + 1e-20), 0.0, 1.0));
            return;
        }

        // A rough surface gains less toward its rim, and its reflection leans toward the normal.
        let rim = fifth_power(-facing + 1.0) * (1.0 - roughness);
        let reflectance = head_on + (Wide3::splat(simd, [gloss.grazing; 3]) - head_on) * rim;
        let mirrored = at.normal * (facing * 2.0) - to_eye;
        let around = if roughness == 1.0 && is_diffuse {
            ambient
        } else if gloss.grazing > 0.0 {
            let lean = Wide::splat(simd, roughness * roughness);
            self.look((mirrored + (at.normal - mirrored) * lean).normalize(), lobe, at)
        } else {
            zero
        };
        let reflected = around.component_mul(reflectance) * ((open - 1.0) * roughness + 1.0);
        let Some(refractive_index) = surface.glass else {
            let entering = (-(rim * (grazing - clear) + clear) + 1.0) * (1.0 - metal);
            shaded.color = base.component_mul(lit) * entering + reflected + direct.specular + emitted;
            return;
        };

        // Two faces that each reflect R pass (1 − R)/(1 + R). Only the near one is drawn, and stands for both.
        let both_faces = Wide::splat(simd, 2.0) / (reflectance.0 + 1.0);
        let passed = -reflectance.0 * both_faces + 1.0;
        // What lies straight behind shows through. Toward the rim, and in frosted glass, it gives way to the environment
        // along the ray that would leave a ball: the incoming one, mirrored about the one inside.
        let curvature = if matches!(item.geometry, RasterGeometry::Ball { .. }) { 4.0 } else { 1.2 };
        let bending = curvature * (refractive_index - 1.0).min(0.5);
        let bent = clamp((-facing + 1.0) * bending + 2.0 * roughness, 0.0, 1.0);
        let ratio = 1.0 / refractive_index;
        let cosine = ((facing * facing - 1.0) * (ratio * ratio) + 1.0).at_least(0.0).sqrt();
        let inside = at.normal * (facing * ratio - cosine) - to_eye * Wide::splat(simd, ratio);
        let beyond = self.look(to_eye - inside * (inside.dot(to_eye) * 2.0), lobe, at);
        let (scattered, passed) = (lit * (passed * surface.haze), passed * (1.0 - surface.haze));
        let from_within = base.component_mul(beyond) * (passed * bent) + base.component_mul(scattered);
        let light = reflected * both_faces + from_within + direct.specular + emitted;
        let cover = (-passed * (-bent + 1.0) + 1.0).at_least(1e-4);
        let tint = Wide3(base.0.at_most(1.0), base.1.at_most(1.0), base.2.at_most(1.0));
        *shaded = ShadedColor {
            color: light * (one.0 / cover),
            alpha: shaded.alpha * cover,
            tint: one + (tint - one) * shaded.alpha,
        };
    }

    #[inline(always)]
    fn look<S: Simd>(&self, toward: Wide3<S>, lobe: Lobe, at: &SurfacePoints<S>) -> Wide3<S> {
        let (simd, directions) = (toward.0.simd, [toward.0.to_array(), toward.1.to_array(), toward.2.to_array()]);
        let [r, g, b] = self.environment.radiance(&directions, lobe, at.active_lanes);
        Wide3(Wide::load_array(simd, r), Wide::load_array(simd, g), Wide::load_array(simd, b))
    }

    #[inline(always)]
    fn direct_light<S: Simd>(
        &self,
        plain: &Lighting,
        index: usize,
        at: &SurfacePoints<S>,
        gloss: Gloss<S>,
    ) -> DirectLight<S> {
        let simd = at.point.0.simd;
        let (zero, one) = (Wide3::splat(simd, [0.0; 3]), Wide::splat(simd, 1.0));
        let mut sum = DirectLight { diffuse: zero, unshadowed: zero, specular: zero };
        let lamps = self.lamps.iter().map(|lamp| (&lamp.light, &lamp.kind));
        for (light, kind) in plain.view_lights.iter().map(|light| (light, &LampKind::Plain)).chain(lamps) {
            let position = Wide3::splat(simd, light.position);
            let offset = if light.is_directional { position } else { position - at.point };
            let (to_light, color) = (offset.normalize(), Wide3::splat(simd, light.color));
            let (mut cosine, mut size, mut highlight, mut bounce) = (at.normal.dot(to_light), one, 1.0, zero.0);
            // A wide light widens the lobe. This is the square of GGX's α that it adds.
            let mut widening = zero.0;
            match *kind {
                LampKind::Plain => {}
                LampKind::Sun(spread) => {
                    widening = one * (0.25 * spread * spread);
                    highlight = 1.0 - FilteredSky::sharp_part(gloss.roughness);
                }
                LampKind::Glow { item, .. } if item == index => continue,
                LampKind::Glow { ref silhouette, bounce: own, reach_squared, .. } => {
                    if !light.is_directional {
                        size = silhouette.form_factor(to_light, offset.dot(offset));
                        bounce = one * own / (offset.dot(offset) + (reach_squared + 1e-30));
                    }
                    // A large source reaches around to surfaces that face away from its middle.
                    (cosine, widening) = ((cosine + size) / (size + 1.0), size * 0.25);
                }
            }
            let (cosine, mut visibility) = (clamp(cosine, 0.0, 1.0), one);
            least_visibility(&light.shadows, at, at.active_lanes & cosine.simd_gt(0.0).to_bitmask(), &mut visibility);
            let arriving = cosine * size * visibility;
            sum.unshadowed = sum.unshadowed + color * (cosine * size + bounce);
            sum.diffuse = sum.diffuse + color * (arriving + bounce);
            if gloss.grazing > 0.0 {
                let reflected = gloss.reflect(at.normal, to_light, cosine, widening);
                let filled = gloss.head_on * bounce;
                sum.specular = sum.specular + color.component_mul(reflected * (arriving * highlight) + filled);
            }
        }
        sum
    }
}

impl<S: Simd> Gloss<S> {
    /// Returns π times the reflectance distribution, with Hammon's approximation of Smith's masking (2017, "PBR Diffuse
    /// Lighting for GGX+Smith Microsurfaces"). `cosine` is that between the normal and the light.
    #[inline(always)]
    fn reflect(self, normal: Wide3<S>, to_light: Wide3<S>, cosine: Wide<S>, widening: Wide<S>) -> Wide3<S> {
        let (simd, alpha) = (cosine.simd, self.roughness * self.roughness);
        let half = (to_light + self.to_eye).normalize();
        let (along, alpha_squared) =
            (clamp(normal.dot(half), 0.0, 1.0), clamp(widening + alpha * alpha, MIN_ALPHA * MIN_ALPHA, 1.0));
        let divisor = along * along * (alpha_squared - 1.0) + 1.0;
        let masking = cosine * self.facing * (4.0 - 4.0 * alpha) + (cosine + self.facing) * (2.0 * alpha);
        let rim = fifth_power(-clamp(half.dot(self.to_eye), 0.0, 0.999) + 1.0);
        let fresnel = self.head_on + (Wide3::splat(simd, [self.grazing; 3]) - self.head_on) * rim;
        // A rough metal gets back the light that it scatters more than once, which is up to about half.
        let regained = self.head_on * Wide::splat(simd, alpha) + Wide3::splat(simd, [1.0; 3]);
        fresnel.component_mul(regained) * (alpha_squared / (divisor * divisor * masking + 1e-12))
    }
}

#[inline(always)]
fn fifth_power<S: Simd>(x: Wide<S>) -> Wide<S> {
    let square = x * x;
    square * square * x
}

/// Lowers `visibility` to what these maps leave of a light. It is large, so it is not compiled into its callers.
#[inline(never)]
fn least_visibility<S: Simd>(maps: &[ShadowMap], at: &SurfacePoints<S>, lanes: u64, visibility: &mut Wide<S>) {
    at.point.0.simd.vectorize(
        #[inline(always)]
        move || {
            for map in maps {
                *visibility = visibility.at_most(map.visibility(at.point, at.normal, lanes));
            }
        },
    );
}

/// Finds the plane that most nearly faces up, and the light that it sends back from the sky and from `lights`.
fn ground<'a>(
    items: &[RasterItem],
    environment: &Environment,
    lights: impl Iterator<Item = &'a ViewLight>,
    camera: &Camera,
) -> Option<Ground> {
    let solid = items.iter().filter(|item| !item.is_translucent() && !item.surface.is_shadow_only);
    let planes = solid.filter_map(|item| match &item.geometry {
        RasterGeometry::Plane(pose) => Some((item, pose.rotation * Vec3::y())),
        _ => None,
    });
    let (item, normal) = planes.max_by(|a, b| a.1.y.total_cmp(&b.1.y))?;
    let in_view = camera.axes * normal;
    let mut arriving = environment.diffuse(in_view);
    for light in lights {
        let offset =
            Vec3::from(light.position.map(f64::from)) - if light.is_directional { Vec3::zeros() } else { Vec3::z() };
        let cosine = offset.try_normalize(0.0).map_or(0.0, |it| it.dot(&in_view).max(0.0)) as f32;
        (0..3).for_each(|channel| arriving[channel] += light.color[channel] * cosine);
    }
    let color = mean_color(item);
    Some(Ground { normal: to_f32(normal), radiance: [0, 1, 2].map(|channel| color[channel] * arriving[channel]) })
}
