//! The volumes of a figure, rigid or soft, as filled outlines. The entry is `FigureRenderer::shape`.

use super::super::scene::texture::Texture;
use super::super::sketch::{circle, path_through};
use super::renderer::{FigureRenderer, outline_color};
use crate::base::math::Vec3;
use crate::canvas::{Color, PixelPoint};
use crate::geometry::{Aabb, ShapeKind};
use crate::world::{DeformedGeometry, DeformedShape, VisibleShape};
use std::sync::Arc;
use tiny_skia::{ColorU8, FilterQuality, Path, Pixmap, PixmapPaint, Transform};

impl FigureRenderer<'_> {
    /// Fills and outlines one shape. A ball or a disc with no colour or texture of its own gets a spoke, to show its
    /// rotation.
    pub fn shape(&mut self, part: &VisibleShape, texture: Option<Arc<Texture>>) {
        if let Some(deformed) = &part.deformed {
            return self.deformed(part, deformed, texture);
        }
        let (pose, ink) = (part.pose, outline_color(part.color));
        let width = self.pen.pixels(1.6).min(0.25 * part.shape.bounding_radius * self.pixels_per_meter());
        let to_pixels = |points: &mut dyn Iterator<Item = Vec3>| {
            points.map(|point| self.to_pixel(pose.apply(point))).collect::<Vec<_>>()
        };
        let closed = |points: Vec<PixelPoint>| path_through([points.iter().chain(points.first()).copied()]);
        let is_upright = (pose.rotation * Vec3::z()).z.abs() > 1.0 - 1e-9;
        let corners = || to_pixels(&mut part.shape.tessellation().corners.iter().map(|corner| corner.point));
        let path = match &part.shape.kind {
            ShapeKind::Ball { radius } => circle(self.to_pixel(pose.position), radius * self.pixels_per_meter()),
            ShapeKind::Disc { radius } if is_upright => {
                circle(self.to_pixel(pose.position), radius * self.pixels_per_meter())
            }
            ShapeKind::Polygon(outline) => closed(to_pixels(&mut outline.points.iter().copied())),
            ShapeKind::Chain(outline) => {
                let path = path_through(outline.edges().map(|ends| ends.map(|end| self.to_pixel(pose.apply(end)))));
                return self.sketch.stroke(
                    path.as_ref(),
                    self.pen.pixels(2.5),
                    if part.is_colored { part.color } else { ink },
                );
            }
            ShapeKind::Extrusion(solid) if is_upright => {
                path_through(solid.contours().map(|contour| contour.map(|point| self.to_pixel(pose.apply(point)))))
            }
            ShapeKind::Mesh(_) | ShapeKind::Extrusion(_) | ShapeKind::Torus { .. } => {
                let (corners, triangles) = (corners(), &part.shape.tessellation().triangles);
                return self.paint(triangles_path(&corners, triangles), part, texture);
            }
            _ => closed(convex_hull(&corners())),
        };
        self.paint(path.clone(), part, texture);
        if !part.has_outline {
            return;
        }
        self.sketch.stroke(path.as_ref(), width, ink);
        if let (ShapeKind::Ball { radius } | ShapeKind::Disc { radius }, false, None) =
            (&part.shape.kind, part.is_colored, part.texture)
        {
            let spoke = [0.35, 1.0].map(|fraction| self.to_pixel(pose.apply(Vec3::x() * *radius * fraction)));
            self.sketch.line(spoke, 0.7 * width, ink.faded(0.7));
        }
    }

    /// Draws a volume from its vertices. A surface shows the edges of its triangles, so that one can see it deform.
    fn deformed(
        &mut self,
        part: &VisibleShape,
        DeformedShape { geometry, colors, radius }: &DeformedShape,
        texture: Option<Arc<Texture>>,
    ) {
        let color = |index: usize| colors.get(index).map_or(part.color, |levels| Color::rgba(levels.map(f64::from)));
        let to_pixels = |points: &mut dyn Iterator<Item = Vec3>| {
            points.map(|point| self.to_pixel(part.pose.apply(point))).collect::<Vec<_>>()
        };
        let radius = (radius * self.pixels_per_meter()).max(0.6);
        match geometry {
            DeformedGeometry::Medium { surface, specks, .. } => self.medium(part, surface, specks),
            DeformedGeometry::Points(particles) => to_pixels(&mut particles.centers.iter().copied())
                .into_iter()
                .enumerate()
                .for_each(|(index, at)| self.sketch.fill(circle(at, radius), color(index))),
            DeformedGeometry::Polylines(points, polylines) => {
                let points = to_pixels(&mut points.iter().copied());
                for pair in polylines.iter().flat_map(|polyline| polyline.windows(2)) {
                    self.sketch.line(
                        [points[pair[0]], points[pair[1]]],
                        (2.0 * radius).max(self.pen.pixels(2.0)),
                        color(pair[0]),
                    );
                }
            }
            DeformedGeometry::Surface(surface) => {
                let corners = to_pixels(&mut surface.corners.iter().map(|corner| corner.point));
                if colors.is_empty() {
                    self.paint(triangles_path(&corners, &surface.triangles), part, texture);
                }
                for triangle in surface.triangles.iter().filter(|_| !colors.is_empty()) {
                    self.sketch.fill(triangles_path(&corners, &[*triangle]), color(triangle[0] as usize));
                }
                self.sketch.stroke(
                    part.has_outline.then(|| triangles_path(&corners, &surface.triangles)).flatten().as_ref(),
                    self.pen.pixels(0.8),
                    outline_color(part.color).faded(0.35),
                );
            }
        }
    }

    /// Fills a path with the shape's colour or texture. A texture is stretched over the shape's bounding box in its
    /// local x and y.
    fn paint(&mut self, path: Option<Path>, part: &VisibleShape, texture: Option<Arc<Texture>>) {
        let Some(texture) = texture else { return self.sketch.fill(path, part.color) };
        let Aabb { min, max } = part.shape.texture_box();
        let [origin, right, down] = [[min.x, max.y], [max.x, max.y], [min.x, min.y]]
            .map(|[x, y]| self.to_pixel(part.pose.apply(Vec3::new(x, y, 0.0))));
        let level = texture.level_for([right, down].map(|end| (1.0 / (end - origin).norm()) as f32));
        let Some(mut picture) = Pixmap::new(level.width(), level.height()) else { return };
        let tint = part.color.rgb;
        for (texel, pixel) in picture.pixels_mut().iter_mut().zip(level.pixels()) {
            let [r, g, b] = [0, 1, 2].map(|channel| (f64::from(pixel[channel]) * tint[channel]) as u8);
            *texel = ColorU8::from_rgba(r, g, b, pixel[3]).premultiply();
        }
        let (x, y) = (
            ((right - origin) / f64::from(level.width())).cast::<f32>(),
            ((down - origin) / f64::from(level.height())).cast::<f32>(),
        );
        let transform = Transform::from_row(x.x, x.y, y.x, y.y, origin.x as f32, origin.y as f32);
        let quality = if texture.is_smooth { FilterQuality::Bilinear } else { FilterQuality::Nearest };
        let paint = PixmapPaint { opacity: part.color.opacity() as f32, quality, ..PixmapPaint::default() };
        self.sketch.fill_with_picture(path, Arc::new(picture), transform, paint);
    }
}

/// Returns one path of all the triangles. They are all wound the same way, so that the non-zero rule fills their union.
fn triangles_path(corners: &[PixelPoint], triangles: &[[u32; 3]]) -> Option<Path> {
    let placed = triangles.iter().map(|triangle| triangle.map(|corner| corners[corner as usize]));
    path_through(placed.map(|[a, b, c]| if (b - a).perp(&(c - a)) > 0.0 { [a, b, c, a] } else { [a, c, b, a] }))
}

/// Uses the monotone chain method (Andrew 1979, "Another Efficient Algorithm for Convex Hulls in Two Dimensions").
fn convex_hull(points: &[PixelPoint]) -> Vec<PixelPoint> {
    let mut sorted = points.to_vec();
    sorted.sort_by(|a, b| a.x.total_cmp(&b.x).then(a.y.total_cmp(&b.y)));
    let half = |points: &mut dyn Iterator<Item = &PixelPoint>| {
        let mut chain: Vec<PixelPoint> = Vec::new();
        for &point in points {
            while matches!(chain[..], [.., a, b] if (b - a).perp(&(point - a)) <= 0.0) {
                chain.pop();
            }
            chain.push(point);
        }
        chain.pop();
        chain
    };
    [half(&mut sorted.iter()), half(&mut sorted.iter().rev())].concat()
}
