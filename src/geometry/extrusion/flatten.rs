//! Cuts the curves of a path into straight [`Edge`]s that remember the curve's direction. The entry is [`flatten`].

use nalgebra::Vector2;
use tiny_skia::{Path, PathSegment, Point, Transform};

pub type Vec2 = Vector2<f64>;

/// The cosine of the most that a curve turns along one edge, which is 7.5°.
const TURN_COSINE: f64 = 0.9914;
/// As fractions of the path's size: a curve that strays less than the first from its chord is never cut, and one that
/// strays more than the second always is.
const DEVIATION: [f64; 2] = [2e-5, 1e-3];
/// A curve is halved at most this often.
const MAX_DEPTH: u32 = 8;

#[derive(Clone, Copy, Debug)]
pub struct Edge {
    pub ends: [Vec2; 2],
    /// The unit direction of the true outline at each end.
    pub tangents: [Vec2; 2],
}

impl Edge {
    pub fn straight(ends: [Vec2; 2]) -> Self {
        Self { ends, tangents: [(ends[1] - ends[0]).try_normalize(0.0).unwrap_or(Vec2::x()); 2] }
    }

    pub fn length(&self) -> f64 {
        (self.ends[1] - self.ends[0]).norm()
    }
}

/// Returns the edges of each subpath. One that is open is not closed here.
pub fn flatten(path: &Path, transform: Transform) -> Vec<Vec<Edge>> {
    let Transform { sx, kx, ky, sy, tx, ty } = transform;
    let [sx, kx, ky, sy, tx, ty] = [sx, kx, ky, sy, tx, ty].map(f64::from);
    let place = |point: Point| {
        let (x, y) = (f64::from(point.x), f64::from(point.y));
        Vec2::new(sx * x + kx * y + tx, ky * x + sy * y + ty)
    };
    let placed = || path.points().iter().copied().map(place);
    let (low, high) = (placed().reduce(|a, b| a.inf(&b)), placed().reduce(|a, b| a.sup(&b)));
    let Some(size) = high.zip(low).map(|(high, low)| (high - low).max()).filter(|size| size.is_finite()) else {
        return Vec::new();
    };
    let (mut contours, mut edges, mut pen) = (Vec::new(), Vec::new(), Vec2::zeros());
    for segment in path.segments() {
        let curve = match segment {
            PathSegment::MoveTo(to) => {
                contours.push(std::mem::take(&mut edges));
                pen = place(to);
                continue;
            }
            PathSegment::LineTo(to) => [pen, pen, place(to), place(to)],
            PathSegment::QuadTo(control, to) => {
                let [control, to] = [control, to].map(place);
                [pen, pen.lerp(&control, 2.0 / 3.0), to.lerp(&control, 2.0 / 3.0), to]
            }
            PathSegment::CubicTo(first, second, to) => [pen, place(first), place(second), place(to)],
            PathSegment::Close => continue,
        };
        add_cubic(curve, size, MAX_DEPTH, &mut edges);
        pen = curve[3];
    }
    contours.push(edges);
    contours.retain(|edges| !edges.is_empty());
    contours
}

/// Halves a Bézier curve by de Casteljau's method until each part is nearly straight.
fn add_cubic([a, b, c, d]: [Vec2; 4], size: f64, halvings_left: u32, edges: &mut Vec<Edge>) {
    let chord = Edge::straight([a, d]);
    let along = chord.tangents[0];
    let direction = |steps: [Vec2; 2]| steps.iter().find_map(|step| step.try_normalize(1e-9 * size)).unwrap_or(along);
    let tangents = [direction([b - a, c - a]), direction([d - c, d - b])];
    // The curve lies at most 3/4 as far from its chord as its control points do.
    let stray = |control: Vec2| if a == d { (control - a).norm() } else { (control - a).perp(&along).abs() };
    let deviation = 0.75 * stray(b).max(stray(c)) / size;
    let turn = tangents[0].dot(&tangents[1]).min(tangents[0].dot(&along)).min(tangents[1].dot(&along));
    if halvings_left > 0 && deviation > DEVIATION[usize::from(turn >= TURN_COSINE)] {
        let [ab, bc, cd] = [a + b, b + c, c + d].map(|sum| 0.5 * sum);
        let [left, right] = [ab + bc, bc + cd].map(|sum| 0.5 * sum);
        let middle = 0.5 * (left + right);
        add_cubic([a, ab, left, middle], size, halvings_left - 1, edges);
        add_cubic([middle, right, cd, d], size, halvings_left - 1, edges);
    } else if a != d {
        // At a cusp, the curve's own direction says nothing about the edge.
        edges.push(Edge { tangents: tangents.map(|it| if it.dot(&along) > 0.9 { it } else { along }), ..chord });
    }
}
