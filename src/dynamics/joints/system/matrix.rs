//! [`RowMatrix`]: the matrix A = J·W·Jᵀ of a set of rows, and the products with J and with W·Jᵀ.
//!
//! Neighbouring rows on the same bodies form a block, and two blocks are coupled if they share a dynamic body. A *hub*,
//! which is a body with very many blocks, would couple them all and make A dense. So its total impulse y = Jᵀ·P stays
//! among the unknowns (Baraff 1996, "Linear-time dynamics using Lagrange multipliers"). With A₀ for the part of A that
//! the other bodies give, and J and W those of the hub, the system is
//!
//! ```text
//!   [ A₀    J·W ] [ P ]   [ b ]
//!   [ W·Jᵀ  −W  ] [ y ] = [ 0 ]
//! ```

use super::elimination::Neighbors;
use super::ldl::{BlockMatrix, MAX_BLOCK, Placement};
use crate::base::math::Vec3;
use crate::dynamics::joints::row::{JacobianTerm, Rows};
use crate::dynamics::rigid::Body;
use crate::dynamics::tuning::{DEGENERATE_ROW_FRACTION, MAX_COUPLED_BLOCKS, MIN_LINEAR_INV_MASS_FRACTION};
use std::ops::Range;

/// A linear and an angular vector, side by side.
type Spatial = [f64; 6];

#[inline(always)]
fn spatial(linear: &Vec3, angular: &Vec3) -> Spatial {
    [linear.x, linear.y, linear.z, angular.x, angular.y, angular.z]
}

/// The sums run over every other entry, so that the compiler can do both at once.
#[inline(always)]
fn dot(a: &Spatial, b: &Spatial) -> f64 {
    (a[0] * b[0] + a[2] * b[2] + a[4] * b[4]) + (a[1] * b[1] + a[3] * b[3] + a[5] * b[5])
}

/// The part of a block's Jacobian that belongs to one moving body.
#[derive(Clone, Debug)]
struct Incidence {
    body: usize,
    block: usize,
    rows: Range<usize>,
    /// The index of the first row's term, and the number of terms from there to the next row's.
    first_term: usize,
    stride: usize,
    /// Where its rows begin in `jacobians` and `responses`.
    start: usize,
}

impl Incidence {
    #[inline(always)]
    fn of<'a>(&self, all: &'a [Spatial]) -> &'a [Spatial] {
        &all[self.start..self.start + self.rows.len()]
    }
}

/// The entries of A that two incidences on the same body give.
#[derive(Clone, Debug)]
struct Coupling {
    incidences: [usize; 2],
    placement: Placement,
    /// Whether they lie in a block's own square, of which only the lower triangle is needed.
    is_diagonal: bool,
}

#[derive(Clone, Debug)]
struct Hub {
    body: usize,
    /// Where −W is.
    own: Placement,
    /// Each incidence on it, and where that one's J·W is.
    incidences: Vec<(usize, Placement)>,
}

/// The inverses of the mass that a row moves.
#[derive(Clone, Copy, Debug, Default)]
pub struct RowMass {
    /// The rate that a unit impulse gives the row.
    pub inv_effective: f64,
    /// The part of that which comes from translation.
    inv_linear: f64,
    /// What that rate would be if the world were not planar.
    inv_unrestricted: f64,
}

impl RowMass {
    /// The inverse mass without rotation, unless the row is purely angular. A long arm on a small body makes the full
    /// inverse effective mass huge, which says nothing of the load that the row will bear.
    pub fn linear_inv_mass(&self) -> f64 {
        if self.inv_linear > 0.0 {
            self.inv_linear.max(MIN_LINEAR_INV_MASS_FRACTION * self.inv_effective)
        } else {
            self.inv_effective
        }
    }

    /// Whether no body can follow the row, as with one along z in a planar world.
    pub fn is_degenerate(&self) -> bool {
        self.inv_effective <= DEGENERATE_ROW_FRACTION * self.inv_unrestricted
    }
}

#[derive(Clone, Debug)]
pub struct RowMatrix {
    /// The dynamic bodies, in ascending order.
    pub bodies: Vec<usize>,
    pub masses: Vec<RowMass>,
    /// Those on dynamic bodies in the order of the bodies, and then those on kinematic ones.
    incidences: Vec<Incidence>,
    dynamic_count: usize,
    couplings: Vec<Coupling>,
    hubs: Vec<Hub>,
    /// J and W·Jᵀ, incidence by incidence.
    jacobians: Vec<Spatial>,
    responses: Vec<Spatial>,
    /// For each term of the rows, its body and its place in `responses`, if that body is dynamic.
    response_of: Vec<Option<[u32; 2]>>,
    pub(super) sparse: BlockMatrix,
}

fn split_into_blocks(rows: &Rows) -> Vec<Range<usize>> {
    let bodies = |row: usize| rows.terms[rows.term_range(row)].iter().map(|term| term.body);
    let mut blocks: Vec<Range<usize>> = Vec::with_capacity(rows.rows.len());
    for row in 0..rows.rows.len() {
        match blocks.last_mut() {
            Some(block) if block.len() < MAX_BLOCK && bodies(block.start).eq(bodies(row)) => block.end += 1,
            _ => blocks.push(row..row + 1),
        }
    }
    blocks
}

fn find_incidences(blocks: &[Range<usize>], rows: &Rows, bodies: &[Body]) -> Vec<Incidence> {
    let mut incidences = Vec::with_capacity(2 * blocks.len());
    for (block, own) in blocks.iter().enumerate() {
        let terms = rows.term_range(own.start);
        for (first_term, body) in terms.clone().map(|term| (term, rows.terms[term].body)) {
            if bodies[body].is_dynamic() || bodies[body].is_kinematic {
                incidences.push(Incidence {
                    body,
                    block,
                    rows: own.clone(),
                    first_term,
                    stride: terms.len(),
                    start: 0,
                });
            }
        }
    }
    incidences.sort_by_key(|incidence| (!bodies[incidence.body].is_dynamic(), incidence.body));
    incidences.iter_mut().fold(0, |start, incidence| {
        incidence.start = start;
        start + incidence.rows.len()
    });
    incidences
}

impl RowMatrix {
    pub fn new(rows: &Rows, bodies: &[Body]) -> Self {
        let mut blocks = split_into_blocks(rows);
        let incidences = find_incidences(&blocks, rows, bodies);
        let dynamic_count = incidences.partition_point(|incidence| bodies[incidence.body].is_dynamic());
        let on_each_body = || incidences[..dynamic_count].chunk_by(|a, b| a.body == b.body);

        let (row_blocks, mut neighbors) = (blocks.len(), vec![Neighbors::new(); blocks.len()]);
        for on_body in on_each_body() {
            let own = || on_body.iter().map(|incidence| incidence.block as u32);
            if on_body.len() > MAX_COUPLED_BLOCKS {
                let (hub, start) = (blocks.len(), blocks[blocks.len() - 1].end);
                blocks.push(start..start + 6);
                own().for_each(|block| neighbors[block as usize].push(hub as u32));
                neighbors.push(own().collect());
            } else {
                own().for_each(|block| neighbors[block as usize].extend(own().filter(|&other| other != block)));
            }
        }
        for list in &mut neighbors {
            list.sort_unstable();
            list.dedup();
        }
        let sparse = BlockMatrix::new(&blocks, neighbors);

        let (mut couplings, mut hubs, mut first) = (Vec::with_capacity(2 * dynamic_count), Vec::new(), 0);
        for on_body in on_each_body() {
            let own = first..first + on_body.len();
            first = own.end;
            if on_body.len() > MAX_COUPLED_BLOCKS {
                let hub = row_blocks + hubs.len();
                let incidences = own.map(|index| (index, sparse.placement([incidences[index].block, hub]))).collect();
                hubs.push(Hub { body: on_body[0].body, own: sparse.placement([hub; 2]), incidences });
                continue;
            }
            for pair in own.clone().flat_map(|a| own.clone().map(move |b| [a, b])) {
                let [a, b] = [incidences[pair[0]].block, incidences[pair[1]].block];
                if a <= b {
                    couplings.push(Coupling {
                        incidences: pair,
                        placement: sparse.placement([a, b]),
                        is_diagonal: a == b,
                    });
                }
            }
        }

        let mut response_of = vec![None; rows.terms.len()];
        for Incidence { body, rows, first_term, stride, start, .. } in &incidences[..dynamic_count] {
            (0..rows.len())
                .for_each(|row| response_of[first_term + row * stride] = Some([*body as u32, (start + row) as u32]));
        }
        let length = incidences.last().map_or(0, |last| last.start + last.rows.len());
        Self {
            bodies: on_each_body().map(|on_body| on_body[0].body).collect(),
            masses: vec![RowMass::default(); rows.rows.len()],
            incidences,
            dynamic_count,
            couplings,
            hubs,
            jacobians: vec![[0.0; 6]; length],
            responses: vec![[0.0; 6]; length],
            response_of,
            sparse,
        }
    }

    /// The number of rows, and six more for each hub.
    pub(super) fn unknown_count(&self) -> usize {
        self.masses.len() + 6 * self.hubs.len()
    }

    /// Computes the entries from the present values of the rows that it was made for.
    pub(super) fn assemble(&mut self, rows: &Rows, bodies: &[Body]) {
        self.masses.fill(RowMass::default());
        for incidence in &self.incidences {
            let (body, own) = (&bodies[incidence.body], incidence.start..incidence.start + incidence.rows.len());
            let results = self.jacobians[own.clone()].iter_mut().zip(&mut self.responses[own]);
            for (row, ((jacobian, response), mass)) in results.zip(&mut self.masses[incidence.rows.clone()]).enumerate()
            {
                let JacobianTerm { linear, angular, .. } = &rows.terms[incidence.first_term + row * incidence.stride];
                let (velocity, angular_velocity) = (linear.component_mul(&body.inv_mass), body.inv_inertia * angular);
                (*jacobian, *response) = (spatial(linear, angular), spatial(&velocity, &angular_velocity));
                let inv_linear = linear.dot(&velocity);
                mass.inv_linear += inv_linear;
                mass.inv_effective += inv_linear + angular.dot(&angular_velocity);
                if body.inv_mass.z == 0.0 {
                    mass.inv_unrestricted +=
                        linear.norm_squared() * body.inv_mass.x + angular.norm_squared() * body.inv_inertia.m33;
                }
            }
        }
        let entries = &mut self.sparse.entries;
        entries.fill(0.0);
        for Coupling { incidences: [a, b], placement: Placement { start, strides }, is_diagonal } in &self.couplings {
            let jacobians = self.incidences[*b].of(&self.jacobians);
            for (row, response) in self.incidences[*a].of(&self.responses).iter().enumerate() {
                let columns = if *is_diagonal { &jacobians[..=row] } else { jacobians };
                for (column, jacobian) in columns.iter().enumerate() {
                    entries[start + row * strides[0] + column * strides[1]] += dot(response, jacobian);
                }
            }
        }
        for Hub { body, own, incidences } in &self.hubs {
            let mut add = |at: &Placement, row: usize, column: usize, value: f64| {
                entries[at.start + row * at.strides[0] + column * at.strides[1]] += value
            };
            for row in 0..3 {
                add(own, row, row, -bodies[*body].inv_mass[row]);
                (0..=row).for_each(|column| add(own, 3 + row, 3 + column, -bodies[*body].inv_inertia[(row, column)]));
            }
            for (incidence, placement) in incidences {
                for (row, response) in self.incidences[*incidence].of(&self.responses).iter().enumerate() {
                    response.iter().enumerate().for_each(|(column, &value)| add(placement, row, column, value));
                }
            }
        }
    }

    /// Computes J·v, with each row's explicit rate added.
    pub(super) fn rates(&self, rows: &Rows, bodies: &[Body], rates: &mut [f64]) {
        rates.iter_mut().zip(&rows.rows).for_each(|(rate, row)| *rate = row.explicit_rate);
        for incidence in &self.incidences {
            let body = &bodies[incidence.body];
            let velocity = spatial(&body.velocity, &body.angular_velocity);
            for (rate, jacobian) in rates[incidence.rows.clone()].iter_mut().zip(incidence.of(&self.jacobians)) {
                *rate += dot(jacobian, &velocity);
            }
        }
    }

    /// Adds W·Jᵀ·`impulses` to the velocities.
    pub(super) fn apply_impulses(&self, impulses: &[f64], bodies: &mut [Body]) {
        for incidence in &self.incidences[..self.dynamic_count] {
            let mut change = [0.0; 6];
            for (impulse, response) in impulses[incidence.rows.clone()].iter().zip(incidence.of(&self.responses)) {
                (0..6).for_each(|index| change[index] += response[index] * impulse);
            }
            add_to_velocities(&mut bodies[incidence.body], &change, 1.0);
        }
    }

    /// Applies an impulse to the one row that has these `terms`.
    pub(super) fn apply_impulse(&self, terms: Range<usize>, impulse: f64, bodies: &mut [Body]) {
        for &[body, response] in self.response_of[terms].iter().flatten() {
            add_to_velocities(&mut bodies[body as usize], &self.responses[response as usize], impulse);
        }
    }
}

#[inline(always)]
fn add_to_velocities(body: &mut Body, change: &Spatial, factor: f64) {
    body.velocity += Vec3::new(change[0], change[1], change[2]) * factor;
    body.angular_velocity += Vec3::new(change[3], change[4], change[5]) * factor;
}
