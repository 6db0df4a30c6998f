//! Wavefront OBJ, with its materials and textures in files beside it.

use super::super::partial::write_whole;
use super::Model;
use crate::math::Vec3;
use std::collections::HashMap;
use std::io::{self, Write};
use std::path::Path;

fn one_word(name: &str) -> String {
    name.replace(|letter: char| letter.is_whitespace() || letter.is_control() || letter == '#', "_")
}

fn numbers(vector: Vec3) -> String {
    vector.iter().map(|&x| (x as f32 + 0.0).to_string()).collect::<Vec<_>>().join(" ")
}

pub fn write(model: &Model, path: &Path) -> io::Result<()> {
    let stem = one_word(&path.file_stem().unwrap_or_default().to_string_lossy());
    let texture_name = |index: usize| format!("{stem}_texture_{index}.png");
    let (mut shapes, mut materials) = (Vec::new(), Vec::new());
    writeln!(shapes, "mtllib {stem}.mtl")?;
    let (mut points_before, mut corners_before) = (0, 0);
    for (number, piece) in model.pieces.iter().enumerate() {
        writeln!(
            materials,
            "newmtl paint_{number}\nKd {}\nd {}",
            numbers(piece.color.rgb.map(|level| level.clamp(0.0, 1.0)).into()),
            piece.color.opacity()
        )?;
        if let Some(index) = piece.texture {
            writeln!(materials, "map_Kd {}", texture_name(index))?;
        }
        writeln!(shapes, "o {}\nusemtl paint_{number}", one_word(&piece.name))?;
        // Corners at one place share their point, so that a solid arrives closed.
        let (mut points, mut point_of) = (HashMap::new(), Vec::new());
        for corner in &piece.tessellation.corners {
            let (point, next) = (numbers(piece.pose.apply(corner.point)), points_before + points.len() + 1);
            if *point_of.push_mut(*points.entry(point.clone()).or_insert(next)) == next {
                writeln!(shapes, "v {point}")?;
            }
            writeln!(
                shapes,
                "vt {} {}\nvn {}",
                corner.uv[0] as f32,
                1.0 - corner.uv[1] as f32,
                numbers(piece.pose.rotation * corner.normal)
            )?;
        }
        for triangle in &piece.tessellation.triangles {
            let corners = triangle
                .map(|corner| format!("{}/{1}/{1}", point_of[corner as usize], corners_before + corner as usize + 1));
            writeln!(shapes, "f {}", corners.join(" "))?;
        }
        (points_before, corners_before) = (points_before + points.len(), corners_before + point_of.len());
    }
    for (index, file) in model.textures.iter().enumerate() {
        write_whole(&path.with_file_name(texture_name(index)), file)?;
    }
    write_whole(&path.with_file_name(format!("{stem}.mtl")), &materials)?;
    write_whole(path, &shapes)
}
