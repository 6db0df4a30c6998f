//! Text and binary STL.

use super::model::{Model, assert_refused, text_stl, triangles};

fn binary_stl(count: u32, normal: f32) -> Vec<u8> {
    let mut bytes = [format!("{:80}", "solid COLOR=").as_bytes(), &count.to_le_bytes()].concat();
    for triangle in triangles() {
        bytes.extend([[normal; 3]].iter().chain(&triangle).flatten().flat_map(|x| x.to_le_bytes()));
        bytes.extend([0x1f, 0x80]);
    }
    bytes
}

#[test]
fn only_the_vertices_of_a_text_file_count() {
    let clean = text_stl();
    for (old, new) in [
        ("normal 0 0 0", "normal -nan(ind) 1.#QNAN0e+000 inf"),
        (" normal 0 0 0", ""),
        ("solid part\nfacet", "solid part\ncolor 0.8 0.8 0.8\nfacet"),
        ("endloop", "endloop\ncolor 1 0 0 1"),
        ("part", "facet of vertex 1"),
        ("endsolid part\n", ""),
        ("endsolid part\n", "endsolid\n\0\0\0"),
        ("end", "end "),
        ("\n", " "),
        (".", ","),
    ] {
        Model::of("a.stl", clean.replace(old, new)).assert_is_tetrahedron();
    }
}

#[test]
fn a_binary_file_may_have_bad_normals_no_count_or_more_bytes() {
    for bytes in [binary_stl(4, f32::NAN), binary_stl(0, 0.0), [binary_stl(4, 0.0), vec![7; 64]].concat()] {
        Model::of("a.stl", bytes).assert_is_tetrahedron();
    }
}

#[test]
fn damage_to_the_facets_is_named() {
    let clean = text_stl();
    for (old, new, message) in [
        ("vertex 0.0 1.0 0.0", "vertex 0.0 nan 0.0", "a vertex is not finite, in line 5"),
        ("vertex 0.0 1.0 0.0", "vertex 0.0 one 0.0", "`one` is no number, in line 5"),
        ("vertex 0.0 1.0 0.0\n", "", "a facet has fewer than three vertices, in line 7"),
        ("endfacet\n", "", "a facet begins before the last one has ended, in line 8"),
        ("endloop\nendfacet\nendsolid part\n", "", "it is cut short within a facet, in line 27"),
    ] {
        assert_refused("a.stl", clean.replacen(old, new, 1), message);
    }
    assert_refused("a.stl", &binary_stl(4, 0.0)[..200], "it is cut short");
    assert_refused("a.stl", "<html>Not found</html>", "of another format");
    let mut infinite = binary_stl(4, 0.0);
    infinite[84 + 50 + 12..][..4].copy_from_slice(&f32::INFINITY.to_le_bytes());
    assert_refused("a.stl", infinite, "a vertex is not finite, in facet 2");
}
