//! Spreads loops over the threads. The items are independent, so how they are shared out never changes a result.

use crate::simd::prefetch_whole;
use rayon::prelude::*;
use std::ops::Range;

/// Fewer items than this are done before another thread could have started.
const GRAIN: usize = 256;
/// How many items ahead memory is asked for.
const LEAD: usize = 4;

fn is_worth_sharing(count: usize) -> bool {
    count >= 2 * GRAIN && rayon::current_num_threads() > 1
}

pub fn map<T: Sync, R: Send>(items: &[T], work: impl Fn(&T) -> R + Sync) -> Vec<R> {
    map_in_shares(items, is_worth_sharing(items.len()), GRAIN / 4, work)
}

/// The same for work that takes a microsecond or more for each item.
pub fn map_costly<T: Sync, R: Send>(items: &[T], work: impl Fn(&T) -> R + Sync) -> Vec<R> {
    map_in_shares(items, is_worth_sharing(16 * items.len()), GRAIN / 32, work)
}

#[inline]
fn map_in_shares<T: Sync, R: Send>(
    items: &[T],
    is_shared: bool,
    least: usize,
    work: impl Fn(&T) -> R + Sync,
) -> Vec<R> {
    if is_shared { items.par_iter().with_min_len(least).map(&work).collect() } else { items.iter().map(work).collect() }
}

/// For work so slight that it is done by ranges, which cover 0 to `count` in order.
pub fn map_ranges<R: Send>(count: usize, work: impl Fn(Range<usize>) -> R + Sync) -> Vec<R> {
    const LENGTH: usize = 8 * GRAIN;
    let range = |index: usize| work(index * LENGTH..count.min((index + 1) * LENGTH));
    if is_worth_sharing(count / 16) {
        (0..count.div_ceil(LENGTH)).into_par_iter().map(range).collect()
    } else {
        vec![work(0..count)]
    }
}

/// Two pieces of work, each on `count` items.
pub fn side_by_side(count: usize, first: impl FnOnce() + Send, second: impl FnOnce() + Send) {
    if is_worth_sharing(count / 2) {
        rayon::join(first, second);
    } else {
        first();
        second();
    }
}

/// Changes the items at the `chosen` indices, which ascend. `work` is given the place in `chosen`, and the item.
#[inline]
pub fn map_chosen<T: Send, R: Send + Default>(
    items: &mut [T],
    chosen: &[usize],
    work: impl Fn(usize, &mut T) -> R + Sync,
) -> Vec<R> {
    map_chosen_ahead(items, chosen, |_| {}, work)
}

/// The same. `warn` is shown each item a little before its turn, to ask for the memory that the work will need.
#[inline]
pub fn map_chosen_ahead<T: Send, R: Send + Default>(
    items: &mut [T],
    chosen: &[usize],
    warn: impl Fn(&T) + Sync,
    work: impl Fn(usize, &mut T) -> R + Sync,
) -> Vec<R> {
    let mut results = Vec::new();
    results.resize_with(chosen.len(), R::default);
    let longest =
        if is_worth_sharing(chosen.len()) { chosen.len() / (4 * rayon::current_num_threads()) } else { usize::MAX };
    Share { items, first_item: 0, chosen, first_place: 0, results: &mut results }.run(
        longest.max(GRAIN / 2),
        &warn,
        &work,
    );
    results
}

struct Share<'a, T, R> {
    items: &'a mut [T],
    first_item: usize,
    chosen: &'a [usize],
    first_place: usize,
    results: &'a mut [R],
}

impl<T: Send, R: Send> Share<'_, T, R> {
    fn run(self, longest: usize, warn: &(impl Fn(&T) + Sync), work: &(impl Fn(usize, &mut T) -> R + Sync)) {
        let Self { items, first_item, chosen, first_place, results } = self;
        if chosen.len() > longest {
            let middle = chosen.len() / 2;
            let (items, later_items) = items.split_at_mut(chosen[middle] - first_item);
            let ((chosen, later), (results, later_results)) = (chosen.split_at(middle), results.split_at_mut(middle));
            let first = Share { items, first_item, chosen, first_place, results };
            let second = Share {
                items: later_items,
                first_item: later[0],
                chosen: later,
                first_place: first_place + middle,
                results: later_results,
            };
            rayon::join(|| first.run(longest, warn, work), || second.run(longest, warn, work));
            return;
        }
        // Few items are in the cache already.
        let ahead = if items.len() > 2 * GRAIN { chosen } else { &[] };
        for (place, (result, &index)) in results.iter_mut().zip(chosen).enumerate() {
            if let Some(&far) = ahead.get(place + 2 * LEAD) {
                prefetch_whole(&items[far - first_item]);
                warn(&items[ahead[place + LEAD] - first_item]);
            }
            *result = work(first_place + place, &mut items[index - first_item]);
        }
    }
}
