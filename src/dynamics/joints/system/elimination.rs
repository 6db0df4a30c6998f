//! [`minimum_degree`] chooses the order in which a sparse factorisation eliminates its blocks.
//!
//! Eliminating a block couples all of its remaining neighbours to each other, which is called fill. Taking the block
//! with the fewest neighbours first keeps the fill small, and a chain or a tree has none (Tinney and Walker 1967,
//! "Direct solutions of sparse network equations by optimally ordered triangular factorization").

use smallvec::SmallVec;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

pub type Neighbors = SmallVec<[u32; 6]>;

/// Takes the neighbours of each block, without repeats, and returns the blocks in their order of elimination. Each list
/// is left with the neighbours that the block has when its turn comes, fill included.
pub fn minimum_degree(neighbors: &mut [Neighbors]) -> Vec<u32> {
    const ELIMINATED: usize = usize::MAX;
    let mut degrees: Vec<usize> = neighbors.iter().map(SmallVec::len).collect();
    let mut queue: BinaryHeap<_> =
        degrees.iter().zip(0u32..).map(|(&degree, block)| Reverse((degree, block))).collect();
    let (mut order, mut marks) = (Vec::with_capacity(degrees.len()), vec![u32::MAX; degrees.len()]);
    while let Some(Reverse((degree, block))) = queue.pop() {
        if degrees[block as usize] != degree {
            continue;
        }
        degrees[block as usize] = ELIMINATED;
        order.push(block);
        let mut later = std::mem::take(&mut neighbors[block as usize]);
        later.retain(|other| degrees[*other as usize] != ELIMINATED);
        // A coupling is looked up in the shorter of its two lists, so the long list of a hub is never searched.
        later.sort_unstable_by_key(|&other| Reverse((neighbors[other as usize].len(), other)));
        for (index, &own) in later.iter().enumerate().skip(1) {
            let is_long = neighbors[own as usize].len() > 4 * later.len();
            if !is_long {
                neighbors[own as usize].retain(|other| degrees[*other as usize] != ELIMINATED);
                neighbors[own as usize].iter().for_each(|&other| marks[other as usize] = own);
            }
            for &other in &later[..index] {
                // Fill stands at the end of a list, so a search from there ends soonest.
                let is_coupled = if is_long {
                    neighbors[own as usize].iter().rev().any(|&known| known == other)
                } else {
                    marks[other as usize] == own
                };
                if !is_coupled {
                    for [from, to] in [[own, other], [other, own]] {
                        neighbors[from as usize].push(to);
                        degrees[from as usize] += 1;
                    }
                }
            }
        }
        for &other in &later {
            degrees[other as usize] -= 1;
            queue.push(Reverse((degrees[other as usize], other)));
        }
        neighbors[block as usize] = later;
    }
    order
}
