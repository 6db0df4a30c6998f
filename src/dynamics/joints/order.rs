//! Sorts joints into groups that hang together, each in an order that keeps its matrix narrow.

use super::Joint;
use crate::dynamics::body::Body;
use std::collections::BTreeMap;

/// Each group is in reverse Cuthill–McKee order: breadth first from one far end, then backwards.
pub fn connected_groups(joints: Vec<Joint>, bodies: &[Body]) -> Vec<Vec<Joint>> {
    let moved = |joint: &Joint| joint.bodies().filter(|&body| bodies[body].is_dynamic()).collect::<Vec<_>>();
    let mut on_body = BTreeMap::<usize, Vec<usize>>::new();
    for (index, joint) in joints.iter().enumerate() {
        moved(joint).into_iter().for_each(|body| on_body.entry(body).or_default().push(index));
    }
    let mut last_search = vec![0; joints.len()];
    let mut searches = 0;
    let mut search = |start: usize| {
        searches += 1;
        last_search[start] = searches;
        let (mut found, mut next) = (vec![start], 0);
        while let Some(&joint) = found.get(next) {
            next += 1;
            for &neighbour in moved(&joints[joint]).iter().flat_map(|body| &on_body[body]) {
                if std::mem::replace(&mut last_search[neighbour], searches) != searches {
                    found.push(neighbour);
                }
            }
        }
        found
    };
    let mut is_placed = vec![false; joints.len()];
    let mut groups = Vec::new();
    for start in 0..joints.len() {
        if !is_placed[start] {
            let far_end = search(start).pop().unwrap_or(start);
            groups.push_mut(search(far_end)).iter().for_each(|&joint| is_placed[joint] = true);
        }
    }
    let mut joints: Vec<_> = joints.into_iter().map(Some).collect();
    groups.iter().map(|group| group.iter().rev().filter_map(|&joint| joints[joint].take()).collect()).collect()
}
