//! `Deaths`: the particles that an emitter loses in one frame, to be removed from each of its lists.

pub struct Deaths {
    /// All particles before this index die.
    pub oldest: usize,
    /// The rising indices of the others that die. There are some only if a script has written an age.
    pub others: Vec<usize>,
}

impl Deaths {
    pub fn among(births: &[f64], is_dead: impl Fn(f64) -> bool) -> Self {
        let oldest = births.iter().take_while(|&&birth| is_dead(birth)).count();
        Self { oldest, others: (oldest..births.len()).filter(|&index| is_dead(births[index])).collect() }
    }

    pub fn count(&self) -> usize {
        self.oldest + self.others.len()
    }

    /// `list` has an entry for each of the first particles, and may be empty.
    pub fn remove_from<T>(&self, list: &mut Vec<T>) {
        list.drain(..self.oldest.min(list.len()));
        if !self.others.is_empty() {
            let (mut indices, mut others) = (self.oldest.., self.others.iter().copied().peekable());
            list.retain(|_| indices.next().is_some_and(|index| others.next_if_eq(&index).is_none()));
        }
    }
}
