//! The kernels of the flow against closed forms and plain loops.

use super::super::grid::{Ghosts, Grid, sum};
use super::super::interpolation::{Filter, resample};
use super::super::{Border, Plane, Size};
use super::boundary::{Boundary, Pins};
use super::layout::Layout;
use super::multigrid::Multigrid;

fn plane(size: Size, value: impl Fn(f32, f32) -> f32) -> Plane {
    (0..size.pixels()).map(|at| value((at % size.width) as f32, (at / size.width) as f32)).collect::<Vec<_>>().into()
}

fn grid(size: Size, ghosts: Ghosts, value: impl Fn(f32, f32) -> f32) -> Grid {
    Grid::from_plane(&plane(size, value), size, [ghosts; 2])
}

/// A number from −1 to 1 that has nothing to do with those of the neighbours.
fn scrambled(x: f32, y: f32) -> f32 {
    libm::sinf(x * 127.1 + y * y * 311.7 + x * y * 74.7)
}

#[test]
fn each_filter_is_exact_for_polynomials_of_its_degree_at_any_offset() {
    let size = Size { width: 45, height: 30 };
    for (filter, degree) in [(Filter::Linear, 1), (Filter::Cubic, 3), (Filter::ClampedQuintic, 5)] {
        let polynomial = |x: f32, y: f32| (x / 20.0).powi(degree) * (1.0 + y / 20.0).powi(degree);
        let source = grid(size, Ghosts::Extend, polynomial);
        let end = |x: f32, y: f32| [22.0 + 18.0 * scrambled(x, y), 15.0 + 11.0 * scrambled(y, x)];
        let offsets = [0, 1].map(|axis| grid(size, Ghosts::Extend, |x, y| end(x, y)[axis] - [x, y][axis]));
        let mut result = source.zeros_like();
        resample(filter, &[&source], offsets.each_ref().map(Grid::here), &mut [&mut result]);
        let exact = grid(size, Ghosts::Extend, |x, y| polynomial(end(x, y)[0], end(x, y)[1]));
        let misses = sum(size, [result.here(), exact.here()], |[a, b]| f32::from((a / b - 1.0).abs() > 1e-4));
        assert_eq!(misses, 0.0, "degree {degree}");
    }
}

#[test]
fn whole_offsets_wrap_round_however_far_they_go() {
    for (width, height) in [(1, 1), (3, 2), (49, 7)] {
        let size = Size { width, height };
        let source = grid(size, Ghosts::Wrap, scrambled);
        for shift in [-147.0, -1.0, 49.0, 1000.0] {
            let (offset, mut result) = (grid(size, Ghosts::Wrap, |_, _| shift), source.zeros_like());
            resample(Filter::Linear, &[&source], [offset.here(); 2], &mut [&mut result]);
            let wrapped = |at: f32, count: usize| (at + shift).rem_euclid(count as f32);
            let exact = grid(size, Ghosts::Wrap, |x, y| scrambled(wrapped(x, width), wrapped(y, height)));
            assert_eq!(result.values, exact.values);
        }
    }
}

#[test]
fn multigrid_solves_for_the_pressure_in_a_maze_of_any_size() {
    for (width, height) in [(1, 40), (2, 3), (67, 45), (200, 9)] {
        let size = Size { width, height };
        let pin = plane(size, |x, y| f32::from(x % 8.0 == 7.0 && (y + 3.0 * x) % 16.0 > 2.0));
        let layout = Layout::new(size, 1.0, Border::Free);
        let couplings = Boundary::new(layout, Pins { pin: &pin, written: &[Plane::ZERO; 2] }).pressure_couplings();
        let exact = plane(size, |x, y| scrambled(x, y) + x / 10.0);
        let mut products: Vec<f32> =
            (0..size.pixels()).map(|at| (couplings.sinks[0][at] + couplings.sinks[1][at]) * exact.at(at)).collect();
        for (links, step) in couplings.links.iter().zip([1, width]) {
            for at in (0..size.pixels()).filter(|&at| links[at] > 0.0) {
                let flux = links[at] * (exact.at(at) - exact.at(at - step));
                (products[at], products[at - step]) = (products[at] + flux, products[at - step] - flux);
            }
        }
        let [b, exact, pin] = [products.into(), exact, pin].map(|it| Grid::from_plane(&it, size, [Ghosts::Extend; 2]));
        let mut x = b.zeros_like();
        Multigrid::new(&couplings, 1.0).solve(&mut x, &b, 1e-6, 0.0);
        let misses = sum(size, [x.here(), exact.here(), pin.here()], |[a, b, pin]| {
            f32::from(pin == 0.0 && (a - b).abs() > 1e-3)
        });
        assert_eq!(misses, 0.0, "{width}x{height}");
    }
}
