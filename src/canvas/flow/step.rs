//! [`Image::step_flow`] advances an image's flow by a frame, and carries the colours.

use super::super::{Image, Layer, Plane};
use super::boundary::Pins;
use super::carry::{Load, carry};
use super::departures::Departures;
use super::layout::Layout;
use super::solver::Solver;
use super::state::{Cache, Flow, Readings};
use super::walls::Walls;
use crate::base::interrupt::{Interrupt, Interrupted};
use std::sync::Arc;

impl Image {
    pub fn step_flow(&mut self, dt: f64, min_steps: u32, interrupt: &Interrupt) -> Result<(), Interrupted> {
        let solved = if self.flow.is_dynamic { self.solve_flow(dt, min_steps, interrupt)? } else { None };
        let (size, border, dynamic, pin) = (self.size(), self.border, self.dynamic(), self.pin().clone());
        let is_sealed = self.flow.solver.as_ref().is_some_and(|solver| solver.is_sealed());
        let Flow { is_dynamic, written, pending, balances, cache: Cache { copies, walls, steady }, .. } =
            &mut self.flow;
        let departures = match &solved {
            Some(departures) => departures,
            None if *is_dynamic || pending.iter().all(Plane::is_zero) => return Ok(()),
            None => {
                steady.take_if(|(made_for, departures)| *made_for != dt || departures.layout.border != border);
                let slowed = |flow: &Plane| {
                    Plane::zip([flow, &pin], |[flow, pin]| if pin < 1.0 { flow * (1.0 - pin) } else { flow })
                };
                let find = || Departures::of_steady_flow(&pending.each_ref().map(slowed), size, border, dt as f32);
                &steady.get_or_insert_with(|| (dt, find())).1
            }
        };
        walls.take_if(|(made_for, _)| *made_for != border);
        let (_, walls) = walls.get_or_insert_with(|| (border, Walls::new(size, border, Pins { pin: &pin, written })));
        let load = Load {
            channels: &mut self.channels,
            are_dynamic: [0, 1, 2, 3].map(|channel| dynamic.contains(channel)),
            pin: &pin,
            walls: walls.as_ref(),
            balances: is_sealed.then_some(balances),
        };
        carry(load, departures, copies);
        Ok(())
    }

    fn solve_flow(
        &mut self,
        dt: f64,
        min_steps: u32,
        interrupt: &Interrupt,
    ) -> Result<Option<Departures>, Interrupted> {
        let layout = Layout::new(self.size(), self.cell(), self.border);
        if self.flow.solver.as_ref().is_some_and(|solver| solver.layout != layout) {
            self.drop_solver();
        }
        let (pin, buoyancy) = (self.pin().clone(), (self.flow.settings.rise != 0.0).then(|| self.visible_brightness()));
        let Flow { settings, written, pending, force, solver, is_replaced, have_pins_changed, readings, .. } =
            &mut self.flow;
        let pins = Pins { pin: &pin, written };
        let has_stale_pins = std::mem::take(have_pins_changed) && solver.is_some();
        let solver = Arc::make_mut(solver.get_or_insert_with(|| Arc::new(Solver::new(layout, pins))));
        if has_stale_pins {
            solver.set_pins(pins);
        }
        if std::mem::take(is_replaced) {
            solver.clear();
        }
        *readings = Readings::default();
        solver.add_velocity(&std::mem::take(pending));
        solver.set_force(force);
        solver.set_buoyancy(buoyancy.as_ref());
        solver.advance(dt, min_steps, *settings, pins, interrupt)
    }

    /// Returns the brightness times the alpha of each pixel.
    fn visible_brightness(&self) -> Plane {
        let [[r, dr], [g, dg], [b, db], [a, da]] = [0, 1, 2, 3].map(|channel| self.terms(Layer::Color, channel));
        Plane::zip([r, dr, g, dg, b, db, a, da], |[r, dr, g, dg, b, db, a, da]| {
            ((r + dr) + (g + dg) + (b + db)) * (1.0 / 3.0) * (a + da).clamp(0.0, 1.0)
        })
    }
}
