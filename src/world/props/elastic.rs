//! The properties of elastic solids, which `declare` adds to the table.

use super::builder::Declarations;
use super::types::*;
use super::{Prop, ShortNumber, Value};
use crate::geometry::{MAX_ELEMENTS, Mesher};
use crate::world::{Handle, Material, VertexEdits, Volume, World};

/// Poisson's ratio where the script gives none.
const DEFAULT_POISSON: f64 = 0.3;

/// At 0.5 the stiffness against a change of volume is infinite.
const MAX_POISSON: f64 = 0.499;

const ELASTICITY: BasicType<(f64, Option<f64>)> = BasicType::new(
    "a finite Young's modulus above 0, and a Poisson's ratio from 0 to 0.499",
    |value, _| match finite_numbers(value)?[..] {
        [young] if young > 0.0 => Some((young, None)),
        [young, poisson] if young > 0.0 && (0.0..=MAX_POISSON).contains(&poisson) => Some((young, Some(poisson))),
        _ => None,
    },
    |(young, poisson)| Value::list([young, poisson.unwrap_or(DEFAULT_POISSON)]),
);

fn with_elasticity(material: Material, elasticity: Option<(f64, Option<f64>)>) -> Material {
    let old = material.elasticity.map_or(DEFAULT_POISSON, |[_, poisson]| poisson);
    Material { elasticity: elasticity.map(|(young, poisson)| [young, poisson.unwrap_or(old)]), ..material }
}

/// Rounds up to two digits.
fn rounded_up(length: f64) -> f64 {
    let unit = libm::pow(10.0, libm::log10(length).floor() - 1.0);
    (length / unit).ceil() * unit
}

/// Gives the reason why a volume cannot be of this material.
fn check(world: &World, handle: Handle, material: Material) -> Result<(), String> {
    let volume = &world.volumes[handle];
    let needs_elements = volume.needs_elements(&material);
    if !needs_elements && material.cell == volume.material().cell {
        return Ok(());
    }
    let Some(mesher) = Mesher::new(&volume.shape) else {
        return Err("only a solid, a closed mesh or a flat shape with an inside can be elastic".into());
    };
    if let Some(count) = material.cell.map(|cell| mesher.element_count(cell)).filter(|&count| count > MAX_ELEMENTS) {
        let enough = ShortNumber(rounded_up(mesher.cell_for(MAX_ELEMENTS)));
        return Err(format!(
            "that would make about {} elements, and the most is {MAX_ELEMENTS}; a `cell` of {enough} would do",
            ShortNumber(count)
        ));
    }
    let ends_on_vertex = |link: &Handle| {
        world.links[*link].all_anchors().iter().any(|anchor| anchor.volume == Some(handle) && anchor.vertex.is_some())
    };
    if needs_elements && volume.is_soft() && volume.continuum().is_none() {
        Err("it is soft already, by its `spring` or its `envelope`".into())
    } else if needs_elements && volume.links.iter().any(ends_on_vertex) {
        Err("a link ends on one of the vertices that this replaces; set `cell` and `elasticity` first".into())
    } else {
        Ok(())
    }
}

pub(super) fn declare(props: &mut Vec<Prop>) {
    let table = &mut Declarations::<Volume>::new(props);
    table
        .add("cell", Optional(LENGTH), |v| v.continuum().map(|it| it.cell).or(v.material().cell))
        .set_checked(
            |world, handle, &cell| check(world, handle, Material { cell, ..world.volumes[handle].material() }),
            |world, handle, cell| {
                let volume = &mut world.volumes[handle];
                volume.set_material(Material { cell, ..volume.material() });
            },
        )
        .flushes_before_write(VertexEdits::Any)
        .doc(
            "m",
            "what gives about 1,600 elements",
            "The side of the near-cubic elements of an elastic solid. It can be set before or after `elasticity`. A new \
             value replaces the vertices, and undoes any deformation.",
            "cell vol(b) = 0.25;",
        );
    table
        .add("elasticity", Optional(ELASTICITY), |v| v.material().elasticity.map(|[young, ratio]| (young, Some(ratio))))
        .set_checked(
            |world, handle, &value| check(world, handle, with_elasticity(world.volumes[handle].material(), value)),
            |world, handle, value| {
                let volume = &mut world.volumes[handle];
                volume.set_material(with_elasticity(volume.material(), value));
            },
        )
        .flushes_before_write(VertexEdits::Any)
        .doc(
            "Pa, none",
            "none: it is rigid",
            "Makes a solid or a flat shape an elastic continuum, such as a beam or a rubber ball, with this Young's \
             modulus and Poisson's ratio (0.3 if left out). \
             Its vertices become the nodes of its elements, the inner ones included. Writing () makes it \
             rigid again, in its present shape.",
            "elasticity vol(b) = 1e5, 0.3;",
        );
    table
        .add("damping elastic", NOT_NEGATIVE, |v| v.material().damping_ratio)
        .set(|v, damping_ratio| v.set_material(Material { damping_ratio, ..v.material() }))
        .doc(
            "",
            "0",
            "Roughly the damping ratio of an elastic solid's slowest vibration, as its links hold it; 1 stops that \
             without overshoot. Faster vibrations die sooner. Travel and spin are left alone.",
            "damping elastic vol(b) = 0.05;",
        );
    table
        .add("plastic", Optional(NOT_NEGATIVE), |v| v.material().yield_strain)
        .set(|v, yield_strain| v.set_material(Material { yield_strain, ..v.material() }))
        .doc(
            "",
            "never",
            "The strain past which an elastic solid yields, and keeps its deformation. Its yield stress is this times \
             Young's modulus.",
            "plastic vol(b) = 0.02;",
        );
}
