//! A constraint and what was derived from it, as mathematics.

use super::elaborate::AXES;
use super::program::{Input, Program, Row, State};
use crate::expr::{Algebra, Graph, Node, Notation};

/// The effective mass has an entry for each pair of rows, and is left out beyond this many.
const MOST_ROWS_WITH_MASS: usize = 24;

/// A piece of a line.
enum Piece {
    Text(String),
    Formula(Node),
}

use Piece::{Formula, Text};

impl Program {
    pub fn describe(&self) -> String {
        let (mut graph, mut lines) = (self.sheet.graph.clone(), Vec::<Vec<Piece>>::new());
        let mut names: Vec<String> = self.sheet.meanings.iter().map(|&input| self.name_of(input)).collect();
        let heading = |text: &str| vec![Text(format!("\n# {text}"))];
        let equation = |left: String, right: Node| vec![Text(left + " = "), Formula(right)];
        let between = |[value, low, high]: [Piece; 3]| vec![low, Text(" <= ".into()), value, Text(" <= ".into()), high];
        let rows = || self.rows.iter().zip(1..);

        lines.push(heading("constraint"));
        lines.extend(rows().map(|(row, n)| equation(format!("C{n}"), row.head[0])));
        lines.push(heading("limits"));
        lines.extend(
            rows().map(|(row, n)| between([Text(format!("C{n}")), Formula(row.head[1]), Formula(row.head[2])])),
        );
        lines.extend(self.limit_nodes.as_chunks::<3>().0.iter().map(|limit| between(limit.map(Formula))));
        lines.push(heading("time derivative"));
        lines.extend(rows().map(|(row, n)| match row.holds_speeds {
            true => vec![Text(format!("# C{n} is a velocity itself"))],
            false => equation(format!("dC{n}/dt"), row.head[3]),
        }));
        lines.push(heading("Jacobian: the factor of each velocity; the others are 0"));
        for (row, n) in rows() {
            for (body, term) in row.jacobian.iter().enumerate() {
                let entries = term.iter().zip(State::FREEDOMS).filter(|(node, _)| !graph.is_zero(**node));
                lines.extend(
                    entries.map(|(&node, state)| {
                        equation(format!("J{n}[{}]", self.name_of(Input::Body(body, state))), node)
                    }),
                );
            }
        }
        lines.push(heading("effective mass: the inverse of the symmetric matrix K = J * inverse(M) * transpose(J)"));
        for (first, i) in rows().filter(|_| self.rows.len() <= MOST_ROWS_WITH_MASS) {
            for (second, j) in rows().skip(i - 1) {
                lines.push(equation(format!("K[{i}, {j}]"), self.coupling([first, second], &mut graph, &mut names)));
            }
        }
        if self.rows.len() > MOST_ROWS_WITH_MASS {
            lines.push(vec![Text(format!("# not written out for more than {MOST_ROWS_WITH_MASS} rows"))]);
        }

        let nodes: Vec<Node> = lines
            .iter()
            .flatten()
            .filter_map(|piece| if let Formula(node) = piece { Some(*node) } else { None })
            .collect();
        let mut prefix = String::from("t");
        while names
            .iter()
            .any(|name| name.strip_prefix(&prefix).is_some_and(|rest| rest.starts_with(|ch: char| ch.is_ascii_digit())))
        {
            prefix.push('_');
        }
        let notation = Notation::new(&graph, &nodes, &prefix, |number| names[number].clone());
        let written = |piece: &Piece| match piece {
            Text(text) => text.clone(),
            Formula(node) => notation.text(*node).into(),
        };
        let parts = notation.definitions.iter().map(|[name, text]| format!("{name} = {text}"));
        let all = [format!("# bodies: {}", self.bodies.join(", "))].into_iter().chain(parts);
        all.chain(lines.iter().map(|line| line.iter().map(written).collect())).collect::<Vec<_>>().join("\n")
    }

    /// One entry of K. The masses become further inputs, with these `names`.
    fn coupling(&self, [first, second]: [&Row; 2], graph: &mut Graph, names: &mut Vec<String>) -> Node {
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

    fn name_of(&self, input: Input) -> String {
        match input {
            Input::Time => "time".into(),
            Input::Slot(slot) => {
                let variable = &self.variables[self.variables.partition_point(|variable| variable.slots.end <= slot)];
                let (name, axis) = (&variable.name, AXES[slot - variable.slots.start]);
                if variable.slots.len() == 1 { name.clone() } else { format!("{name}.{axis}") }
            }
            Input::Body(body, state) => {
                let field = match state {
                    State::Position(axis) => format!("position.{}", AXES[axis]),
                    State::Speed(axis) => format!("velocity.{}", AXES[axis]),
                    State::Spin(_) if self.dimensions == 2 => "angularVel".into(),
                    State::Spin(axis) => format!("angularVel.{}", AXES[axis]),
                    State::Angle => "rotation".into(),
                    State::Orientation([row, column]) => format!("rotation.{}{}", AXES[row], AXES[column]),
                };
                format!("{}.{field}", self.bodies[body])
            }
        }
    }
}
