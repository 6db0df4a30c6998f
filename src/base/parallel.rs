//! Loops that run on all threads when they are long enough: `map`, `map_ranges`, `map_selected` and their variants. The
//! items are independent, so the way they are divided among threads never changes a result.

use crate::base::simd::prefetch_whole;
use rayon::prelude::*;
use std::ops::Range;

/// A loop over fewer items than this would be over before another thread could start.
const GRAIN: usize = 256;
/// How many items ahead of its use an item's memory is prefetched.
const PREFETCH_DISTANCE: usize = 4;

/// Whether a loop over so many cheap items is worth sharing among threads.
pub fn is_worth_splitting(count: usize) -> bool {
    count >= 2 * GRAIN && rayon::current_num_threads() > 1
}

pub fn map<T: Sync, R: Send>(items: &[T], work: impl Fn(&T) -> R + Sync) -> Vec<R> {
    map_in_chunks(items, is_worth_splitting(items.len()), GRAIN / 4, work)
}

/// Like `map`, for work that takes a microsecond or more for each item, and so is worth splitting sooner.
pub fn map_costly<T: Sync, R: Send>(items: &[T], work: impl Fn(&T) -> R + Sync) -> Vec<R> {
    map_in_chunks(items, is_worth_splitting(16 * items.len()), GRAIN / 32, work)
}

#[inline]
fn map_in_chunks<T: Sync, R: Send>(
    items: &[T],
    is_parallel: bool,
    min_len: usize,
    work: impl Fn(&T) -> R + Sync,
) -> Vec<R> {
    if is_parallel {
        items.par_iter().with_min_len(min_len).map(&work).collect()
    } else {
        items.iter().map(work).collect()
    }
}

/// Appends `count` items, which `make` returns for the numbers from zero on.
#[inline]
pub fn extend<T: Send>(items: &mut Vec<T>, count: usize, make: impl Fn(usize) -> T + Sync) {
    if is_worth_splitting(count) {
        items.par_extend((0..count).into_par_iter().with_min_len(GRAIN / 4).map(&make));
    } else {
        items.extend((0..count).map(make));
    }
}

/// Calls `work` on consecutive ranges that cover `0..count`. It suits work that is too cheap to hand out item by item.
pub fn map_ranges<R: Send>(count: usize, work: impl Fn(Range<usize>) -> R + Sync) -> Vec<R> {
    const LENGTH: usize = 8 * GRAIN;
    let range = |index: usize| work(index * LENGTH..count.min((index + 1) * LENGTH));
    if is_worth_splitting(count / 16) {
        (0..count.div_ceil(LENGTH)).into_par_iter().map(range).collect()
    } else {
        vec![work(0..count)]
    }
}

/// Runs two tasks, in parallel if `count`, the number of items that each handles, is large enough.
pub fn join(count: usize, first: impl FnOnce() + Send, second: impl FnOnce() + Send) {
    if is_worth_splitting(count / 2) {
        rayon::join(first, second);
    } else {
        first();
        second();
    }
}

/// Calls `work` on the items at the `selected` indices, which must ascend. `work` is given the position in `selected`,
/// and the item.
#[inline]
pub fn map_selected<T: Send, R: Send + Default>(
    items: &mut [T],
    selected: &[usize],
    work: impl Fn(usize, &mut T) -> R + Sync,
) -> Vec<R> {
    map_selected_prefetching(items, selected, |_, _| {}, work)
}

/// How soon an item's turn will come.
#[derive(Clone, Copy, PartialEq)]
pub enum Lead {
    /// It is time to request the item, or what it points to.
    Far,
    /// That has arrived, so what it points to in turn can be requested.
    Near,
}

/// Like `map_selected`, but calls `prefetch` twice on each item before its turn, so that it can request other memory
/// that the work will need.
#[inline]
pub fn map_selected_prefetching<T: Send, R: Send + Default>(
    items: &mut [T],
    selected: &[usize],
    prefetch: impl Fn(&T, Lead) + Sync,
    work: impl Fn(usize, &mut T) -> R + Sync,
) -> Vec<R> {
    let mut results = Vec::new();
    results.resize_with(selected.len(), R::default);
    let max_len = if is_worth_splitting(selected.len()) {
        selected.len() / (4 * rayon::current_num_threads())
    } else {
        usize::MAX
    };
    Chunk { items, first_item: 0, selected, first_result: 0, results: &mut results }.run(
        max_len.max(GRAIN / 2),
        &prefetch,
        &work,
    );
    results
}

/// A contiguous part of the work of `map_selected`, which is halved until it is short enough for one thread.
struct Chunk<'a, T, R> {
    items: &'a mut [T],
    first_item: usize,
    selected: &'a [usize],
    first_result: usize,
    results: &'a mut [R],
}

impl<T: Send, R: Send> Chunk<'_, T, R> {
    fn run(self, max_len: usize, prefetch: &(impl Fn(&T, Lead) + Sync), work: &(impl Fn(usize, &mut T) -> R + Sync)) {
        let Self { items, first_item, selected, first_result, results } = self;
        if selected.len() > max_len {
            let middle = selected.len() / 2;
            let (items, later_items) = items.split_at_mut(selected[middle] - first_item);
            let ((selected, later), (results, later_results)) =
                (selected.split_at(middle), results.split_at_mut(middle));
            let first = Chunk { items, first_item, selected, first_result, results };
            let second = Chunk {
                items: later_items,
                first_item: later[0],
                selected: later,
                first_result: first_result + middle,
                results: later_results,
            };
            rayon::join(|| first.run(max_len, prefetch, work), || second.run(max_len, prefetch, work));
            return;
        }
        // A short list is in the cache already, and needs no prefetching.
        let ahead = if items.len() > 2 * GRAIN { selected } else { &[] };
        for (offset, (result, &index)) in results.iter_mut().zip(selected).enumerate() {
            if let Some(&far) = ahead.get(offset + 2 * PREFETCH_DISTANCE) {
                prefetch_whole(&items[far - first_item]);
                prefetch(&items[far - first_item], Lead::Far);
                prefetch(&items[ahead[offset + PREFETCH_DISTANCE] - first_item], Lead::Near);
            }
            *result = work(first_result + offset, &mut items[index - first_item]);
        }
    }
}
