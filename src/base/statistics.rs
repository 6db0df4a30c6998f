//! The [`sum`], [`mean`] and [`deviation`] of a sample, and its [`Histogram`].

/// Adds with Neumaier's compensation, so that the rounding error does not grow with the number of terms.
pub fn sum(terms: impl Iterator<Item = f64>) -> f64 {
    let (mut total, mut lost) = (0.0f64, 0.0);
    for term in terms {
        let next = total + term;
        lost += if total.abs() >= term.abs() { (total - next) + term } else { (term - next) + total };
        total = next;
    }
    if total.is_finite() { total + lost } else { total }
}

pub fn mean(values: &[f64]) -> f64 {
    sum(values.iter().copied()) / values.len() as f64
}

/// The sample standard deviation √(Σ(x − m)² / (n − 1)) of n values x with the mean m (Bessel's correction).
pub fn deviation(values: &[f64]) -> f64 {
    let middle = mean(values);
    (sum(values.iter().map(|x| (x - middle) * (x - middle))) / (values.len() - 1) as f64).sqrt()
}

/// Counts in bins of equal width. A bin includes its lower edge, and the last one its upper edge too.
pub struct Histogram {
    pub edges: Vec<f64>,
    pub counts: Vec<u64>,
}

impl Histogram {
    /// Values outside the range are left out. Returns `None` if floats cannot tell the edges apart.
    pub fn new(values: &[f64], bins: usize, [low, high]: [f64; 2]) -> Option<Self> {
        let edge = |index: usize| low + (high - low) * index as f64 / bins as f64;
        let edges: Vec<f64> = (0..bins).map(edge).chain([high]).collect();
        if !edges.is_sorted_by(|a, b| a < b) {
            return None;
        }
        let mut counts = vec![0; bins];
        for value in values.iter().filter(|value| (low..=high).contains(value)) {
            counts[edges[1..bins].partition_point(|edge| edge <= value)] += 1;
        }
        Some(Self { edges, counts })
    }

    /// The range of the values, widened if it would have no length.
    pub fn range_of(values: &[f64]) -> [f64; 2] {
        let extremes = values.iter().map(|&x| [x; 2]).reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]);
        let [low, high] = extremes.unwrap_or([0.0, 1.0]);
        let size = low.abs().max(high.abs());
        let padding = match size {
            _ if high - low > 1e-9 * size => 0.0,
            0.0 => 0.5,
            _ => 0.1 * size,
        };
        [low - padding, high + padding]
    }

    /// The heights at which the bars have an area of 1 in all.
    pub fn densities(&self) -> Vec<f64> {
        let total = self.counts.iter().sum::<u64>().max(1) as f64;
        let widths = self.edges.windows(2).map(|pair| pair[1] - pair[0]);
        self.counts.iter().zip(widths).map(|(&count, width)| count as f64 / (total * width)).collect()
    }
}
