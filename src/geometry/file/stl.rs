//! Reads text and binary STL; the entry is `read`. Only the vertices count, and normals and colours are skipped.

use super::error::MeshError;
use super::number::parse_point;
use super::soup::PolygonSoup;
use crate::base::math::Vec3;
use crate::base::text::decode_lossy;

const HEADER_BYTES: usize = 80;
/// A binary facet is a normal and three vertices, of three floats each, and two spare bytes.
const FACET_BYTES: usize = 50;

pub fn read(bytes: &[u8]) -> Result<PolygonSoup, MeshError> {
    if let Some(facets) = binary_facets(bytes) {
        return read_binary(facets);
    }
    let mut text = decode_lossy(bytes);
    text.make_ascii_lowercase();
    let text = text.trim_end_matches('\0');
    if text.contains('\0') && !text.contains("endfacet") || !text.contains("solid") && !text.contains("facet") {
        return Err(MeshError::Stl("it is cut short, or of another format".into()));
    }
    read_text(text)
}

/// Returns the facets if the file is binary. Only its length tells, since many binary files start with "solid" too.
fn binary_facets(bytes: &[u8]) -> Option<&[[u8; FACET_BYTES]]> {
    let (count, body) = bytes.get(HEADER_BYTES..)?.split_first_chunk()?;
    let (facets, rest) = body.as_chunks::<FACET_BYTES>();
    match u32::from_le_bytes(*count) {
        // An exporter that writes to a stream cannot go back to fill in the count.
        0 if rest.is_empty() => Some(facets),
        count => facets.get(..count as usize).filter(|_| bytes.contains(&0)),
    }
}

fn push_vertex(soup: &mut PolygonSoup, vertex: [f32; 3]) -> Result<(), String> {
    if !vertex.iter().all(|x| x.is_finite()) {
        return Err("a vertex is not finite".into());
    }
    soup.push_corner(Vec3::from(vertex.map(f64::from)), None);
    Ok(())
}

fn read_binary(facets: &[[u8; FACET_BYTES]]) -> Result<PolygonSoup, MeshError> {
    let mut soup = PolygonSoup::default();
    for (facet, number) in facets.iter().zip(1usize..) {
        for vertex in &facet.as_chunks::<4>().0.as_chunks::<3>().0[1..] {
            push_vertex(&mut soup, vertex.map(f32::from_le_bytes))
                .map_err(|cause| MeshError::Stl(format!("{cause}, in facet {number}")))?;
        }
        soup.end_face();
    }
    Ok(soup)
}

fn read_text(text: &str) -> Result<PolygonSoup, MeshError> {
    let mut reader = TextReader::default();
    for (content, line) in text.lines().zip(1..) {
        reader.read_line(content.trim_start()).map_err(|cause| MeshError::TextStl { cause, line })?;
    }
    if reader.is_in_facet {
        return Err(MeshError::TextStl { cause: "it is cut short within a facet".into(), line: text.lines().count() });
    }
    Ok(reader.soup)
}

#[derive(Default)]
struct TextReader {
    soup: PolygonSoup,
    is_in_facet: bool,
}

impl TextReader {
    fn read_line(&mut self, line: &str) -> Result<(), String> {
        // A solid's name may hold any word, but so that a file with no line breaks is read too, facets may follow it.
        if line.starts_with("endsolid") || line.starts_with("solid") && !line.contains("endfacet") {
            return Ok(());
        }
        let mut words = line.split_whitespace();
        while let Some(word) = words.next() {
            match word {
                "facet" if self.is_in_facet => return Err("a facet begins before the last one has ended".into()),
                "facet" => self.is_in_facet = true,
                "vertex" => {
                    self.is_in_facet = true;
                    push_vertex(&mut self.soup, parse_point(&mut words)?)?;
                }
                "endfacet" => self.end_facet()?,
                "end" if words.clone().next() == Some("facet") => {
                    words.next();
                    self.end_facet()?;
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn end_facet(&mut self) -> Result<(), String> {
        if self.soup.pending_corners() < 3 {
            return Err("a facet has fewer than three vertices".into());
        }
        self.soup.end_face();
        self.is_in_facet = false;
        Ok(())
    }
}
