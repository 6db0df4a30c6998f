//! `MeshCache`: the shapes of the mesh files that a session has read most recently.

use super::error::Outcome;
use crate::base::files::{Files, Metadata};
use crate::base::math::Vec3;
use crate::geometry::PlacedShape;
use std::path::{Path, PathBuf};

/// Many volumes that are made from one file share a shape, and so the cost of its convex decomposition.
#[derive(Default)]
pub struct MeshCache(Vec<(MeshKey, PlacedShape)>);

#[derive(PartialEq)]
struct MeshKey {
    path: PathBuf,
    metadata: Option<Metadata>,
    scale: Vec3,
}

impl MeshCache {
    const CAPACITY: usize = 16;

    pub fn get_or_load(
        &mut self,
        files: &dyn Files,
        path: &Path,
        scale: Vec3,
        load: impl FnOnce() -> Outcome<PlacedShape>,
    ) -> Outcome<PlacedShape> {
        let key = MeshKey { path: path.into(), metadata: files.metadata(path).ok(), scale };
        if let Some((_, placed)) = self.0.iter().find(|(known, _)| *known == key) {
            return Ok(placed.clone());
        }
        let placed = load()?;
        self.0.truncate(Self::CAPACITY - 1);
        self.0.insert(0, (key, placed.clone()));
        Ok(placed)
    }
}
