//! The colour of one primitive at eight places.

use super::super::camera::Camera;
use super::super::texture::{self, Texture};
use super::lighting::{Lighting, Patch};
use super::primitive::{Outline, Primitive, Triangle, single};
use super::probe::{Places, Rays};
use super::stage::{Body, Finish, Thing};
use crate::geometry::globe_uv;
use crate::math::{Pose, Vec3};
use crate::wide::{LANES, Wide, Wide3, bounded};
use fearless_simd::prelude::*;
use std::f32::consts::PI;

/// The rules on the ground: the side of the small squares in metres, and how strongly they show, from 0 to 1.
///
/// As the camera backs away they fade, until the large squares, ten times their side, take their place.
pub fn ruling(camera: &Camera) -> (f64, f32) {
    let order = libm::log10(camera.height() / 4.0);
    (libm::exp10(order.floor()), (1.0 - (order - order.floor())) as f32)
}

/// From the camera's coordinates to a thing's own.
#[derive(Clone, Copy, Default)]
struct OwnFrame {
    turn: [[f32; 3]; 3],
    /// For a plane: the eye's place along its x and z, in squares of the ruling or the texture; and squares per unit.
    eye: [f32; 2],
    scale: f32,
}

pub struct Shader<'a> {
    things: &'a [Thing],
    frames: Vec<OwnFrame>,
    lighting: Lighting,
    fine_rules: f32,
    /// The square of the distance from the aim, in the camera's units, at which a ruled plane has half faded.
    haze: f32,
}

/// In linear light, with straight alpha.
pub struct Shade<S: Simd> {
    pub color: Wide3<S>,
    pub alpha: Wide<S>,
}

impl<'a> Shader<'a> {
    pub fn new(things: &'a [Thing], lighting: Lighting, camera: &Camera) -> Self {
        let (square, fine_rules) = ruling(camera);
        let own_frame = |pose: &Pose, square: f64| {
            let turn = (camera.axes * pose.rotation.to_rotation_matrix()).transpose();
            let eye = pose.to_local(camera.eye) / square;
            let turn = [0, 1, 2].map(|row| single(turn.row(row).transpose()));
            OwnFrame { turn, eye: [eye.x, eye.z].map(|at| (at % 100.0) as f32), scale: (camera.unit / square) as f32 }
        };
        let frames = things.iter().map(|thing| match &thing.body {
            Body::Plane(pose) | Body::Ball { pose, .. } => {
                own_frame(pose, if thing.texture.is_some() { 1.0 } else { square })
            }
            _ => OwnFrame::default(),
        });
        let haze = libm::pow((camera.height() / camera.unit * 3.0).max(1.8), 2.0) as f32;
        Self { things, frames: frames.collect(), lighting, fine_rules, haze }
    }

    /// As a function of its own, it is compiled once and not into each caller. The lanes go by reference, since a copy made
    /// here would be in halves, which are slow to read back whole.
    #[inline(never)]
    pub fn shade<S: Simd>(&self, primitive: &Primitive, rays: &Rays, at: &Places<S>, wanted: u64, made: &mut Shade<S>) {
        at.x.simd.vectorize(
            #[inline(always)]
            move || *made = self.shade_inline(primitive, rays, *at, wanted),
        );
    }

    #[inline(always)]
    fn shade_inline<S: Simd>(&self, primitive: &Primitive, rays: &Rays, at: Places<S>, wanted: u64) -> Shade<S> {
        let (simd, thing, own) =
            (at.x.simd, &self.things[primitive.thing as usize], &self.frames[primitive.thing as usize]);
        let mut made = Shade { color: Wide3::splat(simd, thing.color), alpha: Wide::splat(simd, thing.alpha) };
        let mut rules = None;
        let (point, normal) = match primitive.outline {
            Outline::Triangle(ref triangle) => {
                let (weights, [a, b, c]) = (weights(triangle, rays, at), triangle.normals);
                if !thing.tints.is_empty() || thing.finish == Finish::Unlit {
                    let [first, second, third] = triangle.tints;
                    let channels = [0, 1, 2].map(|channel| [first[channel], second[channel], third[channel]]);
                    made.color = made.color.times(weights.through(&channels));
                    made.alpha *= weights.dot(Wide3::splat(simd, [first[3], second[3], third[3]]));
                }
                if let Some(texture) = &thing.texture {
                    let (right, down) = (at.moved([1.0, 0.0]), at.moved([0.0, 1.0]));
                    made.cover(
                        texture,
                        [uv_on(triangle, rays, at), uv_on(triangle, rays, right), uv_on(triangle, rays, down)],
                        wanted,
                    );
                }
                let normal = Wide3::splat(simd, a) * weights.0
                    + Wide3::splat(simd, b) * weights.1
                    + Wide3::splat(simd, c) * weights.2;
                (rays.point(at, at.value(triangle.nearness.from(rays.origin))), normal.unit())
            }
            Outline::Ball { centre, radius, tint: [r, g, b, alpha] } => {
                made = Shade { color: made.color.times(Wide3::splat(simd, [r, g, b])), alpha: made.alpha * alpha };
                let point = rays.point(at, rays.meet_ball(at, centre, radius).0);
                let normal = (point - Wide3::splat(simd, centre)).unit();
                let pixel = rays.pixel * if rays.is_ortho { 1.0 } else { centre[2] } / radius;
                made.pattern_ball(thing, normal.through(&own.turn), pixel, wanted);
                (point, normal)
            }
            Outline::Plane { nearness, normal } => {
                let nearness = nearness.from(rays.origin);
                let (right, down) = (at.moved([1.0, 0.0]), at.moved([0.0, 1.0]));
                let point = rays.point(at, at.value(nearness));
                let squares = [
                    own.on_plane(point),
                    own.on_plane(rays.point(right, right.value(nearness))),
                    own.on_plane(rays.point(down, down.value(nearness))),
                ];
                if let Some(texture) = &thing.texture {
                    made.cover(texture, squares, wanted);
                } else if thing.finish != Finish::Matte {
                    let from_aim = point - Wide3::splat(simd, [0.0, 0.0, 1.0]);
                    let clearness = Wide::splat(simd, 1.0) / (from_aim.dot(from_aim) * (1.0 / self.haze) + 1.0);
                    made.alpha *= bounded(clearness * 1.7 - 0.15, 0.0, 1.0);
                    rules = Some(self.rules(squares) * clearness);
                }
                (point, Wide3::splat(simd, normal))
            }
        };
        if thing.finish == Finish::Unlit {
            return made;
        }
        let is_plane = matches!(primitive.outline, Outline::Plane { .. });
        let light = self.lighting.reflect(Patch { point, normal, wanted }, thing.finish, is_plane);
        let rules = rules.unwrap_or(Wide::splat(simd, 0.0));
        if thing.finish == Finish::Ghost {
            made.alpha *= bounded(rules + (-light.diffuse.1 / light.unshaded.1 + 1.0) * 0.5, 0.0, 1.0);
        } else {
            made.color = made.color.times(light.diffuse) * (-rules + 1.0) + light.gloss;
        }
        made
    }

    /// How much the ruling darkens a plane. `squares` are for the places, and for those one pixel right and down.
    #[inline(always)]
    fn rules<S: Simd>(&self, [here, right, down]: [Places<S>; 3]) -> Wide<S> {
        #[inline(always)]
        fn lines<S: Simd>(at: Wide<S>, per_pixel: Wide<S>, pixels: Wide<S>, every: f32) -> Wide<S> {
            let at = at * (1.0 / every);
            let distance = (at - (at + 0.5).floor()).abs() * every * pixels;
            // Lines that come closer than a few pixels would shimmer.
            bounded(-distance + 1.0, 0.0, 1.0) * bounded(per_pixel * (-4.0 / every) + 1.0, 0.0, 1.0)
        }
        let mut darkness = Wide::splat(here.x.simd, 0.0);
        for (at, right, down) in [(here.x, right.x, down.x), (here.y, right.y, down.y)] {
            let per_pixel = ((right - at) * (right - at) + (down - at) * (down - at)).sqrt() + 1e-9;
            let pixels = Wide::splat(at.simd, 1.0) / per_pixel;
            darkness = darkness.max(lines(at, per_pixel, pixels, 1.0) * (0.24 * self.fine_rules));
            darkness = darkness.max(lines(at, per_pixel, pixels, 10.0) * (0.24 + 0.16 * self.fine_rules));
        }
        darkness
    }
}

impl OwnFrame {
    #[inline(always)]
    fn on_plane<S: Simd>(&self, point: Wide3<S>) -> Places<S> {
        let along = point.through(&self.turn);
        Places { x: along.0 * self.scale + self.eye[0], y: along.2 * self.scale + self.eye[1] }
    }
}

/// Of the three corners, summing to 1.
#[inline(always)]
fn weights<S: Simd>(triangle: &Triangle, rays: &Rays, at: Places<S>) -> Wide3<S> {
    let [a, b, c] = triangle.edges;
    let edges = Wide3(at.value(a.from(rays.origin)), at.value(b.from(rays.origin)), at.value(c.from(rays.origin)));
    edges * (Wide::splat(at.x.simd, 1.0) / (edges.0 + edges.1 + edges.2))
}

#[inline(always)]
fn uv_on<S: Simd>(triangle: &Triangle, rays: &Rays, at: Places<S>) -> Places<S> {
    let (weights, [a, b, c]) = (weights(triangle, rays, at), triangle.uvs);
    Places {
        x: weights.0 * a[0] + weights.1 * b[0] + weights.2 * c[0],
        y: weights.0 * a[1] + weights.1 * b[1] + weights.2 * c[1],
    }
}

impl<S: Simd> Shade<S> {
    /// The texture coordinates are for the places, and for those one pixel right and down.
    #[inline(always)]
    fn cover(&mut self, texture: &Texture, [here, right, down]: [Places<S>; 3], wanted: u64) {
        let across = (right.x - here.x).abs().max((down.x - here.x).abs()).to_array();
        let along = (right.y - here.y).abs().max((down.y - here.y).abs()).to_array();
        let (u, v) = (here.x.to_array(), here.y.to_array());
        self.multiply(wanted, |lane| {
            texture::sample(texture.level_for([across[lane], along[lane]]), [u[lane], v[lane]])
        });
    }

    /// `normal` is in the ball's own frame, and `pixel` is the angle at its centre that a pixel spans.
    #[inline(always)]
    fn pattern_ball(&mut self, thing: &Thing, normal: Wide3<S>, pixel: f32, wanted: u64) {
        if let Some(texture) = &thing.texture {
            let level = texture.level_for([0.5 * pixel / PI, pixel / PI]);
            let (x, y, z) = (normal.0.to_array(), normal.1.to_array(), normal.2.to_array());
            let uv =
                |lane: usize| globe_uv(Vec3::new(x[lane].into(), y[lane].into(), z[lane].into())).map(|at| at as f32);
            self.multiply(wanted, |lane| texture::sample(level, uv(lane)));
        } else if thing.finish == Finish::Banded {
            let band = bounded((-normal.1.abs() + 0.16) * (1.0 / pixel) + 0.5, 0.0, 1.0);
            self.color = self.color + (Wide3::splat(band.simd, [1.0; 3]) - self.color) * (band * 0.3);
        }
    }

    #[inline(always)]
    fn multiply(&mut self, wanted: u64, texel: impl Fn(usize) -> [f32; 4]) {
        let (simd, mut channels) = (self.alpha.simd, [[0.0; LANES]; 4]);
        for lane in (0..LANES).filter(|lane| wanted >> lane & 1 == 1) {
            channels.iter_mut().zip(texel(lane)).for_each(|(channel, level)| channel[lane] = level);
        }
        let [r, g, b, alpha] = channels;
        self.color =
            self.color.times(Wide3(Wide::load_array(simd, r), Wide::load_array(simd, g), Wide::load_array(simd, b)));
        self.alpha *= Wide::load_array(simd, alpha);
    }
}
