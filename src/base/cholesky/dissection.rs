//! [`Dissection`]: an order of a grid's nodes that keeps its Cholesky factor sparse, by nested dissection (George 1973).

use std::ops::Range;

/// A part of the grid with no more nodes than this is not cut.
const LEAF_NODES: usize = 8;

/// Nodes that are eliminated together: a plane that separates two parts of the grid, or a part that is too small to cut.
#[derive(Debug, Default)]
pub(super) struct Supernode {
    /// The ranks of its nodes.
    pub own: Range<usize>,
    /// The later ranks that its columns of the factor reach, in ascending order.
    pub boundary: Vec<usize>,
    pub children: Vec<usize>,
    pub parent: Option<usize>,
    /// The elements whose earliest node is its own.
    pub elements: Vec<usize>,
}

#[derive(Debug, Default)]
pub struct Dissection {
    /// The nodes in the order of elimination, and the rank of each node in that order.
    pub(super) order: Vec<usize>,
    pub(super) ranks: Vec<usize>,
    /// Each comes after its children.
    pub(super) supernodes: Vec<Supernode>,
}

/// The axis and the level of the plane that has the fewest nodes for how evenly it divides the others.
fn best_cut(nodes: &[usize], coordinates: &[[i32; 3]]) -> Option<(usize, i32)> {
    let mut best = (f64::INFINITY, None);
    for axis in [0, 1, 2] {
        let mut levels: Vec<i32> = nodes.iter().map(|&node| coordinates[node][axis]).collect();
        levels.sort_unstable();
        let mut below = 0;
        for plane in levels.chunk_by(|a, b| a == b) {
            let cost = plane.len() as f64 / (below as f64 * (nodes.len() - below - plane.len()) as f64);
            if cost < best.0 {
                best = (cost, Some((axis, plane[0])));
            }
            below += plane.len();
        }
    }
    best.1
}

impl Dissection {
    /// The coordinates of an element's nodes must differ by at most one along each axis.
    pub fn new(coordinates: &[[i32; 3]], elements: &[[u32; 8]]) -> Self {
        let mut dissection = Self { ranks: vec![0; coordinates.len()], ..Self::default() };
        dissection.dissect((0..coordinates.len()).collect(), coordinates);
        let Self { order, ranks, supernodes } = &mut dissection;
        order.iter().enumerate().for_each(|(rank, &node)| ranks[node] = rank);
        for (index, corners) in elements.iter().enumerate() {
            let corners = corners.map(|node| ranks[node as usize]);
            let owner = supernodes.partition_point(|it| corners.iter().all(|&rank| it.own.end <= rank));
            supernodes[owner].elements.push(index);
            supernodes[owner].boundary.extend(corners);
        }
        for index in 0..supernodes.len() {
            let Supernode { own, boundary, parent, .. } = &mut supernodes[index];
            boundary.retain(|&rank| rank >= own.end);
            boundary.sort_unstable();
            boundary.dedup();
            if let Some(parent) = *parent {
                let inherited = boundary.clone();
                supernodes[parent].boundary.extend(inherited);
            }
        }
        dissection
    }

    /// Adds the supernodes of a part of the grid, and returns the index of the last.
    fn dissect(&mut self, mut nodes: Vec<usize>, coordinates: &[[i32; 3]]) -> usize {
        let mut children = Vec::new();
        if let Some((axis, level)) = best_cut(&nodes, coordinates).filter(|_| nodes.len() > LEAF_NODES) {
            for side in [-1, 1] {
                let part = nodes.extract_if(.., |node| (coordinates[*node][axis] - level).signum() == side).collect();
                children.push(self.dissect(part, coordinates));
            }
        }
        let (index, own) = (self.supernodes.len(), self.order.len()..self.order.len() + nodes.len());
        children.iter().for_each(|&child| self.supernodes[child].parent = Some(index));
        self.order.extend(nodes);
        self.supernodes.push(Supernode { own, children, ..Supernode::default() });
        index
    }

    /// About how many entries the factor has.
    pub fn entry_count(&self) -> usize {
        self.supernodes.iter().map(|it| 9 * it.own.len() * (it.own.len() + 2 * it.boundary.len()) / 2).sum()
    }

    /// Where the three numbers of a node are in a vector.
    #[inline]
    pub fn place(&self, node: usize) -> Range<usize> {
        3 * self.ranks[node]..3 * self.ranks[node] + 3
    }
}
