//! The waves of a fluid, as triangles and as a line.

use crate::canvas::Image;
use crate::geometry::{Corner, Tessellation};
use crate::math::Vec3;
use crate::world::Fluid;

const MOST_CELLS: usize = 160;

/// The point of the surface at a place on its image, from (0, 0) to (1, 1).
pub fn surface_point(fluid: &Fluid, image: &Image, [u, v]: [f64; 2]) -> Vec3 {
    let swell = image.swell_at([u * image.size().width as f64 - 0.5, v * image.size().height as f64 - 0.5]);
    Vec3::new((u - 0.5) * fluid.size[0], fluid.level() + fluid.height * swell, (v - 0.5) * fluid.size[1])
}

pub fn waves(fluid: &Fluid, image: &Image) -> Tessellation {
    let [columns, rows] = [image.size().width, image.size().height].map(|count| count.min(MOST_CELLS) as u32);
    let uv = |column: u32, row: u32| [f64::from(column) / f64::from(columns), f64::from(row) / f64::from(rows)];
    let places = || (0..=rows).flat_map(|row| (0..=columns).map(move |column| (column, row)));
    let points: Vec<Vec3> = places().map(|(column, row)| surface_point(fluid, image, uv(column, row))).collect();
    let index = |column: u32, row: u32| row.min(rows) * (columns + 1) + column.min(columns);
    let at = |column: u32, row: u32| points[index(column, row) as usize];
    let corner = |(column, row): (u32, u32)| {
        let (across, down) = (
            at(column + 1, row) - at(column.saturating_sub(1), row),
            at(column, row + 1) - at(column, row.saturating_sub(1)),
        );
        Corner {
            point: at(column, row),
            normal: down.cross(&across).try_normalize(0.0).unwrap_or(Vec3::y()),
            uv: uv(column, row),
        }
    };
    let cell = |(column, row): (u32, u32)| {
        let [a, b, c, d] = [[0, 0], [0, 1], [1, 1], [1, 0]].map(|[right, down]| index(column + right, row + down));
        [[a, b, c], [a, c, d]]
    };
    let triangles = places().filter(|&(column, row)| column < columns && row < rows).flat_map(cell).collect();
    Tessellation { corners: places().map(corner).collect(), triangles, is_solid: false }
}
