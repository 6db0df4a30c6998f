//! [`WriteLog`]: the slots of a store that were written to most recently, for caches that catch up between frames.

/// Unlike the dirty slots, it is never cleared, so each reader can keep a version of its own.
#[derive(Clone, Debug, Default)]
pub struct WriteLog {
    /// The latest write comes last.
    slots: Vec<u32>,
    /// How many earlier writes have been dropped.
    forgotten: u64,
}

impl WriteLog {
    /// Keeps at least two writes for each slot. A reader that is farther behind does better to walk the whole store.
    #[inline]
    pub fn push(&mut self, slot: usize, slot_count: usize) {
        let kept = 2 * slot_count + 32;
        if self.slots.len() >= 2 * kept {
            self.forgotten += self.slots.drain(..self.slots.len() - kept).len() as u64;
        }
        self.slots.push(slot as u32);
    }

    /// The number of all writes so far.
    pub fn version(&self) -> u64 {
        self.forgotten + self.slots.len() as u64
    }

    /// The slot of each write after `version`, or `None` if the log does not reach back that far.
    pub fn since(&self, version: u64) -> Option<impl Iterator<Item = usize>> {
        let start = usize::try_from(version.checked_sub(self.forgotten)?).ok()?;
        Some(self.slots.get(start..)?.iter().map(|&slot| slot as usize))
    }
}

#[cfg(test)]
mod tests {
    use super::WriteLog;

    #[test]
    fn it_keeps_the_latest_writes_and_admits_to_forgetting_the_others() {
        let mut log = WriteLog::default();
        for write in 0..1000 {
            log.push(write % 10, 10);
            let from = (write + 1).saturating_sub(20);
            assert!(log.since(from as u64).unwrap().eq((from..=write).map(|write| write % 10)));
        }
        assert_eq!(log.version(), 1000);
        assert!(log.since(0).is_none());
    }
}
