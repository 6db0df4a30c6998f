//! Gives each floating primitive its plane for the frame, from a callback or from an image's waves.
//!
//! What a primitive displaces is added to the image's water around it, through the window that its plane is read through.
//! So the two trade energy. Both are taken for the middle of the frame, since a lag would feed the motion.

use super::{Fault, Host};
use crate::canvas::{Image, Window};
use crate::collision::Motion;
use crate::geometry::{Immersion, Waterline};
use crate::math::{Pose, Vec3};
use crate::world::props::Value;
use crate::world::props::types::{Type, WATERLINE};
use crate::world::{Bound, Fluid, Handle, Imprint, Switch, Volume, World};

/// The part of the displaced water that the image gets. All of it would lift a wide raft's own surface without end.
const SHARE: f64 = 0.4;
/// The raised water displaces more in turn; this many rounds settle that.
const ROUNDS: usize = 3;

/// The pose and the reach of each primitive. A soft volume is one.
fn primitives(volume: &Volume, pose: Pose) -> Vec<(Pose, f64)> {
    if volume.is_soft() {
        vec![(pose, if volume.can_turn() { volume.shape.reach } else { volume.reach() })]
    } else {
        volume.shape.primitives(pose).map(|(shape, pose)| (pose, shape.reach)).collect()
    }
}

pub(super) fn find_lines<H: Host>(host: &H) -> Result<(), H::Error> {
    let floating: Vec<Handle> = {
        let world = &host.sim().borrow().world;
        if world.fluids.is_empty() {
            return Ok(());
        }
        let needs_lines = |volume: &Volume| world.afloat(volume).is_some_and(|afloat| afloat.fluid.plane().is_none());
        world.volumes.active().filter(|(_, volume)| needs_lines(volume)).map(|entry| entry.0).collect()
    };
    floating.iter().try_for_each(|&volume| ask(host, volume))?;
    let world = &mut host.sim().borrow_mut().world;
    for round in 0..=ROUNDS {
        floating.iter().for_each(|&volume| _ = meet_waves(world, volume, round < ROUNDS));
    }
    floating.iter().for_each(|&volume| world.volumes.get_mut(volume).into_iter().for_each(|volume| volume.rest.wake()));
    Ok(())
}

/// An earlier call may have removed anything.
fn ask<H: Host>(host: &H, handle: Handle) -> Result<(), H::Error> {
    let question = |world: &World| {
        let volume = world.volumes.get(handle)?;
        let buoyancy = volume.buoyancy.as_deref()?;
        let Fluid { bound: Bound::Callback(closure), context, surface: None, .. } = world.fluids.get(buoyancy.fluid)?
        else {
            return None;
        };
        Some((
            buoyancy.fluid,
            closure.clone(),
            buoyancy.context.clone().or(context.clone()),
            primitives(volume, volume.pose()),
            volume.label(handle),
        ))
    };
    let Some((fluid, closure, context, parts, label)) = question(&host.sim().borrow().world) else { return Ok(()) };
    let mut lines = Vec::new();
    for (part, (pose, _)) in parts.into_iter().enumerate() {
        let answer = host.waterline(&closure, part, (handle, pose), context.as_ref())?;
        let line = WATERLINE.parse(&answer, &host.sim().borrow().world);
        if line.is_none() && !matches!(answer, Value::None | Value::Bool(false)) && answer.number() != Some(0.0) {
            let expected = WATERLINE.expects();
            return Err(host.fail(Fault::Unsolvable(format!("the plane of {fluid} gave {answer} for part {part} of {label}: expected {expected}; or (), false or 0 for no lift"))));
        }
        lines.push(line);
    }
    if let Some(buoyancy) =
        host.sim().borrow_mut().world.volumes.get_mut(handle).and_then(|volume| volume.buoyancy.as_mut())
    {
        buoyancy.lines = lines;
    }
    Ok(())
}

/// A fluid with the pixels per metre of its image, along x and z.
struct Pond<'a> {
    fluid: &'a Fluid,
    scales: [f64; 2],
}

impl Pond<'_> {
    fn window(&self, centre: Vec3, reach: f64) -> Window {
        let place = |axis: usize| (centre[2 * axis] + 0.5 * self.fluid.size[axis]) * self.scales[axis] - 0.5;
        Window { centre: [0, 1].map(place), radii: self.scales.map(|scale| (1.5 * reach * scale).max(3.0)) }
    }

    fn line(&self, image: &Image, centre: Vec3, reach: f64, lead: f64) -> Option<Waterline> {
        let [rise, along_x, along_z] =
            image.swell_in(&self.window(centre, reach), lead).map(|part| part * self.fluid.height);
        let normal = Vec3::new(-along_x * self.scales[0], 1.0, -along_z * self.scales[1]);
        Waterline::new(normal, -normal.dot(&Vec3::new(centre.x, self.fluid.level() + rise, centre.z)))
    }

    fn pour(&self, image: &mut Image, Imprint { centre, immersion }: &Imprint, reach: f64, sign: f64) {
        let (per_volume, arm) = (
            sign * SHARE * self.scales[0] * self.scales[1] / self.fluid.height,
            immersion.moment - centre * immersion.volume,
        );
        let amounts =
            [immersion.volume, arm.x * self.scales[0], arm.z * self.scales[1]].map(|amount| amount * per_volume);
        if amounts.iter().all(|amount| amount.abs() < 1e30) {
            image.raise(&self.window(*centre, reach), amounts);
        }
    }
}

/// Reads a volume's planes, and if it `presses`, brings its imprints up to date. The first ones raise no water.
fn meet_waves(world: &mut World, handle: Handle, presses: bool) -> Option<()> {
    let World { volumes, fluids, images, settings, .. } = world;
    let volume = volumes.get(handle)?;
    let mut buoyancy = volume.buoyancy.clone()?;
    let fluid = fluids.get(buoyancy.fluid)?;
    let image = images.get_mut(fluid.surface?)?;
    let pond =
        Pond { fluid, scales: [image.size().width as f64 / fluid.size[0], image.size().height as f64 / fluid.size[1]] };
    let (lead, is_rippling) = (0.5 * settings.dt(), settings.is_on(Switch::Dynamic) && settings.is_on(Switch::Image));
    let motion = Motion { pose: volume.pose(), speed: volume.speed, spin: volume.spin, acc: Vec3::zeros() };
    let middle = if volume.is_dynamic() { motion.after(lead).pose } else { motion.pose };
    let parts = primitives(volume, middle);
    buoyancy.lines = parts
        .iter()
        .map(|(pose, reach)| pond.line(image, pose.position, *reach, lead * f64::from(is_rippling)))
        .collect();
    if presses && is_rippling {
        let imprint = |((shape, pose), line): ((&crate::geometry::Shape, Pose), &Option<Waterline>)| {
            let pose = if volume.is_soft() { middle } else { pose };
            let immersion = line.map_or_else(Immersion::default, |line| match volume.is_soft() || volume.is_thin() {
                true => volume
                    .vertex_immersion(|index| volume.vertex_position(index) + volume.vertex_speed(index) * lead, &line),
                false => shape.immersion(pose, &line),
            });
            Imprint { centre: pose.position, immersion }
        };
        let imprints: Vec<Imprint> = volume.shape.primitives(middle).zip(&buoyancy.lines).map(imprint).collect();
        for ((old, new), (_, reach)) in buoyancy.imprints.iter().zip(&imprints).zip(parts) {
            pond.pour(image, old, reach, -1.0);
            pond.pour(image, new, reach, 1.0);
        }
        buoyancy.imprints = imprints;
    }
    volumes[handle].buoyancy = Some(buoyancy);
    Some(())
}
