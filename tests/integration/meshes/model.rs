//! The tetrahedron that the tests write, and `Model`, what simrun made of a file.

use crate::common::Scratch;

pub const CORNERS: [[f32; 3]; 4] = [[0., 0., 0.], [1., 0., 0.], [0., 1., 0.], [0., 0., 1.]];
pub const FACES: [[u8; 3]; 4] = [[0, 2, 1], [0, 1, 3], [0, 3, 2], [1, 2, 3]];
pub const OBJ_VERTICES: &str = "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\n";
pub const OBJ_FACES: &str = "f 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n";

pub fn triangles() -> [[[f32; 3]; 3]; 4] {
    FACES.map(|face| face.map(|corner| CORNERS[usize::from(corner)]))
}

pub fn text_stl() -> String {
    let facet = |triangle: [[f32; 3]; 3]| {
        let vertices = triangle.map(|[x, y, z]| format!("vertex {x:.1} {y:.1} {z:.1}\n")).concat();
        format!("facet normal 0 0 0\nouter loop\n{vertices}endloop\nendfacet\n")
    };
    format!("solid part\n{}endsolid part\n", triangles().map(facet).concat())
}

/// The corners of a mesh's triangles, three for each and in their order, as simrun saves them again.
#[derive(Debug)]
pub struct Model {
    pub points: Vec<[f32; 3]>,
    /// As in glTF, v grows downward.
    pub uvs: Vec<[f32; 2]>,
}

/// `part` says which of the numbers between the slashes of a face's corner is kept.
fn statements<const N: usize>(obj: &str, keyword: &str, part: usize) -> Vec<[f32; N]> {
    let number = |word: &str| word.split('/').nth(part).unwrap().parse().unwrap();
    let lines = obj.lines().filter_map(|line| line.strip_prefix(keyword));
    lines.map(|line| line.split_whitespace().map(number).collect::<Vec<_>>().try_into().unwrap()).collect()
}

#[track_caller]
pub fn assert_near<const N: usize>(found: &[[f32; N]], expected: &[[f32; N]]) {
    let is_near = found.as_flattened().iter().zip(expected.as_flattened()).all(|(a, b)| (a - b).abs() < 1e-4);
    assert!(found.len() == expected.len() && is_near, "expected {expected:?}, but found {found:?}");
}

impl Model {
    #[track_caller]
    pub fn load(scratch: &Scratch, name: &str) -> Self {
        scratch.eval(&format!("save(mesh({name:?}), \"saved.obj\");"), &[]).succeeds();
        let saved = std::fs::read_to_string(scratch.path("saved.obj")).unwrap();
        let (vertices, uvs) = (statements(&saved, "v ", 0), statements(&saved, "vt ", 0));
        let indices = |part| statements::<3>(&saved, "f ", part).into_iter().flatten().map(|at| at as usize - 1);
        Self {
            points: indices(0).map(|at| vertices[at]).collect(),
            uvs: indices(1).map(|at| uvs[at]).map(|[u, v]| [u, 1.0 - v]).collect(),
        }
    }

    #[track_caller]
    pub fn of(name: &str, contents: impl AsRef<[u8]>) -> Self {
        let scratch = Scratch::default();
        scratch.write(name, contents);
        Self::load(&scratch, name)
    }

    #[track_caller]
    pub fn assert_is_tetrahedron(&self) {
        self.assert_is_moved_tetrahedron(|point| point);
    }

    #[track_caller]
    pub fn assert_is_moved_tetrahedron(&self, place: impl Fn([f32; 3]) -> [f32; 3]) {
        assert_near(&self.points, triangles().map(|triangle| triangle.map(&place)).as_flattened());
    }
}

#[track_caller]
pub fn assert_refused(name: &str, contents: impl AsRef<[u8]>, message: &str) {
    let scratch = Scratch::default();
    scratch.write(name, contents);
    scratch.eval(&format!("mesh({name:?})"), &[]).ends_with(1, message);
}
