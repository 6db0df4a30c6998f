//! [`References`] records which objects refer to which, so that changing or removing one needs no search for the others.
//!
//! A trajectory refers to the object that it animates, a brush to its image and its palette, a fluid to its surface, and
//! a volume to the fluid that it floats in.

use super::Handle;
use smallvec::SmallVec;
use std::collections::{BTreeMap, BTreeSet};

#[derive(Clone, Debug, Default)]
pub struct References {
    targets: BTreeMap<Handle, Vec<Handle>>,
    referrers: BTreeMap<Handle, BTreeSet<Handle>>,
}

impl References {
    /// Replaces all that `referrer` refers to.
    pub fn set(&mut self, referrer: Handle, targets: impl IntoIterator<Item = Handle>) {
        let targets: SmallVec<[Handle; 2]> = targets.into_iter().collect();
        if self.targets.get(&referrer).is_some_and(|old| old[..] == targets[..]) {
            return;
        }
        for old in self.targets.remove(&referrer).into_iter().flatten() {
            self.referrers.entry(old).and_modify(|referrers| _ = referrers.remove(&referrer));
        }
        for target in targets {
            self.targets.entry(referrer).or_default().push(target);
            self.referrers.entry(target).or_default().insert(referrer);
        }
    }

    pub fn to(&self, target: Handle) -> impl Iterator<Item = Handle> {
        self.referrers.get(&target).into_iter().flatten().copied()
    }

    /// Forgets an object, and returns those that referred to it.
    pub fn remove(&mut self, object: Handle) -> BTreeSet<Handle> {
        self.set(object, []);
        self.referrers.remove(&object).unwrap_or_default()
    }
}
