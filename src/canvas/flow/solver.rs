//! The [`Solver`] of the incompressible Navier–Stokes equations, with density 1. The entry is [`Solver::advance`].
//!
//! ```text
//! Du/Dt = −∇p + ν·∇²u − γ·u + f,    ∇·u = 0
//! ```
//!
//! Here u is the velocity, D/Dt its rate of change along the path of a parcel of fluid, p the pressure, ν the viscosity,
//! γ the damping and f the force. A step follows each path back to its departure point, and integrates the forces along
//! it to the second order (Xiu and Karniadakis 2001, "A semi-Lagrangian high-order method for Navier–Stokes equations").
//! `step_weights.rs` has the rule. Viscosity is implicit. The last step's pressure acts first, and a projection corrects
//! it, in the rotational form (Guermond, Minev and Shen 2006, "An overview of projection methods for incompressible
//! flows").

use super::super::grid::{Ghosts, Grid, greatest, sum};
use super::super::interpolation::{Filter, resample};
use super::super::{Border, MAX_VALUE, Plane, Size};
use super::backflow::limit_backflow;
use super::boundary::{Boundary, Diffusion, Drag, Pins};
use super::departures::Departures;
use super::forces::{self, Forces};
use super::layout::Layout;
use super::multigrid::Multigrid;
use super::step_weights::StepWeights;
use crate::base::interrupt::{Interrupt, Interrupted};

/// The greatest angle in radians, or stretch, by which the fastest eddy may turn the fluid in one step.
const MAX_TURN: f64 = 0.3;
/// The most steps that a frame takes of its own accord.
const MAX_STEPS: u32 = 16;
/// A step that turns the fluid further than this is of the first order, which loses detail but is stable at any speed
/// (Stam 1999, "Stable fluids").
const MAX_ACCURATE_TURN: f64 = 1.0;
/// The solvers stop at a correction that is this fraction of the velocity.
const PRESSURE_TOLERANCE: f64 = 1e-3;
const VISCOSITY_TOLERANCE: f64 = 1e-4;
/// The greatest ν·dt in cells². It stills a grid of 512 cells within a step or two, and `f32` could resolve no more.
const MAX_DIFFUSION: f32 = 1e5;
/// Slower fluid, in pixels a second, is at rest, and then costs nothing.
const MIN_SPEED: f32 = 1e-6;

/// The fluid's own constants.
#[derive(Clone, Copy, Debug, Default)]
pub struct FlowSettings {
    pub viscosity: f64,
    pub damping: f64,
    pub swirl: f64,
    pub rise: f64,
}

/// What follows from the walls alone.
#[derive(Clone, Debug)]
struct Equations {
    boundary: Boundary,
    pressure: Multigrid,
    forced_divergence: Option<Grid>,
    diffusion: Option<[Diffusion; 2]>,
    /// The solvers of `diffusion`, and the ν·dt for which they were made.
    viscosity: Option<(f32, [Multigrid; 2])>,
}

impl Equations {
    fn new(layout: Layout, pins: Pins) -> Self {
        let boundary = Boundary::new(layout, pins);
        let couplings = boundary.pressure_couplings();
        let (pressure, forced_divergence) = (Multigrid::new(&couplings, 1.0), boundary.forced_divergence(&couplings));
        Self { boundary, pressure, forced_divergence, diffusion: None, viscosity: None }
    }
}

#[derive(Clone, Debug)]
pub(super) struct Solver {
    pub layout: Layout,
    pub velocity: [Grid; 2],
    pub pressure: Grid,
    /// The acceleration of each parcel, without damping.
    acceleration: [Grid; 2],
    /// How many seconds ago that acceleration held. This is `None` before the first step.
    lag: Option<f64>,
    equations: Equations,
    forces: Forces,
    /// Whether the velocity was changed from outside, so that it may not be incompressible.
    needs_projection: bool,
    work: Workspace,
}

#[derive(Clone, Debug)]
struct Workspace {
    /// The offset in cells from each cell's centre to its departure point.
    offsets: [Grid; 2],
    /// Minus the path over the step of the parcel that starts at each cell's centre.
    paths: [Grid; 2],
    /// Offsets for the centres or for either kind of face.
    any_offsets: [Grid; 2],
    /// The velocity at each face's departure point.
    carried: [Grid; 2],
    /// The velocity after all that is explicit.
    predicted: [Grid; 2],
    convergence: Grid,
    /// The correction of the pressure, times the step's `gain`.
    impulse: Grid,
}

impl Solver {
    pub fn new(layout: Layout, pins: Pins) -> Self {
        let faces = || [0, 1].map(|axis| layout.face_grid(axis));
        let cells = || Grid::new(layout.cells, layout.pressure_ghosts());
        let corners = Size { width: layout.faces(0).width, height: layout.faces(1).height };
        let work = Workspace {
            offsets: layout.center_velocity_grids(),
            paths: layout.center_velocity_grids(),
            any_offsets: [(); 2].map(|()| Grid::new(corners, [Ghosts::Extend; 2])),
            carried: faces(),
            predicted: faces(),
            convergence: cells(),
            impulse: cells(),
        };
        Self {
            layout,
            velocity: faces(),
            pressure: cells(),
            acceleration: faces(),
            lag: None,
            equations: Equations::new(layout, pins),
            forces: Forces::default(),
            needs_projection: true,
            work,
        }
    }

    pub fn set_pins(&mut self, pins: Pins) {
        (self.equations, self.needs_projection) = (Equations::new(self.layout, pins), true);
    }

    /// Whether it is certain that no fluid enters or leaves.
    pub fn is_sealed(&self) -> bool {
        self.layout.border != Border::Free && !self.equations.boundary.drives_flow
    }

    /// Brings the fluid to rest.
    pub fn clear(&mut self) {
        self.velocity.iter_mut().for_each(Grid::clear);
        self.forget_last_step();
        self.needs_projection = true;
    }

    fn forget_last_step(&mut self) {
        self.acceleration.iter_mut().chain([&mut self.pressure]).for_each(Grid::clear);
        self.lag = None;
    }

    /// Adds a velocity that is given for each pixel.
    pub fn add_velocity(&mut self, added: &[Plane; 2]) {
        for (axis, plane) in added.iter().enumerate().filter(|(_, plane)| !plane.is_zero()) {
            self.velocity[axis].fill([self.layout.to_faces(plane, axis).here()], |old, [added]| old + added);
            self.needs_projection = true;
        }
    }

    /// Sets the force on each pixel, which lasts through a frame.
    pub fn set_force(&mut self, force: &[Plane; 2]) {
        // The acceleration jumps with the force. The rule would otherwise spread that jump over several steps.
        self.forces.set(self.layout, force, &mut self.acceleration);
    }

    /// Sets the upward acceleration of each pixel, which moves with the fluid through a frame.
    pub fn set_buoyancy(&mut self, buoyancy: Option<&Plane>) {
        self.forces.buoyancy = buoyancy.filter(|plane| !plane.is_zero()).map(|plane| self.layout.to_cells(plane));
    }

    /// Advances by a frame. Returns where each point's fluid came from, unless it is all at rest.
    pub fn advance(
        &mut self,
        dt: f64,
        min_steps: u32,
        settings: FlowSettings,
        pins: Pins,
        interrupt: &Interrupt,
    ) -> Result<Option<Departures>, Interrupted> {
        if std::mem::take(&mut self.needs_projection) {
            // This is apart from the step, or the pressure of a sudden push would be taken to last.
            self.project();
        }
        if self.squared_speeds() == 0.0 && self.forces.are_zero() && !self.equations.boundary.drives_flow {
            if self.lag.is_some() {
                self.forget_last_step();
            }
            return Ok(None);
        }
        let turn = self.turn_rate() * dt;
        let steps = ((turn / MAX_TURN).ceil() as u32).clamp(1, MAX_STEPS).max(min_steps);
        let mut departures: Option<Departures> = None;
        for _ in 0..steps {
            interrupt.check()?;
            let is_accurate = turn / f64::from(steps) <= MAX_ACCURATE_TURN;
            if !is_accurate {
                self.forget_last_step();
            }
            self.step(dt / f64::from(steps), if is_accurate { Filter::Cubic } else { Filter::Linear }, settings, pins);
            departures = Some(match departures {
                Some(earlier) => earlier.followed_by(&self.work.offsets),
                None => Departures { layout: self.layout, offsets: self.work.offsets.clone() },
            });
        }
        Ok(departures)
    }

    fn squared_speeds(&self) -> f64 {
        self.velocity.iter().map(|grid| sum(grid.size, [grid.here()], |[speed]| speed * speed)).sum()
    }

    /// Returns the greatest eigenvalue of the velocity's gradient, in 1/s. It is zero for pure shear, in which paths are
    /// straight and easy to follow.
    fn turn_rate(&self) -> f64 {
        let ([u, v], [width, height]) = (&self.velocity, self.layout.spacing());
        let (stretch_scale, shear_scale) = (1.0 / (width * width), 0.25 / (width * height));
        let inputs = [u.here(), u.at([1, 0]), u.at([0, -1]), u.at([0, 1]), v.at([-1, 0]), v.at([1, 0])];
        let squared = greatest(self.layout.cells, inputs, |[u, u_right, u_up, u_down, v_left, v_right]| {
            ((u_right - u) * (u_right - u) * stretch_scale + (u_down - u_up) * (v_right - v_left) * shear_scale).abs()
        });
        f64::from(squared).sqrt()
    }

    fn step(&mut self, dt: f64, filter: Filter, settings: FlowSettings, pins: Pins) {
        let spacing = self.layout.spacing();
        let cell_area = f64::from(spacing[0] * spacing[1]);
        let weights = StepWeights::new(dt, self.lag, settings.damping, settings.viscosity * dt / cell_area);
        self.lag = Some(weights.lag);
        if self.layout.border == Border::Free {
            limit_backflow(self.layout, &mut self.velocity, pins.written, weights.dt);
        }
        self.find_departures(&weights);
        self.predict(&weights, filter);
        let Workspace { carried, predicted, offsets, .. } = &mut self.work;
        self.forces.apply(offsets, predicted, settings.rise as f32, weights.gain);
        forces::confine_vorticity(self.layout, carried, predicted, settings.swirl as f32 * weights.gain);
        let viscosity = (settings.viscosity as f32).min(MAX_DIFFUSION * spacing[0] * spacing[1] / weights.gain);
        self.diffuse(viscosity * weights.gain, pins);
        for (velocity, Drag { rate, target }) in
            self.velocity.iter_mut().zip(self.equations.boundary.drag.iter().flatten())
        {
            velocity.fill([rate.here(), target.here()], |u, [rate, target]| {
                target + (u - target) / (1.0 + rate * weights.gain)
            });
        }
        self.project();
        let (Workspace { convergence, impulse, .. }, per_gain) = (&self.work, 1.0 / weights.gain);
        // With an open edge the whole rotational term would be on the verge of instability.
        let rotational = viscosity * if self.layout.border == Border::Free { 0.5 } else { 1.0 };
        self.pressure.fill([impulse.here(), convergence.here()], |p, [impulse, convergence]| {
            p + impulse * per_gain + rotational * convergence
        });
        let of_new = weights.of_carried + weights.of_explicit;
        for (axis, acceleration) in self.acceleration.iter_mut().enumerate() {
            acceleration.fill([self.velocity[axis].here()], |partial, [new]| partial + of_new * new);
            self.equations.boundary.clear(axis, acceleration);
        }
    }

    /// Finds each centre's offset d from d = −path(x + d), by two iterations. Unlike a velocity that is extrapolated in
    /// time, this holds for a moving observer too, so a fast wind carries small eddies well.
    fn find_departures(&mut self, &StepWeights { dt, mean, lead, .. }: &StepWeights) {
        let Workspace { offsets, paths, any_offsets, .. } = &mut self.work;
        for (axis, spacing) in self.layout.spacing().into_iter().enumerate() {
            let (u, a, scale) = (&self.velocity[axis], &self.acceleration[axis], -0.5 * dt / spacing);
            paths[axis].fill([u.here(), u.along(axis, 1), a.here(), a.along(axis, 1)], |_, [u, next_u, a, next_a]| {
                scale * (mean * (u + next_u) + lead * (a + next_a))
            });
            // In a steady flow, a parcel that ends here was slower by as much as one that starts here will be faster.
            offsets[axis].fill([u.here(), u.along(axis, 1), paths[axis].here()], |_, [u, next_u, path]| {
                2.0 * scale * (u + next_u) - path
            });
        }
        resample(Filter::Linear, &paths.each_ref(), offsets.each_ref().map(Grid::here), &mut any_offsets.each_mut());
        resample(Filter::Linear, &paths.each_ref(), any_offsets.each_ref().map(Grid::here), &mut offsets.each_mut());
    }

    /// Carries the velocity and the acceleration to each face, and adds the last step's pressure. The acceleration is left
    /// with those of its terms that do not depend on the new velocity.
    fn predict(&mut self, weights: &StepWeights, filter: Filter) {
        let &StepWeights { keep, history, gain, of_carried, of_explicit, .. } = weights;
        let Workspace { offsets, any_offsets, carried, predicted, .. } = &mut self.work;
        for (axis, spacing) in self.layout.spacing().into_iter().enumerate() {
            for (on_faces, offsets) in any_offsets.iter_mut().zip(&*offsets) {
                on_faces.fill([offsets.along(axis, -1), offsets.here()], |_, [before, after]| 0.5 * (before + after));
            }
            let sources = [&self.velocity[axis], &self.acceleration[axis]];
            resample(
                filter,
                &sources,
                any_offsets.each_ref().map(Grid::here),
                &mut [&mut carried[axis], &mut predicted[axis]],
            );
            self.acceleration[axis].fill([carried[axis].here(), predicted[axis].here()], |_, [u, a]| {
                -of_carried * (keep * u) - of_explicit * (keep * u + history * a)
            });
            let push = gain / spacing;
            predicted[axis].fill(
                [carried[axis].here(), self.pressure.along(axis, -1), self.pressure.here()],
                |a, [u, before, after]| keep * u + history * a - push * (after - before),
            );
        }
    }

    /// Sets the velocity u from (1 − `amount`·∇²)·u = the predicted velocity.
    fn diffuse(&mut self, amount: f32, pins: Pins) {
        if amount == 0.0 {
            return std::mem::swap(&mut self.velocity, &mut self.work.predicted);
        }
        let scale = self.squared_speeds();
        let Equations { boundary, diffusion, viscosity, .. } = &mut self.equations;
        let diffusion = diffusion.get_or_insert_with(|| [0, 1].map(|axis| boundary.diffusion(axis, pins)));
        viscosity.take_if(|(made_for, _)| *made_for != amount);
        let make = || (amount, diffusion.each_ref().map(|it| Multigrid::new(&it.couplings, amount)));
        for (axis, solver) in viscosity.get_or_insert_with(make).1.iter_mut().enumerate() {
            let predicted = &mut self.work.predicted[axis];
            // Under stiff viscosity the old velocity is the better start.
            if solver.is_mass_dominant() {
                self.velocity[axis].values.copy_from_slice(&predicted.values);
            }
            diffusion[axis].make_right_side(predicted, amount);
            solver.solve(&mut self.velocity[axis], predicted, VISCOSITY_TOLERANCE, scale);
        }
    }

    /// Makes the velocity incompressible, by taking away the gradient of `impulse`.
    fn project(&mut self) {
        (0..2).for_each(|axis| self.equations.boundary.impose(axis, &mut self.velocity[axis]));
        let (scale, per_spacing) = (self.squared_speeds(), self.layout.spacing().map(f32::recip));
        let (Workspace { convergence, impulse, .. }, [u, v]) = (&mut self.work, &self.velocity);
        convergence.fill([u.here(), u.at([1, 0]), v.here(), v.at([0, 1])], |_, [left, right, top, bottom]| {
            (left - right) * per_spacing[0] + (top - bottom) * per_spacing[1]
        });
        if let Some(forced) = &self.equations.forced_divergence {
            convergence.fill([forced.here()], |convergence, [forced]| convergence + forced);
        }
        impulse.clear();
        self.equations.pressure.solve(impulse, convergence, PRESSURE_TOLERANCE, scale);
        for (axis, velocity) in self.velocity.iter_mut().enumerate() {
            let per_spacing = per_spacing[axis];
            velocity.fill([impulse.along(axis, -1), impulse.here()], |u, [before, after]| {
                let u = u - (after - before) * per_spacing;
                if u.abs() >= MIN_SPEED { u.clamp(-MAX_VALUE as f32, MAX_VALUE as f32) } else { 0.0 }
            });
            self.equations.boundary.impose(axis, velocity);
        }
    }
}
