//! [`BoxTree`]: a bounding volume hierarchy that can be searched against another at any relative pose.

use super::Aabb;
use crate::base::math::{Mat3, Pose, Vec3};
use smallvec::{SmallVec, smallvec};

#[derive(Debug)]
enum Contents {
    Item(u32),
    /// The index of the second child. The first follows its parent.
    Children(u32),
}

#[derive(Debug)]
struct Node {
    center: Vec3,
    half: Vec3,
    contents: Contents,
}

#[derive(Debug)]
pub struct BoxTree {
    nodes: Vec<Node>,
}

impl BoxTree {
    /// There must be at least one box.
    pub fn new(boxes: impl Iterator<Item = Aabb>) -> Self {
        let mut items: Vec<(Aabb, u32)> = boxes.zip(0..).collect();
        let mut tree = Self { nodes: Vec::with_capacity(2 * items.len()) };
        tree.add(&mut items);
        tree
    }

    /// Adds a node for the items, and splits them at the median of their longest extent.
    fn add(&mut self, items: &mut [(Aabb, u32)]) {
        let (aabb, index) = (items.iter().fold(items[0].0, |all, item| all.union(item.0)), self.nodes.len());
        self.nodes.push(Node { center: aabb.center(), half: 0.5 * aabb.size(), contents: Contents::Item(items[0].1) });
        if items.len() > 1 {
            let centers = Aabb::of(items.iter().map(|item| item.0.center()));
            let (axis, middle) = (centers.size().imax(), items.len() / 2);
            items.select_nth_unstable_by(middle, |a, b| {
                a.0.center()[axis].total_cmp(&b.0.center()[axis]).then(a.1.cmp(&b.1))
            });
            self.add(&mut items[..middle]);
            self.nodes[index].contents = Contents::Children(self.nodes.len() as u32);
            self.add(&mut items[middle..]);
        }
    }

    /// The length of the longest side of the box around all items.
    pub fn longest_side(&self) -> f64 {
        2.0 * self.nodes[0].half.max()
    }

    pub fn encloses(&self, point: Vec3) -> bool {
        (point - self.nodes[0].center).abs() <= self.nodes[0].half
    }

    /// Whether `test` holds for any item whose box overlaps `aabb`.
    pub fn any_within(&self, aabb: &Aabb, mut test: impl FnMut(usize) -> bool) -> bool {
        let mut stack: SmallVec<[usize; 32]> = smallvec![0];
        while let Some(index) = stack.pop() {
            let Node { center, half, contents } = &self.nodes[index];
            match *contents {
                _ if !Aabb::around(*center, *half).overlaps(aabb) => {}
                Contents::Item(item) if test(item as usize) => return true,
                Contents::Item(_) => {}
                Contents::Children(second) => stack.extend([index + 1, second as usize]),
            }
        }
        false
    }

    /// Visits the pairs of items whose boxes may be within `distance`, each with a lower bound on its distance. `other`
    /// is at the pose `relative` in this tree's frame. Returns a lower bound on the distance of all other pairs.
    pub fn near_pairs(
        &self,
        other: &Self,
        relative: &Pose,
        distance: f64,
        mut visit: impl FnMut([usize; 2], f64),
    ) -> f64 {
        let rotation: Mat3 = relative.rotation.to_rotation_matrix().into_inner();
        let (spread, mut beyond) = (rotation.abs(), f64::INFINITY);
        let mut stack: SmallVec<[[usize; 2]; 64]> = smallvec![[0, 0]];
        while let Some([first, second]) = stack.pop() {
            let (a, b) = (&self.nodes[first], &other.nodes[second]);
            let offset = rotation * b.center + relative.position - a.center;
            let along_first = (offset.abs() - a.half - spread * b.half).max();
            let gap = along_first.max((rotation.tr_mul(&offset).abs() - b.half - spread.tr_mul(&a.half)).max());
            let mut split = |one: [usize; 2], other: [usize; 2]| {
                stack.push(one);
                stack.push(other);
            };
            match (&a.contents, &b.contents) {
                _ if gap > distance || gap.is_nan() => beyond = beyond.min(gap),
                (&Contents::Item(a), &Contents::Item(b)) => visit([a as usize, b as usize], gap),
                (Contents::Item(_), &Contents::Children(next)) => split([first, second + 1], [first, next as usize]),
                (_, &Contents::Children(next)) if b.half.sum() > a.half.sum() => {
                    split([first, second + 1], [first, next as usize])
                }
                (&Contents::Children(next), _) => split([first + 1, second], [next as usize, second]),
            }
        }
        beyond
    }
}

#[cfg(test)]
mod tests {
    use super::super::testing::Random;
    use super::*;

    #[test]
    fn no_near_pair_is_missed_and_no_bound_is_too_great() {
        let mut random = Random::new(1);
        let clouds = [(); 2].map(|()| (0..60).map(|_| random.vector(-1.0, 1.0)).collect::<Vec<_>>());
        let trees = clouds.each_ref().map(|cloud| BoxTree::new(cloud.iter().map(|&point| Aabb::of([point]))));
        for _ in 0..20 {
            let pose = random.pose(1.0);
            let mut bounds = vec![None; 3600];
            let beyond = trees[0].near_pairs(&trees[1], &pose, 0.2, |[a, b], gap| bounds[60 * a + b] = Some(gap));
            assert!(beyond > 0.2);
            for (index, bound) in bounds.into_iter().enumerate() {
                let distance = (pose.apply(clouds[1][index % 60]) - clouds[0][index / 60]).norm();
                assert!(bound.unwrap_or(beyond) <= distance + 1e-12);
            }
        }
    }
}
