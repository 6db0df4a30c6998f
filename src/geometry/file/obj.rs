//! Reads Wavefront OBJ; the entry is `read`. Only the statements `v`, `vt`, `f`, `mtllib` and `usemtl` count.

use super::error::MeshError;
use super::material::ColorSpace;
use super::mtl::{Library, Tiling, split_word};
use super::number::{excerpt, parse_number, parse_point};
use super::soup::PolygonSoup;
use crate::base::files::Files;
use crate::base::math::Vec3;
use crate::base::memory::Budget;
use crate::base::text::decode_lossy;
use crate::geometry::Uv;
use indexmap::IndexSet;
use std::borrow::Cow;
use std::path::Path;
use std::str::SplitWhitespace;

struct Vertex {
    position: Vec3,
    color: Option<[f32; 4]>,
    line: usize,
}

/// A face's indices are looked up only at the end, since a face may come before its vertices.
struct Face<'a> {
    statement: Cow<'a, str>,
    line: usize,
    /// Negative indices count back from here.
    vertices_before: usize,
    uvs_before: usize,
    /// An index into the names of materials.
    material: Option<usize>,
}

#[derive(Default)]
struct Contents<'a> {
    vertices: Vec<Vertex>,
    uvs: Vec<Uv>,
    faces: Vec<Face<'a>>,
    /// Without this, the statements about materials and the colours of vertices are skipped.
    has_materials: bool,
    libraries: Vec<String>,
    material_names: IndexSet<String>,
    current_material: Option<usize>,
}

pub fn read(files: &dyn Files, path: &Path, has_materials: bool, memory: &Budget) -> Result<PolygonSoup, MeshError> {
    let (bytes, mut soup) = (files.read(path)?, PolygonSoup::default());
    let text = decode_lossy(&bytes);
    let mut contents = Contents { has_materials, ..Contents::default() };
    for (statement, line) in statements(&text) {
        contents.add(statement, line).map_err(|cause| MeshError::Obj { cause, line })?;
    }
    let (folder, found) = (path.parent().unwrap_or(Path::new("")), &mut soup.materials);
    let library = Library::read(files, folder, &contents.libraries, memory, found);
    found.vertex_color_space = ColorSpace::Srgb;
    let find = |name: &String| {
        let Some((spec, tiling)) = library.entries.get(name).map(|entry| entry.to_spec(files, found)) else {
            if library.is_complete {
                found.leave_out(format!("the material {}", excerpt(name)), "no MTL file that it names has it");
            }
            return None;
        };
        found.list.push(spec);
        Some((found.list.len() as u32 - 1, tiling))
    };
    let materials: Vec<_> = contents.material_names.iter().map(find).collect();
    // Some scanners write colours as bytes.
    let is_in_bytes = contents.vertices.iter().filter_map(|vertex| vertex.color).flatten().any(|level| level > 2.0);
    for [r, g, b, _] in contents.vertices.iter_mut().filter_map(|it| it.color.as_mut()).filter(|_| is_in_bytes) {
        [r, g, b].into_iter().for_each(|level| *level /= 255.0);
    }
    for face in &contents.faces {
        contents.push_face(face, face.material.and_then(|name| materials[name]), &mut soup)?;
    }
    Ok(soup)
}

fn without_comment(line: &str) -> &str {
    // Microsoft's C library prints NaN as `1.#QNAN`, which must not be taken for the number 1 and a comment.
    let mut marks = line.match_indices('#').map(|(at, _)| at);
    marks.find(|&at| !line[..at].ends_with("1.")).map_or(line, |at| &line[..at]).trim()
}

/// Yields each statement with the number of its first line. A backslash at the end continues a vertex or a face. In
/// other statements it is more likely the end of a Windows path.
fn statements(text: &str) -> impl Iterator<Item = (Cow<'_, str>, usize)> {
    let mut lines = text.lines().map(without_comment).zip(1..);
    std::iter::from_fn(move || {
        let (first, line) = lines.next()?;
        let mut statement = Cow::Borrowed(first);
        while first.starts_with(['v', 'f']) && statement.ends_with('\\') {
            let joined = statement.to_mut();
            joined.pop();
            joined.extend([" ", lines.next().map_or("", |(next, _)| next)]);
        }
        Some((statement, line))
    })
}

fn parse_position(mut words: SplitWhitespace) -> Result<Vec3, String> {
    let position = Vec3::from(parse_point::<f64>(&mut words)?);
    // One further number is a homogeneous weight. Several are a colour.
    Ok(match (words.next(), words.next()) {
        (Some(weight), None) => position / parse_number::<f64>(weight)?,
        _ => position,
    })
}

/// The three numbers after the position, if there are any.
fn parse_color(words: SplitWhitespace) -> Option<[f32; 4]> {
    parse_point::<f32>(&mut words.skip(3)).ok().map(|[r, g, b]| [r, g, b, 1.0])
}

fn parse_uv(mut words: SplitWhitespace) -> Result<Uv, String> {
    let mut next = || words.next().map_or(Ok(0.0), parse_number::<f64>);
    Ok([next()?, 1.0 - next()?])
}

/// Finds an item by an index that counts from 1, or if it is negative, back from the first `before` items.
fn look_up<'a, T>(items: &'a [T], before: usize, index: &str, what: &str) -> Result<&'a T, String> {
    let index: isize = index.parse().map_err(|_| format!("{} is no index", excerpt(index)))?;
    let position = if index < 0 { before.checked_add_signed(index) } else { index.unsigned_abs().checked_sub(1) };
    position.and_then(|position| items.get(position)).ok_or_else(|| {
        let count = if index < 0 { before } else { items.len() };
        format!("a face uses {what} {index}, but there are {count}, counted from 1")
    })
}

impl<'a> Contents<'a> {
    fn add(&mut self, statement: Cow<'a, str>, line: usize) -> Result<(), String> {
        let mut words = statement.split_whitespace();
        match words.next() {
            Some("v") => {
                let color = self.has_materials.then(|| parse_color(words.clone())).flatten();
                self.vertices.push(Vertex { position: parse_position(words)?, color, line });
            }
            Some("mtllib") if self.has_materials => self.libraries.push(split_word(&statement).1.into()),
            Some("usemtl") if self.has_materials => {
                let name = Some(split_word(&statement).1).filter(|name| !matches!(*name, "" | "(null)"));
                self.current_material = name.map(|name| self.material_names.insert_full(name.into()).0);
            }
            Some("vt") => self.uvs.push(parse_uv(words)?),
            // With fewer than three corners, it is a point or a line.
            Some("f") if words.clone().nth(2).is_some() => {
                let (vertices_before, uvs_before) = (self.vertices.len(), self.uvs.len());
                self.faces.push(Face { statement, line, vertices_before, uvs_before, material: self.current_material });
            }
            _ => {}
        }
        Ok(())
    }

    fn push_face(&self, face: &Face, material: Option<(u32, Tiling)>, soup: &mut PolygonSoup) -> Result<(), MeshError> {
        let in_face = |cause| MeshError::Obj { cause, line: face.line };
        for corner in face.statement.split_whitespace().skip(1) {
            let mut indices = corner.split('/');
            let vertex = look_up(&self.vertices, face.vertices_before, indices.next().unwrap_or_default(), "vertex");
            let &Vertex { position, color, line } = vertex.map_err(in_face)?;
            if !position.iter().all(|x| x.is_finite()) {
                return Err(MeshError::Obj { cause: "a vertex is not finite".into(), line });
            }
            // Some exporters write an index even where there are no texture coordinates.
            let uv_index = indices.next().filter(|index| !matches!(*index, "" | "0") && !self.uvs.is_empty());
            let uv = uv_index.map(|index| look_up(&self.uvs, face.uvs_before, index, "texture vertex"));
            let tiled = |&uv: &Uv| material.map_or(uv, |(_, tiling)| tiling.apply(uv));
            soup.push_corner(position, uv.transpose().map_err(in_face)?.map(tiled));
            soup.color_corner(color);
        }
        soup.end_face_with(material.map(|(index, _)| index));
        Ok(())
    }
}
