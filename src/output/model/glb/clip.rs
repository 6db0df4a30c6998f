//! A [`Clip`] is a run of frames in which one glTF mesh can show an object: its triangles and its texture stay, while
//! its vertices move by morph targets and its material by keys.

use super::document::{Document, FLOAT, List, UNSIGNED_INT, Usage, bytes_of};
use super::material::{Factors, Finish, MaterialTracks};
use super::mesh::{Mesh, narrowed, store_positions, store_vectors};
use super::track::{Keys, REST_TOLERANCE, Track};
use crate::base::math::{Vec3, perpendiculars};
use serde_json::{Value, json};
use std::sync::Arc;

/// A reader holds a weight for each target at each key, so its memory grows with the square of this number.
const MAX_TARGETS: usize = 1000;
/// The most bytes that a target takes in its mesh's JSON and in the sparse weights.
const TARGET_BYTES: u64 = 64;
/// Blender shades a face flat if its normals are exactly its own, as in a cloth that starts out level, and it reads no
/// normals from morph targets. The normals of a mesh that deforms therefore start tilted by this angle, in radians.
const TILT: f64 = 1e-3;

/// A finished clip.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct StoredClip {
    pub mesh: usize,
    pub weights: Option<Keys>,
}

pub struct Clip {
    pub first_frame: usize,
    base: Arc<Mesh>,
    /// The tilted normals that replace those of the base. They are empty until there is a target.
    base_normals: Vec<[f32; 3]>,
    /// The shape of the last target.
    latest: Arc<Mesh>,
    /// The accessors of each target's positions and normals.
    targets: Vec<(usize, Option<usize>)>,
    /// The number of the target that shows, from 1 on, or 0 for the base.
    shown: Track<1>,
    material: MaterialTracks,
}

impl Clip {
    pub fn new(
        document: &mut Document,
        first_frame: usize,
        mesh: Arc<Mesh>,
        finish: Finish,
        factors: &Factors,
    ) -> Self {
        mesh.primitive(document);
        Self {
            first_frame,
            base: mesh.clone(),
            base_normals: Vec::new(),
            latest: mesh,
            targets: Vec::new(),
            shown: Track::new([0.0]),
            material: MaterialTracks::new(finish, factors),
        }
    }

    pub fn can_show(&self, mesh: &Arc<Mesh>, finish: &Finish) -> bool {
        self.material.finish == *finish
            && (Arc::ptr_eq(&self.latest, mesh) || (self.targets.len() < MAX_TARGETS && self.base.can_morph_into(mesh)))
    }

    pub fn set(&mut self, document: &mut Document, frame: usize, mesh: Arc<Mesh>, factors: &Factors) {
        self.material.set(frame, factors);
        if !self.has_moved(&mesh) {
            return;
        }
        let count = mesh.positions.len();
        // Particles do not turn.
        let normals = mesh.particles.is_none().then(|| {
            if self.base_normals.is_empty() {
                self.base_normals = self.base.normals.iter().map(tilted).collect();
            }
            store_vectors(document, &differences(&mesh.normals, &self.base_normals), count)
        });
        self.targets.push((store_positions(document, &differences(&mesh.positions, &self.base.positions)), normals));
        self.shown.set(frame, [self.targets.len() as f32], 0.0);
        self.latest = mesh;
    }

    fn has_moved(&self, mesh: &Arc<Mesh>) -> bool {
        // A set of particles can be far larger than what the eye follows in it.
        let tolerance = if mesh.particles.is_some() { 0.0 } else { REST_TOLERANCE * self.latest.radius() };
        let mut pairs = mesh.positions.as_flattened().iter().zip(self.latest.positions.as_flattened());
        !Arc::ptr_eq(&self.latest, mesh) && pairs.any(|(new, old)| (new - old).abs() > tolerance)
    }

    /// The most bytes that finishing it will add to the file.
    pub fn size(&self) -> u64 {
        let morphs = TARGET_BYTES * self.targets.len() as u64 + size_of_val(&self.base_normals[..]) as u64;
        morphs + self.shown.size() + self.material.size()
    }

    pub fn finish(self, document: &mut Document) -> StoredClip {
        let mut primitive = self.base.primitive(document).clone();
        if !self.base_normals.is_empty() {
            let normals = store_vectors(document, &self.base_normals, self.base_normals.len());
            primitive["attributes"]["NORMAL"] = normals.into();
        }
        let weights = self.shown.has_keys().then(|| self.weights(document));
        if weights.is_some() {
            let target = |&(positions, normals): &(usize, Option<usize>)| match normals {
                Some(normals) => json!({ "POSITION": positions, "NORMAL": normals }),
                None => json!({ "POSITION": positions }),
            };
            primitive["targets"] = self.targets.iter().map(target).collect::<Value>();
        }
        primitive["material"] = self.material.write(document, &self.base).into();
        let mesh = json!({ "primitives": [primitive] });
        // Blender keeps the weights with the mesh, so objects that morph cannot share one.
        let mesh =
            if weights.is_some() { document.push(List::Meshes, &mesh) } else { document.share(List::Meshes, &mesh) };
        StoredClip { mesh, weights }
    }

    /// At each key one weight is 1 at most, so a sparse accessor holds them in a size that grows only with the keys.
    fn weights(&self, document: &mut Document) -> Keys {
        let (times, width) = (self.shown.times(document), self.targets.len());
        let keys = self.shown.components().enumerate().filter(|&(_, target)| target > 0.0);
        let ones: Vec<u32> = keys.map(|(key, target)| (key * width + target as usize - 1) as u32).collect();
        let indices = document.view(Usage::Sparse, bytes_of(&ones, u32::to_le_bytes));
        let values = document.view(Usage::Sparse, 1_f32.to_le_bytes().repeat(ones.len()));
        let sparse = json!({
            "count": ones.len(),
            "indices": { "bufferView": indices, "componentType": UNSIGNED_INT },
            "values": { "bufferView": values },
        });
        let output =
            json!({ "componentType": FLOAT, "type": "SCALAR", "count": times.len() * width, "sparse": sparse });
        Keys::new(document, &times, &output)
    }
}

fn tilted(normal: &[f32; 3]) -> [f32; 3] {
    let normal = Vec3::from(normal.map(f64::from));
    narrowed((normal + perpendiculars(normal)[0] * TILT).normalize())
}

fn differences(to: &[[f32; 3]], from: &[[f32; 3]]) -> Vec<[f32; 3]> {
    to.iter().zip(from).map(|(to, from)| [to[0] - from[0], to[1] - from[1], to[2] - from[2]]).collect()
}
