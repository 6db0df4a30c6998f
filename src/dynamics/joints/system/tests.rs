//! Checks the solutions of small systems against their conditions, and against a search of all active sets.

use super::{RowBounds, RowSystem};
use crate::base::math::Vec3;
use crate::dynamics::joints::row::{JacobianTerm, Row, Rows, Softness};
use crate::dynamics::rigid::Body;
use crate::dynamics::testing::Random;
use nalgebra::{DMatrix, DVector};

const AT_REST: RowBounds = RowBounds { low: 0.0, high: 0.0, compliance: 0.0, cap: f64::INFINITY };

fn rows_along(directions: &[Vec3]) -> Rows {
    let mut rows = Rows::default();
    for &linear in directions {
        rows.push(Row::uncapped(Softness::Rigid), [JacobianTerm { body: 0, linear, angular: Vec3::zeros() }]);
    }
    rows
}

#[test]
fn rows_push_only_at_their_bounds() {
    // The rows that ended at their lower bound, at their upper bound, and in between.
    let mut counts = [0; 3];
    for seed in 0..100 {
        let (mut random, mut rows) = (Random::new(seed), Rows::default());
        let mut bodies = [random.body(), random.body(), random.body()];
        for row in 0..7 {
            let term = |body| JacobianTerm { body, linear: random.vector(), angular: random.vector() };
            rows.push(Row::uncapped(Softness::Rigid), [row % 3, (row + 1) % 3].map(term));
        }
        let mut system = RowSystem::new(rows, Vec::new(), &bodies);
        for (row, bounds) in system.bounds.iter_mut().enumerate() {
            let (at, compliance) = (random.between(-1.0, 1.0), random.between(0.0, 0.1));
            let (low, high) = [(at, at), (at, f64::INFINITY), (f64::NEG_INFINITY, at), (at, at + 1.0)][row % 4];
            *bounds = RowBounds { low, high, compliance, ..AT_REST };
        }
        system.solve(&mut bodies);
        for (row, &RowBounds { low, high, compliance, .. }) in system.bounds.iter().enumerate() {
            let impulse = system.impulses[row];
            let rate = system.rows.rate(row, &bodies) + compliance * impulse;
            let (case, miss) = if impulse > 0.0 {
                (0, rate - low)
            } else if impulse < 0.0 {
                (1, rate - high)
            } else {
                (2, rate - rate.clamp(low, high))
            };
            assert!(miss.abs() < 1e-9, "seed {seed}: row {row} is off by {miss}, with the impulse {impulse}");
            counts[case] += 1;
        }
    }
    assert!(counts.iter().all(|&count| count > 50), "{counts:?}");
}

#[test]
fn a_cap_bounds_the_length_of_a_group_of_impulses() {
    // Stopping the body takes an impulse of 10.
    for (cap, remaining) in [(4.0, 0.6), (11.0, 0.0)] {
        let (mut bodies, velocity) = ([Body::point_mass(2.0, false)], Vec3::new(3.0, 4.0, 0.0));
        bodies[0].velocity = velocity;
        let group = 0..2;
        let mut system = RowSystem::new(rows_along(&[Vec3::x(), Vec3::y()]), vec![group], &bodies);
        system.bounds.fill(RowBounds { cap, ..AT_REST });
        system.solve(&mut bodies);
        assert!((bodies[0].velocity - velocity * remaining).norm() < 1e-12);
        assert_eq!(system.is_capped(0), remaining > 0.0);
    }
}

#[test]
fn a_row_that_no_body_can_follow_is_left_out() {
    let mut bodies = [Body::point_mass(2.0, true)];
    let mut system = RowSystem::new(rows_along(&[Vec3::z(), Vec3::x()]), Vec::new(), &bodies);
    system.bounds.fill(RowBounds { low: 1.0, high: 1.0, ..AT_REST });
    system.solve(&mut bodies);
    assert_eq!((bodies[0].velocity, &system.impulses[..]), (Vec3::x(), &[0.0, 2.0][..]));
}

/// Rows on random pairs of bodies. A third of them repeat the row before, as a motor repeats the limit of its hinge.
fn random_rows(count: usize, body_count: usize, random: &mut Random) -> Rows {
    let mut rows = Rows::default();
    for row in 0..count {
        let first = random.between(0.0, body_count as f64) as usize;
        let term = |body| JacobianTerm { body, linear: random.vector(), angular: random.vector() };
        let mut terms = [first, (first + 1) % body_count].map(term);
        if row > 0 && random.between(0.0, 3.0) < 1.0 {
            terms.copy_from_slice(&rows.terms[rows.term_range(row - 1)]);
        }
        rows.push(Row::uncapped(Softness::Rigid), terms);
    }
    rows
}

/// J·W·Jᵀ, with the compliances on its diagonal.
fn dense_matrix(rows: &Rows, bounds: &[RowBounds], bodies: &[Body]) -> DMatrix<f64> {
    DMatrix::from_fn(bounds.len(), bounds.len(), |row, column| {
        let terms = |row: usize| rows.terms[rows.term_range(row)].iter();
        let shared = terms(row).flat_map(|a| terms(column).filter(|b| b.body == a.body).map(move |b| (a, b)));
        let entry = |(a, b): (&JacobianTerm, &JacobianTerm)| {
            let body = &bodies[a.body];
            a.linear.dot(&b.linear.component_mul(&body.inv_mass)) + a.angular.dot(&(body.inv_inertia * b.angular))
        };
        shared.map(entry).sum::<f64>() + if row == column { bounds[row].compliance } else { 0.0 }
    })
}

/// Tries every combination of states, and returns the impulses of the one that meets all conditions.
fn brute_force(rows: &Rows, bounds: &[RowBounds], bodies: &[Body]) -> DVector<f64> {
    let (count, matrix) = (bounds.len(), dense_matrix(rows, bounds, bodies));
    let free_rates = DVector::from_fn(count, |row, _| rows.rate(row, bodies));
    let attempt = |code: usize| {
        // The rate or else the impulse that each row is given.
        let (mut equations, mut sides) = (DMatrix::identity(count, count), DVector::zeros(count));
        for (row, &RowBounds { low, high, cap, .. }) in bounds.iter().enumerate() {
            let state = code / 5usize.pow(row as u32) % 5;
            sides[row] = Some([0.0, cap, -cap, low - free_rates[row], high - free_rates[row]][state])
                .filter(|side| side.is_finite())?;
            if state > 2 {
                equations.set_row(row, &matrix.row(row));
            }
        }
        let impulses = equations.lu().solve(&sides)?;
        let rates = &free_rates + &matrix * &impulses;
        let holds = |(row, &RowBounds { low, high, cap, .. }): (usize, &RowBounds)| {
            let (impulse, rate, slack) = (impulses[row], rates[row], 1e-9);
            impulse.abs() <= cap + slack
                && (impulse <= slack || rate <= low + slack)
                && (impulse >= -slack || rate >= high - slack)
                && (impulse >= cap - slack || rate >= low - slack)
                && (impulse <= slack - cap || rate <= high + slack)
        };
        bounds.iter().enumerate().all(holds).then_some(impulses)
    };
    (0..5usize.pow(count as u32)).find_map(attempt).expect("a convex problem has a solution")
}

#[test]
fn limits_and_motors_agree_with_a_search_of_all_active_sets() {
    let (count, mut capped) = (5, 0);
    for seed in 0..150 {
        let mut random = Random::new(seed);
        let start = [random.body(), random.body()];
        let rows = random_rows(count, start.len(), &mut random);
        let mut system = RowSystem::new(rows.clone(), (0..count).map(|row| row..row + 1).collect(), &start);
        // The second problem starts from the states that the first one left.
        for _ in 0..2 {
            for bounds in &mut system.bounds {
                let (at, strength) = (random.between(-3.0, 3.0), random.between(-0.3, 2.0).max(0.0));
                let (low, high, cap) = [
                    (at, at, strength),
                    (at, at, strength),
                    (at, at + 1.0, strength),
                    (-at.abs(), f64::INFINITY, f64::INFINITY),
                    (-0.1, 0.1, f64::INFINITY),
                ][random.between(0.0, 5.0) as usize];
                *bounds = RowBounds { low, high, compliance: 1e-4, cap };
            }
            system.impulses.fill(0.0);
            system.solve(&mut start.clone());
            let miss = (brute_force(&rows, &system.bounds, &start) - DVector::from_row_slice(&system.impulses)).amax();
            assert!(miss < 1e-4, "seed {seed}: an impulse is off by {miss}");
            capped += (0..count).filter(|&row| system.is_capped(row)).count();
        }
    }
    assert!(capped > 300, "only {capped} rows were capped");
}

#[test]
fn a_hub_gives_the_impulses_of_the_dense_system() {
    for is_planar in [false, true] {
        let (mut random, mut rows, count) = (Random::new(7), Rows::default(), 60);
        let mut bodies: Vec<Body> = (0..=count).map(|_| random.body()).collect();
        if is_planar {
            bodies[0] = Body::point_mass(3.0, true);
            bodies[0].inv_inertia.m33 = 0.5;
        }
        for row in 0..count {
            let term = |body| JacobianTerm { body, linear: random.vector(), angular: random.vector() };
            rows.push(Row::uncapped(Softness::Rigid), [0, row + 1].map(term));
        }
        let mut system = RowSystem::new(rows.clone(), Vec::new(), &bodies);
        system.bounds.fill(RowBounds { compliance: 1e-6, ..AT_REST });
        let rates = DVector::from_fn(count, |row, _| rows.rate(row, &bodies));
        let expected = dense_matrix(&rows, &system.bounds, &bodies).cholesky().unwrap().solve(&-rates);
        system.solve(&mut bodies);
        assert!((expected - DVector::from_row_slice(&system.impulses)).amax() < 1e-10);
        assert!(system.matrix.sparse.entries.len() < 8 * count, "the matrix is not sparse");
    }
}
