//! The surface of a fluid whose waves come from an image. [`waves`] makes a mesh of it, and a figure draws its profile
//! from [`surface_point`].

use crate::base::math::Vec3;
use crate::canvas::Image;
use crate::geometry::{Corner, Tessellation};
use crate::world::Fluid;

/// The limit on the cells along each side of the mesh, however many pixels the image has.
const MAX_CELLS: usize = 160;

/// Returns the point of the surface at the image coordinates (u, v), which run from 0 to 1.
pub fn surface_point(fluid: &Fluid, image: &Image, [u, v]: [f64; 2]) -> Vec3 {
    let wave_height = image.height_at([u * image.size().width as f64 - 0.5, v * image.size().height as f64 - 0.5]);
    Vec3::new((u - 0.5) * fluid.size[0], fluid.level() + fluid.height * wave_height, (v - 0.5) * fluid.size[1])
}

pub fn waves(fluid: &Fluid, image: &Image) -> Tessellation {
    let [columns, rows] = [image.size().width, image.size().height].map(|count| count.min(MAX_CELLS) as u32);
    let uv = |column: u32, row: u32| [f64::from(column) / f64::from(columns), f64::from(row) / f64::from(rows)];
    let grid_points = || (0..=rows).flat_map(|row| (0..=columns).map(move |column| (column, row)));
    let points: Vec<Vec3> = grid_points().map(|(column, row)| surface_point(fluid, image, uv(column, row))).collect();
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
    let triangles = grid_points().filter(|&(column, row)| column < columns && row < rows).flat_map(cell).collect();
    Tessellation { corners: grid_points().map(corner).collect(), triangles, is_solid: false }
}
