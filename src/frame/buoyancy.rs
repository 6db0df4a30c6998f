//! Couples floating volumes to fluids whose surface is not one fixed plane. [`find_waterlines`] gives each primitive
//! (a simple part of a volume) its waterline for the frame, from a callback or from the waves of an image.
//!
//! The waterline is a plane fitted to the image's heights within a window. The water that the primitive displaces is
//! added to the image through the same window, so the volume and the waves exchange energy in both directions. Both are
//! evaluated for the middle of the frame, since a lag between them would add energy.

use super::{FrameCallbacks, FrameError};
use crate::base::math::{Pose, Vec3};
use crate::canvas::{HeightWindow, Image};
use crate::collision::Motion;
use crate::geometry::{Immersion, Waterline};
use crate::world::props::Value;
use crate::world::props::types::{ValueType, WATERLINE};
use crate::world::{DisplacedWater, Fluid, FluidBoundary, Handle, Switch, Volume, World};

/// The part of the displaced water that the image gets. All of it would lift a wide raft's own surface without end.
const DISPLACED_FRACTION: f64 = 0.4;
/// The raised water displaces more in turn; this many rounds settle that.
const ROUNDS: usize = 3;

/// The pose and the bounding radius of each primitive. A soft volume counts as one primitive.
fn primitives(volume: &Volume, pose: Pose) -> Vec<(Pose, f64)> {
    if volume.is_soft() {
        vec![(pose, if volume.has_orientation() { volume.shape.bounding_radius } else { volume.bounding_radius() })]
    } else {
        volume.shape.primitives(pose).map(|(shape, pose)| (pose, shape.bounding_radius)).collect()
    }
}

pub(super) fn find_waterlines<H: FrameCallbacks>(callbacks: &H) -> Result<(), H::Error> {
    let handles: Vec<Handle> = {
        let world = &callbacks.sim().borrow().world;
        if world.fluids.is_empty() {
            return Ok(());
        }
        let needs_waterlines =
            |handle: &Handle| world.floating(*handle).is_some_and(|floating| floating.fluid.plane().is_none());
        world.components.buoyancy.owners().into_iter().filter(needs_waterlines).collect()
    };
    handles.iter().try_for_each(|&volume| query_plane_callback(callbacks, volume))?;
    let world = &mut callbacks.sim().borrow_mut().world;
    for round in 0..=ROUNDS {
        handles.iter().for_each(|&volume| _ = couple_with_waves(world, volume, round < ROUNDS));
    }
    handles.iter().for_each(|&volume| world.volumes.get_mut(volume).into_iter().for_each(|volume| volume.sleep.wake()));
    Ok(())
}

/// Asks the plane callback for each primitive. Any call may remove objects, so every lookup is checked.
fn query_plane_callback<H: FrameCallbacks>(callbacks: &H, handle: Handle) -> Result<(), H::Error> {
    let question = |world: &World| {
        let volume = world.volumes.get(handle)?;
        let buoyancy = world.components.buoyancy.get(handle)?;
        let Fluid { boundary: FluidBoundary::Callback(closure), context, surface: None, .. } =
            world.fluids.get(buoyancy.fluid)?
        else {
            return None;
        };
        Some((
            buoyancy.fluid,
            closure.clone(),
            buoyancy.context.clone().or(context.clone()),
            primitives(volume, volume.pose()),
            world.label(handle),
        ))
    };
    let Some((fluid, closure, context, parts, label)) = question(&callbacks.sim().borrow().world) else {
        return Ok(());
    };
    let mut waterlines = Vec::new();
    for (part, (pose, _)) in parts.into_iter().enumerate() {
        let answer = callbacks.waterline(&closure, part, (handle, pose), context.as_ref())?;
        let waterline = WATERLINE.parse(&answer, &callbacks.sim().borrow().world);
        if waterline.is_none() && !matches!(answer, Value::None | Value::Bool(false)) && answer.number() != Some(0.0) {
            let expected = WATERLINE.expects();
            return Err(callbacks.fail(FrameError::Unsolvable(format!("the plane of {fluid} gave {answer} for part {part} of {label}: expected {expected}; or (), false or 0 for no lift"))));
        }
        waterlines.push(waterline);
    }
    if let Some(buoyancy) = callbacks.sim().borrow_mut().world.components.buoyancy.get_mut(handle) {
        buoyancy.waterlines = waterlines;
    }
    Ok(())
}

/// A fluid whose surface is an image. `scales` are the image's pixels per metre along x and z.
struct WaveSurface<'a> {
    fluid: &'a Fluid,
    scales: [f64; 2],
}

impl WaveSurface<'_> {
    fn window(&self, center: Vec3, radius: f64) -> HeightWindow {
        let pixel = |axis: usize| (center[2 * axis] + 0.5 * self.fluid.size[axis]) * self.scales[axis] - 0.5;
        HeightWindow { center: [0, 1].map(pixel), radii: self.scales.map(|scale| (1.5 * radius * scale).max(3.0)) }
    }

    fn waterline(&self, image: &Image, center: Vec3, radius: f64, lead: f64) -> Option<Waterline> {
        let [rise, along_x, along_z] =
            image.fit_height(&self.window(center, radius), lead).map(|part| part * self.fluid.height);
        let normal = Vec3::new(-along_x * self.scales[0], 1.0, -along_z * self.scales[1]);
        Waterline::new(normal, -normal.dot(&Vec3::new(center.x, self.fluid.level() + rise, center.z)))
    }

    fn add_displaced_water(
        &self,
        image: &mut Image,
        DisplacedWater { center, immersion }: &DisplacedWater,
        radius: f64,
        sign: f64,
    ) {
        let (per_volume, arm) = (
            sign * DISPLACED_FRACTION * self.scales[0] * self.scales[1] / self.fluid.height,
            immersion.moment - center * immersion.volume,
        );
        let amounts =
            [immersion.volume, arm.x * self.scales[0], arm.z * self.scales[1]].map(|amount| amount * per_volume);
        if amounts.iter().all(|amount| amount.abs() < 1e30) {
            image.add_height(&self.window(*center, radius), amounts);
        }
    }
}

/// Fits a volume's waterlines to the waves. With `displaces_water`, it also replaces the water that the volume last
/// added to the image by what it displaces now. The first time adds none, so a volume that starts afloat makes no wave.
fn couple_with_waves(world: &mut World, handle: Handle, displaces_water: bool) -> Option<()> {
    let World { volumes, components, fluids, images, settings, .. } = world;
    let volume = volumes.get(handle)?;
    let buoyancy = components.buoyancy.get_mut(handle)?;
    let fluid = fluids.get(buoyancy.fluid)?;
    let image = images.get_mut(fluid.surface?)?;
    let surface = WaveSurface {
        fluid,
        scales: [image.size().width as f64 / fluid.size[0], image.size().height as f64 / fluid.size[1]],
    };
    let (lead, is_rippling) = (0.5 * settings.dt(), settings.is_on(Switch::Dynamic) && settings.is_on(Switch::Image));
    let motion = Motion {
        pose: volume.pose(),
        velocity: volume.velocity,
        angular_velocity: volume.angular_velocity,
        acc: Vec3::zeros(),
    };
    let middle = if volume.is_dynamic() { motion.after(lead).pose } else { motion.pose };
    let parts = primitives(volume, middle);
    buoyancy.waterlines = parts
        .iter()
        .map(|(pose, radius)| surface.waterline(image, pose.position, *radius, lead * f64::from(is_rippling)))
        .collect();
    if displaces_water && is_rippling {
        let displaced = |((shape, pose), waterline): ((&crate::geometry::Shape, Pose), &Option<Waterline>)| {
            let pose = if volume.is_soft() { middle } else { pose };
            let immersion =
                waterline.map_or_else(Immersion::default, |waterline| match volume.is_soft() || volume.is_thin() {
                    true => volume.vertex_immersion(
                        |index| volume.vertex_position(index) + volume.vertex_velocity(index) * lead,
                        &waterline,
                    ),
                    false => shape.immersion(pose, &waterline),
                });
            DisplacedWater { center: pose.position, immersion }
        };
        let displaced_water: Vec<DisplacedWater> =
            volume.shape.primitives(middle).zip(&buoyancy.waterlines).map(displaced).collect();
        for ((old, new), (_, radius)) in buoyancy.displaced_water.iter().zip(&displaced_water).zip(parts) {
            surface.add_displaced_water(image, old, radius, -1.0);
            surface.add_displaced_water(image, new, radius, 1.0);
        }
        buoyancy.displaced_water = displaced_water;
    }

    Some(())
}
