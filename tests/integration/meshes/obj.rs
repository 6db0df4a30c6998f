//! Wavefront OBJ.

use super::model::{Model, OBJ_FACES, OBJ_VERTICES, assert_near, assert_refused};

#[test]
fn statements_that_make_no_face_are_skipped() {
    for extra in [
        "v 4 4 0\nv 4 0 0\nl 2 5 6\nl 1 5 6 2\np 1 5 6\nf 5 6\nf\n",
        "usemtl\nmtllib\ng\no\ns\nmtllib C:\\models\\\n",
        "vn nan NaN -nan(ind)\nvn 1.#QNAN0 -1.#IND00 1.#INF\nvn 0 1\nvn\n",
        "v nan nan nan\nv -1.#IND 0 0\nvt nan nan\n",
        "vp 0.5\ncstype bspline\ndeg 3\ncurv 0 1 1 2 \\\n3 4\nend\n#f 1 2 3\n\0\n",
    ] {
        Model::of("a.obj", [OBJ_VERTICES, extra, OBJ_FACES].concat()).assert_is_tetrahedron();
    }
}

#[test]
fn vertices_and_faces_may_be_spelt_in_many_ways() {
    let clean = [OBJ_VERTICES, OBJ_FACES].concat();
    for text in [
        clean.replace('\n', " # remark 1 2 3\n"),
        clean.replace('\n', "#remark\\\r\n"),
        clean.replace(' ', "\t ").replace('\n', " \n  "),
        clean.replace(' ', " \\ \n"),
        OBJ_VERTICES.replace('\n', " 0.2 0.4 0.6\n") + OBJ_FACES,
        OBJ_VERTICES.replace('\n', " 255 0 0 255\n") + OBJ_FACES,
        OBJ_VERTICES.replacen('\n', " 1 1 1\n", 1) + OBJ_FACES,
        OBJ_VERTICES.replace('1', "2").replace('\n', " 2\n") + OBJ_FACES,
        OBJ_VERTICES.replace('1', "+0,1e+001") + OBJ_FACES,
        format!("{OBJ_FACES}g points\n{OBJ_VERTICES}"),
        format!("{OBJ_VERTICES}f 1/1/1 3/3/3 2/2/2\nf 1// 2// 4//\nf 1/0/0 4/0/0 3/0/0\nf -3 -2 -1\nv 9 9 9"),
    ] {
        Model::of("a.obj", text).assert_is_tetrahedron();
    }
}

#[test]
fn faces_keep_their_texture_coordinates_beside_faces_that_have_none() {
    let plain = Model::of("a.obj", [OBJ_VERTICES, OBJ_FACES].concat());
    let text = format!(
        "{OBJ_VERTICES}o bare\nf 1 3 2\no mapped\nvt 0.25\nvt 0.5 0.75\nvt 2 -1 0\nvt nan nan\n\
         f 1/1 2/2 4/-2\nf 1/4 4/4 3/4\nf 2 3 4\n"
    );
    let mixed = Model::of("a.obj", text);
    assert_near(&mixed.uvs[3..6], &[[0.25, 1.0], [0.5, 0.25], [2.0, 2.0]]);
    assert_near(&mixed.uvs[..3], &plain.uvs[..3]);
    assert_near(&mixed.uvs[6..], &plain.uvs[6..]);
}

#[test]
fn damage_to_the_faces_is_named() {
    for (rest, message) in [
        ("v 0 0\n", "a vertex has fewer than three coordinates, in line 5"),
        ("v 0 0 1.#QNAN\nf 1 2 5\n", "a vertex is not finite, in line 5"),
        ("f 1 2 0\n", "a face uses vertex 0, but there are 4, counted from 1, in line 5"),
        ("f 1 2 -5\nv 1 1 1\n", "a face uses vertex -5, but there are 4"),
        ("vt 0 0\nf 1/1 2/1 3/2\n", "a face uses texture vertex 2, but there are 1"),
        ("f 1 2 3.5\n", "`3.5` is no index, in line 5"),
        ("l 1 2 3 4\n", "it has no faces"),
    ] {
        assert_refused("a.obj", [OBJ_VERTICES, rest].concat(), message);
    }
}
