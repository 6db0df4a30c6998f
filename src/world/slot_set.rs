//! A set of slots as a bit array, which is walked in ascending order at a cost of one word for each 64 slots.

#[derive(Clone, Debug, Default)]
pub struct SlotSet(Vec<u64>);

fn slots_in(words: impl Iterator<Item = u64>) -> impl Iterator<Item = usize> {
    words.enumerate().flat_map(|(index, word)| {
        let without_lowest_bit = |rest: &u64| Some(rest & (rest - 1)).filter(|&rest| rest != 0);
        std::iter::successors((word != 0).then_some(word), without_lowest_bit)
            .map(move |rest| 64 * index + rest.trailing_zeros() as usize)
    })
}

impl SlotSet {
    #[inline]
    pub fn insert(&mut self, slot: usize) {
        if slot / 64 >= self.0.len() {
            self.0.resize(slot / 64 + 1, 0);
        }
        self.0[slot / 64] |= 1 << (slot % 64);
    }

    pub fn remove(&mut self, slot: usize) {
        if let Some(word) = self.0.get_mut(slot / 64) {
            *word &= !(1 << (slot % 64));
        }
    }

    pub fn contains(&self, slot: usize) -> bool {
        self.0.get(slot / 64).is_some_and(|word| word >> (slot % 64) & 1 == 1)
    }

    pub fn clear(&mut self) {
        self.0.fill(0);
    }

    pub fn iter(&self) -> impl Iterator<Item = usize> {
        slots_in(self.0.iter().copied())
    }

    pub fn union(&self, other: &Self) -> impl Iterator<Item = usize> {
        let word = |set: &Self, index: usize| set.0.get(index).copied().unwrap_or(0);
        slots_in((0..self.0.len().max(other.0.len())).map(move |index| word(self, index) | word(other, index)))
    }
}

#[cfg(test)]
mod tests {
    use super::SlotSet;

    #[test]
    fn sets_of_different_lengths_unite_in_ascending_order() {
        let [mut short, mut long] = [(); 2].map(|()| SlotSet::default());
        [63, 0, 5].into_iter().for_each(|slot| short.insert(slot));
        [700, 64, 5].into_iter().for_each(|slot| long.insert(slot));
        [0, 9000].into_iter().for_each(|slot| short.remove(slot));
        assert_eq!(short.iter().collect::<Vec<_>>(), [5, 63]);
        assert_eq!(short.union(&long).collect::<Vec<_>>(), [5, 63, 64, 700]);
    }
}
