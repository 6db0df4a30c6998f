//! Turns the shapes of an SVG into areas that do not overlap; the entry is [`Drawing::of`].

use super::super::error::LoadError;
use crate::canvas::Color;
use crate::geometry::{Plotter, Region, Vec2};
use resvg::usvg::{self, ClipPath, Group, Node, Paint, Stop, Tree};
use tiny_skia::{FillRule, PathBuilder, PathStroker, Transform};

const MAX_SHAPES: usize = 10_000;
const MAX_POINTS: usize = 1_000_000;
/// Strokes are outlined as precisely as for a picture with this many pixels along the page.
const STROKE_RESOLUTION: f32 = 4096.0;

/// What can be seen of one path. A pattern has no colour.
pub struct Outline {
    pub region: Region,
    pub color: Option<Color>,
}

/// The outlines are in the order of the file, with y up.
pub struct Drawing {
    pub plotter: Plotter,
    pub outlines: Vec<Outline>,
}

/// What the groups around a node do to it.
#[derive(Clone, Copy)]
struct Context<'a> {
    transform: Transform,
    opacity: f64,
    clip: Option<&'a Region>,
}

struct Reader {
    plotter: Plotter,
    page_size: f32,
    point_count: usize,
}

impl Drawing {
    pub fn of(tree: &Tree) -> Result<Self, LoadError> {
        let (size, flip) = (tree.size(), Transform::from_scale(1.0, -1.0));
        let page_size = size.width().max(size.height());
        let mut reader = Reader { plotter: Plotter::new(page_size.into()), page_size, point_count: 0 };
        let page = size.to_rect(0.0, 0.0).map(PathBuilder::from_rect);
        let page = page.map(|page| reader.plotter.fill(&page, flip, FillRule::Winding));
        let mut outlines = Vec::new();
        reader.add_group(tree.root(), Context { transform: flip, opacity: 1.0, clip: page.as_ref() }, &mut outlines)?;
        Ok(Self { plotter: reader.plotter, outlines: uncovered(&outlines) })
    }
}

/// Cuts out of each outline those that are painted over it, since solids cannot share a place.
fn uncovered(outlines: &[Outline]) -> Vec<Outline> {
    let bounds: Vec<[Vec2; 2]> = outlines.iter().map(|outline| outline.region.bounds()).collect();
    let rest = |(index, own): (usize, &Outline)| {
        let [low, high] = bounds[index];
        let above = (index + 1..outlines.len()).filter(|&other| bounds[other][0] < high && low < bounds[other][1]);
        Outline { region: own.region.difference(above.map(|other| &outlines[other].region)), color: own.color }
    };
    outlines.iter().enumerate().map(rest).filter(|outline| !outline.region.is_empty()).collect()
}

fn color_of(paint: &Paint, opacity: f64) -> Option<Color> {
    let levels = |color: usvg::Color, alpha: f32| {
        nalgebra::Vector3::new(color.red, color.green, color.blue)
            .map(|byte| f64::from(byte) / 255.0)
            .push(alpha.into())
    };
    let mean =
        |stops: &[Stop]| stops.iter().map(|stop| levels(stop.color(), stop.opacity().get()) / stops.len() as f64).sum();
    let levels: nalgebra::Vector4<f64> = match paint {
        Paint::Color(color) => levels(*color, 1.0),
        Paint::LinearGradient(gradient) => mean(gradient.stops()),
        Paint::RadialGradient(gradient) => mean(gradient.stops()),
        Paint::Pattern(_) => return None,
    };
    Some(Color { rgb: levels.xyz().into(), alpha: Some(levels.w * opacity).filter(|&alpha| alpha < 0.999) })
}

impl Reader {
    fn add_group(&mut self, group: &Group, outer: Context, outlines: &mut Vec<Outline>) -> Result<(), LoadError> {
        let transform = outer.transform.pre_concat(group.transform());
        let own_clip = group.clip_path().map(|clip| self.clip_region(clip, transform, outer.clip)).transpose()?;
        let opacity = outer.opacity * f64::from(group.opacity().get());
        let context = Context { transform, opacity, clip: own_clip.as_ref().or(outer.clip) };
        for node in group.children() {
            match node {
                Node::Group(group) => self.add_group(group, context, outlines)?,
                Node::Text(text) => self.add_group(text.flattened(), context, outlines)?,
                Node::Path(path) if path.is_visible() => outlines.extend(self.outline(path, context)),
                Node::Path(_) | Node::Image(_) => {}
            }
            if outlines.len() > MAX_SHAPES || self.point_count > MAX_POINTS {
                return Err(LoadError::TooIntricate { shapes: MAX_SHAPES, points: MAX_POINTS });
            }
        }
        Ok(())
    }

    fn clip_region(
        &mut self,
        clip: &ClipPath,
        transform: Transform,
        outer: Option<&Region>,
    ) -> Result<Region, LoadError> {
        let own = clip.clip_path().map(|further| self.clip_region(further, transform, outer)).transpose()?;
        let transform = transform.pre_concat(clip.transform());
        let mut parts = Vec::new();
        self.add_group(clip.root(), Context { transform, opacity: 1.0, clip: own.as_ref().or(outer) }, &mut parts)?;
        Ok(Region::union(parts.iter().map(|part| &part.region)))
    }

    /// The fill and the stroke together, in the colour of the fill if there is one.
    fn outline(&mut self, path: &usvg::Path, Context { transform, opacity, clip }: Context) -> Option<Outline> {
        let painted = |region: Region, paint: &Paint, own_opacity: f32| {
            let opacity = opacity * f64::from(own_opacity);
            (opacity > 0.0 && !region.is_empty()).then(|| Outline { region, color: color_of(paint, opacity) })
        };
        let filled = path.fill().and_then(|fill| {
            let rule = if fill.rule() == usvg::FillRule::EvenOdd { FillRule::EvenOdd } else { FillRule::Winding };
            painted(self.plotter.fill(path.data(), transform, rule), fill.paint(), fill.opacity().get())
        });
        let stroked = path.stroke().and_then(|stroke| {
            let scale = PathStroker::compute_resolution_scale(&transform) * STROKE_RESOLUTION / self.page_size;
            let style = stroke.to_tiny_skia();
            let dashed = style.dash.as_ref().and_then(|dash| path.data().dash(dash, scale));
            let border = dashed.as_ref().unwrap_or(path.data()).stroke(&style, scale)?;
            self.point_count += border.len();
            let region =
                (self.point_count <= MAX_POINTS).then(|| self.plotter.fill(&border, transform, FillRule::Winding));
            painted(region?, stroke.paint(), stroke.opacity().get())
        });
        let color = filled.as_ref().or(stroked.as_ref())?.color;
        let whole = Region::union(filled.iter().chain(&stroked).map(|part| &part.region));
        let region = clip.map(|clip| whole.intersection(clip)).unwrap_or(whole);
        self.point_count += region.point_count();
        (!region.is_empty()).then_some(Outline { region, color })
    }
}
