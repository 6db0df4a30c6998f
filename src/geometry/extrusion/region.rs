//! A [`Region`] is an area of the plane, bounded by contours that do not cross. [`Plotter::fill`] makes one from a path.
//!
//! Its points lie on a grid of integers, on which i_overlay's Boolean operations are exact.

use super::flatten::{Edge, Vec2, flatten};
use i_overlay::core::fill_rule::FillRule as OverlayFill;
use i_overlay::core::overlay::{IntOverlayOptions, Overlay, ShapeType};
use i_overlay::core::overlay_rule::OverlayRule;
use i_overlay::i_float::int::point::IntPoint;
use std::collections::HashMap;
use tiny_skia::{FillRule, Path, Transform};

/// The cells of the grid along the size of a drawing, which is about the precision of a path's `f32`.
const CELLS: f64 = (1 << 22) as f64;
/// i_overlay takes coordinates up to twice this.
const MAX_COORDINATE: f64 = (1 << 29) as f64;
/// The cosine of 8°. An outline that turns by less at a point has no corner there: fonts round their control points, and
/// some drawings give a curve as many short lines.
const CORNER_COSINE: f64 = 0.9903;

type Contour = Vec<IntPoint>;

/// Each part is an outer contour, which runs counter-clockwise, and then its holes, which run clockwise.
#[derive(Clone, Default)]
pub struct Region(Vec<Vec<Contour>>);

/// Puts paths on one grid, and remembers the directions of their curves, which Boolean operations do not carry along.
pub struct Plotter {
    spacing: f64,
    tangents: HashMap<[IntPoint; 2], [Vec2; 2]>,
}

fn to_vector(point: IntPoint) -> Vec2 {
    Vec2::new(point.x.into(), point.y.into())
}

fn sides(contour: &Contour) -> impl Iterator<Item = [IntPoint; 2]> {
    contour.iter().zip(contour.iter().cycle().skip(1)).map(|(&from, &to)| [from, to])
}

fn overlay<'a>(
    subject: impl Iterator<Item = &'a Contour>,
    clip: impl Iterator<Item = &'a Contour>,
    rule: OverlayRule,
    fill: OverlayFill,
) -> Region {
    // Where one contour touches the side of another, that point must stay in both, or the surface would have a crack.
    let options = IntOverlayOptions { preserve_output_collinear: true, ..IntOverlayOptions::default() };
    let mut overlay = Overlay::<i32>::new_custom(0, options, Default::default());
    subject.for_each(|contour| overlay.add_contour(contour, ShapeType::Subject));
    clip.for_each(|contour| overlay.add_contour(contour, ShapeType::Clip));
    Region(overlay.overlay(rule, fill))
}

impl Region {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn point_count(&self) -> usize {
        self.contours().map(Vec::len).sum()
    }

    fn contours(&self) -> impl Iterator<Item = &Contour> {
        self.0.iter().flatten()
    }

    /// The lowest and the highest coordinates, in cells of the grid. For an empty region they are in the wrong order.
    pub fn bounds(&self) -> [Vec2; 2] {
        let none = [f64::MAX, f64::MIN].map(Vec2::repeat);
        self.contours().flatten().map(|&at| to_vector(at)).fold(none, |[low, high], at| [low.inf(&at), high.sup(&at)])
    }

    pub fn union<'a>(regions: impl IntoIterator<Item = &'a Self>) -> Self {
        let contours = regions.into_iter().flat_map(Self::contours);
        overlay(contours, [].iter(), OverlayRule::Subject, OverlayFill::NonZero)
    }

    pub fn intersection(&self, other: &Self) -> Self {
        overlay(self.contours(), other.contours(), OverlayRule::Intersect, OverlayFill::NonZero)
    }

    /// What none of the `others` covers. Two curves that were drawn to meet are not flattened alike, and the slivers that
    /// this leaves between them are dropped.
    pub fn difference<'a>(&'a self, others: impl IntoIterator<Item = &'a Self>) -> Self {
        /// As a fraction of the region's size: the mean width of a sliver.
        const SLIVER_WIDTH: f64 = 2e-4;
        let clip = others.into_iter().flat_map(Self::contours);
        let mut rest = overlay(self.contours(), clip, OverlayRule::Difference, OverlayFill::NonZero);
        let [low, high] = self.bounds();
        let min_width = (SLIVER_WIDTH * (high - low).max()).min(0.1 * mean_width(self.contours()));
        rest.0.retain(|part| mean_width(part.iter()) > min_width);
        rest
    }
}

/// Twice the area over the perimeter, which for a strip is its width.
fn mean_width<'a>(contours: impl Iterator<Item = &'a Contour>) -> f64 {
    let sides = contours.flat_map(sides).map(|ends| ends.map(to_vector));
    let sums: Vec2 = sides.map(|[a, b]| Vec2::new(a.perp(&b), (b - a).norm())).sum();
    sums.x / sums.y
}

impl Plotter {
    /// `size` is about that of the whole drawing. Points more than 128 times as far from the origin are moved closer.
    pub fn new(size: f64) -> Self {
        Self { spacing: size / CELLS, tangents: HashMap::new() }
    }

    /// The length of a cell of the grid.
    pub fn spacing(&self) -> f64 {
        self.spacing
    }

    /// The area that a path fills. Where its subpaths overlap or cross, they are united.
    pub fn fill(&mut self, path: &Path, transform: Transform, rule: FillRule) -> Region {
        let spacing = self.spacing;
        let snap = |point: Vec2| {
            let cell = point.map(|at| (at / spacing).round().clamp(-MAX_COORDINATE, MAX_COORDINATE) as i32);
            IntPoint::new(cell.x, cell.y)
        };
        let mut contours = Vec::new();
        for edges in flatten(path, transform) {
            let curved = edges.iter().filter(|edge| edge.tangents[0] != edge.tangents[1]);
            self.tangents.extend(curved.map(|edge| (edge.ends.map(snap), edge.tangents)));
            let points = [edges[0].ends[0]].into_iter().chain(edges.iter().map(|edge| edge.ends[1]));
            contours.push(points.map(snap).collect::<Contour>());
        }
        let fill = if rule == FillRule::EvenOdd { OverlayFill::EvenOdd } else { OverlayFill::NonZero };
        overlay(contours.iter(), [].iter(), OverlayRule::Subject, fill)
    }

    /// The contours in cells of the grid, with the inside to the left of each edge. Two edges have the same tangent where
    /// they meet, unless that is a corner.
    pub(super) fn edges(&self, region: &Region) -> Vec<Vec<Edge>> {
        let edge = |[from, to]: [IntPoint; 2]| {
            let chord = Edge::straight([from, to].map(to_vector));
            let reversed = || self.tangents.get(&[to, from]).map(|&[start, end]| [-end, -start]);
            Edge {
                tangents: self.tangents.get(&[from, to]).copied().or_else(reversed).unwrap_or(chord.tangents),
                ..chord
            }
        };
        region.contours().map(|contour| smoothed(sides(contour).map(edge).collect())).collect()
    }
}

fn smoothed(mut edges: Vec<Edge>) -> Vec<Edge> {
    for before in 0..edges.len() {
        let after = (before + 1) % edges.len();
        let (arriving, leaving) = (edges[before].tangents[1], edges[after].tangents[0]);
        if arriving.dot(&leaving) > CORNER_COSINE {
            // The longer edge counts for more, so that a long flat side stays flat.
            let shared = (arriving * edges[before].length() + leaving * edges[after].length()).normalize();
            (edges[before].tangents[1], edges[after].tangents[0]) = (shared, shared);
        }
    }
    edges
}
