//! [`Program::describe`] prints a constraint as formulas, with its time derivative, its Jacobian and its effective
//! mass.

use super::elaborate::AXES;
use super::inputs::{BodyQuantity, ProgramInput};
use super::program::{Program, ProgramRow};
use super::syntax::VariableKind;
use crate::expr::{Algebra, Graph, Node, Notation};

/// The effective mass has an entry for each pair of rows, and is left out beyond this many.
const MAX_ROWS_WITH_MASS: usize = 24;

/// A part of a line. Formulas are printed last, once it is known which subexpressions they share.
enum Fragment {
    Text(String),
    Formula(Node),
}

use Fragment::{Formula, Text};

impl Program {
    pub fn describe(&self) -> String {
        let (mut graph, mut lines) = (self.labeled.graph.clone(), Vec::<Vec<Fragment>>::new());
        let mut names: Vec<String> = self.labeled.input_labels.iter().map(|&input| self.name_of(input)).collect();
        let heading = |text: &str| vec![Text(format!("\n# {text}"))];
        let equation = |left: String, right: Node| vec![Text(left + " = "), Formula(right)];
        let between =
            |[value, low, high]: [Fragment; 3]| vec![low, Text(" <= ".into()), value, Text(" <= ".into()), high];
        let rows = || self.rows.iter().zip(1..);

        lines.push(heading("constraint"));
        lines.extend(rows().map(|(row, n)| equation(format!("C{n}"), row.head[0])));
        lines.push(heading("limits"));
        lines.extend(
            rows().map(|(row, n)| between([Text(format!("C{n}")), Formula(row.head[1]), Formula(row.head[2])])),
        );
        lines.extend(self.limit_nodes.as_chunks::<3>().0.iter().map(|limit| between(limit.map(Formula))));
        lines.push(heading("time derivative"));
        lines.extend(rows().map(|(row, n)| match row.is_velocity_level {
            true => vec![Text(format!("# C{n} is a velocity itself"))],
            false => equation(format!("dC{n}/dt"), row.head[3]),
        }));
        lines.push(heading("Jacobian: the factor of each velocity; the others are 0"));
        for (row, n) in rows() {
            for (body, term) in row.jacobian.iter().enumerate() {
                let entries = term.iter().zip(BodyQuantity::VELOCITIES).filter(|(node, _)| !graph.is_zero(**node));
                lines.extend(entries.map(|(&node, state)| {
                    equation(format!("J{n}[{}]", self.name_of(ProgramInput::Body(body, state))), node)
                }));
            }
        }
        lines.push(heading("effective mass: the inverse of the symmetric matrix K = J * inverse(M) * transpose(J)"));
        for (first, i) in rows().filter(|_| self.rows.len() <= MAX_ROWS_WITH_MASS) {
            for (second, j) in rows().skip(i - 1) {
                lines.push(equation(
                    format!("K[{i}, {j}]"),
                    self.inv_effective_mass([first, second], &mut graph, &mut names),
                ));
            }
        }
        if self.rows.len() > MAX_ROWS_WITH_MASS {
            lines.push(vec![Text(format!("# not written out for more than {MAX_ROWS_WITH_MASS} rows"))]);
        }

        let nodes: Vec<Node> = lines
            .iter()
            .flatten()
            .filter_map(|fragment| if let Formula(node) = fragment { Some(*node) } else { None })
            .collect();
        let mut prefix = String::from("t");
        while names
            .iter()
            .any(|name| name.strip_prefix(&prefix).is_some_and(|rest| rest.starts_with(|ch: char| ch.is_ascii_digit())))
        {
            prefix.push('_');
        }
        let notation = Notation::new(&graph, &nodes, &prefix, |number| names[number].clone());
        let written = |fragment: &Fragment| match fragment {
            Text(text) => text.clone(),
            Formula(node) => notation.text(*node).into(),
        };
        let parts = notation.definitions.iter().map(|[name, text]| format!("{name} = {text}"));
        let all = [format!("# bodies: {}", self.bodies.join(", "))].into_iter().chain(parts);
        all.chain(lines.iter().map(|line| line.iter().map(written).collect())).collect::<Vec<_>>().join("\n")
    }

    /// Returns the entry of K = J·M⁻¹·Jᵀ for two rows, where J is the Jacobian and M the mass matrix. The masses and
    /// inertias become further inputs of the graph, whose names are added to `names`.
    fn inv_effective_mass(
        &self,
        [first, second]: [&ProgramRow; 2],
        graph: &mut Graph,
        names: &mut Vec<String>,
    ) -> Node {
        let mut sum = graph.constant(0.0);
        for (body, (a, b)) in self.bodies.iter().zip(first.jacobian.iter().zip(&second.jacobian)) {
            let mut parts = vec![(graph.dot(&a[..3], &b[..3]), format!("{body}.mass"), true)];
            if self.dimensions == 2 {
                parts.push((graph.mul(a[5], b[5]), format!("{body}.inertia"), true));
            } else {
                let pairs = (0..3).flat_map(|i| (0..3).map(move |j| (i, j)));
                parts.extend(pairs.map(|(i, j)| {
                    (graph.mul(a[3 + i], b[3 + j]), format!("{body}.inverse_inertia.{}{}", AXES[i], AXES[j]), false)
                }));
            }
            for (product, name, divides) in parts {
                if !graph.is_zero(product) {
                    let number = names
                        .iter()
                        .position(|known| *known == name)
                        .unwrap_or_else(|| (names.push(name), names.len() - 1).1);
                    let factor = graph.input(number);
                    let part = if divides { graph.div(product, factor) } else { graph.mul(product, factor) };
                    sum = graph.add(sum, part);
                }
            }
        }
        sum
    }

    fn name_of(&self, input: ProgramInput) -> String {
        match input {
            ProgramInput::Time => "time".into(),
            ProgramInput::Slot(slot) => {
                let variable = &self.variables[self.variables.partition_point(|variable| variable.slots.end <= slot)];
                let (name, entry) = (&variable.name, slot - variable.slots.start);
                match variable.kind {
                    VariableKind::Scalar => name.clone(),
                    VariableKind::Vector | VariableKind::RowVector => format!("{name}.{}", AXES[entry]),
                    VariableKind::Matrix => {
                        format!("{name}.{}{}", AXES[entry / self.dimensions], AXES[entry % self.dimensions])
                    }
                }
            }
            ProgramInput::Body(body, state) => {
                let field = match state {
                    BodyQuantity::Position(axis) => format!("position.{}", AXES[axis]),
                    BodyQuantity::Velocity(axis) => format!("velocity.{}", AXES[axis]),
                    BodyQuantity::AngularVelocity(_) if self.dimensions == 2 => "angularVel".into(),
                    BodyQuantity::AngularVelocity(axis) => format!("angularVel.{}", AXES[axis]),
                    BodyQuantity::Angle => "rotation".into(),
                    BodyQuantity::Orientation([row, column]) => format!("rotation.{}{}", AXES[row], AXES[column]),
                };
                format!("{}.{field}", self.bodies[body])
            }
        }
    }
}
