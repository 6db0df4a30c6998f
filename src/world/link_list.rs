//! [`LinkList`]: the links of one volume, which stay cheap to add and remove when there are thousands of them.

use super::Handle;
use std::ops::Deref;

/// It reads as a slice, in the order in which the links were made.
#[derive(Clone, Debug, Default)]
pub struct LinkList {
    handles: Vec<Handle>,
    /// The handles before this index are unused, so that removing an old link need not shift all the newer ones.
    start: usize,
}

impl LinkList {
    fn search(&self, link: Handle) -> Result<usize, usize> {
        self.binary_search_by_key(&link.serial(), |other| other.serial())
    }

    pub(super) fn insert(&mut self, link: Handle) {
        if let Err(index) = self.search(link) {
            self.handles.insert(self.start + index, link);
        }
    }

    pub(super) fn remove(&mut self, link: Handle) {
        let Ok(index) = self.search(link) else { return };
        if index < self.len() / 2 {
            self.handles.copy_within(self.start..self.start + index, self.start + 1);
            self.start += 1;
        } else {
            self.handles.remove(self.start + index);
        }
        if self.start > self.len() {
            self.handles.drain(..std::mem::take(&mut self.start));
        }
    }
}

impl<'a> IntoIterator for &'a LinkList {
    type Item = &'a Handle;
    type IntoIter = std::slice::Iter<'a, Handle>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

impl Deref for LinkList {
    type Target = [Handle];

    #[inline]
    fn deref(&self) -> &[Handle] {
        &self.handles[self.start..]
    }
}
