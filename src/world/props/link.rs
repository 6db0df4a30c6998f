//! The properties of links.

use super::Prop;
use super::builder::Declarations;
use super::types::*;
use crate::world::{Link, LinkKind, Spring};

fn spring(link: &Link) -> Option<&Spring> {
    let LinkKind::Spring(spring) = &link.kind;
    Some(spring)
}

fn edit_spring(link: &mut Link, edit: impl FnOnce(&mut Spring)) {
    let LinkKind::Spring(spring) = &mut link.kind;
    edit(spring);
}

pub(super) fn declare(props: &mut Vec<Prop>) {
    let table = &mut Declarations::<Link>::new(props);
    table
        .add_in_world("stiffness", NOT_NEGATIVE, |link, _| Some(spring(link)?.stiffness))
        .set(|link, stiffness| edit_spring(link, |spring| spring.stiffness = stiffness))
        .doc("N/m", "100", "How hard a spring pulls for each metre of stretch.", "stiffness link(s) = 250;");
    table
        .add_in_world("damping", MAGNITUDE, |link, _| Some(spring(link)?.damping))
        .set(|link, damping| edit_spring(link, |spring| spring.damping = damping))
        .doc("N·s/m", "0", "How hard a spring resists a change of its length. The sign is ignored.", "s.damping = 2;");
    table
        .add_in_world("length", NOT_NEGATIVE, |link, _| Some(spring(link)?.length))
        .set(|link, length| edit_spring(link, |spring| spring.length = length))
        .doc("m", "as it was made", "The length at which a spring is at rest.", "s.length = 0.5;");
    table.add("force", NUMBER, |link| link.force).doc(
        "N",
        "",
        "The length of its mean reaction over the last frame.",
        "print(s.force);",
    );
    table.add_in_world("error", NUMBER, |link, world| Some(link.error(world))).doc(
        "m",
        "",
        "How far it is from what it asks for.",
        "print(s.error);",
    );
}
