//! [`Notation`] prints nodes of a graph as formulas. A long subexpression that is used more than once is given a name,
//! so that the text grows in proportion to the graph and not exponentially.

use super::graph::{Graph, Node, Op};
use super::ops::{Binary, Unary};
use std::collections::HashMap;

/// A subexpression that is used more than once gets a name if its text is longer than this.
const MAX_REPEATED_LENGTH: usize = 24;
/// Any subexpression gets a name if its text is longer than this.
const MAX_NESTED_LENGTH: usize = 100;

#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Precedence {
    Sum,
    Product,
    Atom,
}

pub struct Notation {
    texts: HashMap<Node, (String, Precedence)>,
    /// The name and the formula of each named subexpression. Each comes after those that it uses.
    pub definitions: Vec<[String; 2]>,
}

impl Notation {
    /// Named subexpressions are called `prefix` followed by a number. `name_of` gives the name of each input.
    pub fn new(graph: &Graph, nodes: &[Node], prefix: &str, name_of: impl Fn(usize) -> String) -> Self {
        let (reachable, mut uses) = (graph.reachable_from(nodes), HashMap::<Node, [u32; 2]>::new());
        nodes.iter().for_each(|&node| uses.entry(node).or_default()[0] += 1);
        for node in &reachable {
            for operand in { graph.ops[node.0] }.operands_mut() {
                uses.entry(*operand).or_default()[1] += 1;
            }
        }
        let mut notation = Self { texts: HashMap::new(), definitions: Vec::new() };
        for node in reachable {
            let (mut formula, [as_whole, as_part]) = (notation.write(graph, graph.ops[node.0], &name_of), uses[&node]);
            let longest = if as_whole + as_part > 1 { MAX_REPEATED_LENGTH } else { MAX_NESTED_LENGTH };
            if as_part > 0 && formula.0.len() > longest && !matches!(graph.ops[node.0], Op::Input(_)) {
                let name = format!("{prefix}{}", notation.definitions.len() + 1);
                notation.definitions.push([name.clone(), formula.0]);
                formula = (name, Precedence::Atom);
            }
            notation.texts.insert(node, formula);
        }
        notation
    }

    pub fn text(&self, node: Node) -> &str {
        &self.texts[&node].0
    }

    /// Returns a node's text, in parentheses if it binds more loosely than `needed`.
    fn parenthesized(&self, node: Node, needed: Precedence) -> String {
        let (text, precedence) = &self.texts[&node];
        if *precedence < needed { format!("({text})") } else { text.clone() }
    }

    fn write(&self, graph: &Graph, op: Op, name_of: &impl Fn(usize) -> String) -> (String, Precedence) {
        use Precedence::{Atom, Product, Sum};
        let infix = |a: Node, sign: &str, b: Node, [left, right]: [Precedence; 2]| {
            (format!("{} {sign} {}", self.parenthesized(a, left), self.parenthesized(b, right)), left)
        };
        let divisor = |node: Node| if let Op::Unary(Unary::Inverse, x) = graph.ops[node.0] { Some(x) } else { None };
        match op {
            Op::Constant(bits) => {
                let value = f64::from_bits(bits);
                let is_plain = value == 0.0 || (1e-4..1e9).contains(&value.abs());
                (
                    if is_plain { format!("{value}") } else { format!("{value:e}") },
                    if value < 0.0 { Product } else { Atom },
                )
            }
            Op::Input(index) => (name_of(index), Atom),
            Op::Unary(Unary::Neg, x) => (format!("-{}", self.parenthesized(x, Product)), Product),
            Op::Unary(Unary::Inverse, x) => (format!("1 / {}", self.parenthesized(x, Atom)), Product),
            Op::Unary(op, x) => (format!("{}({})", format!("{op:?}").to_lowercase(), self.text(x)), Atom),
            Op::Binary(Binary::Add, a, b) => infix(a, "+", b, [Sum, Sum]),
            Op::Binary(Binary::Sub, a, b) => infix(a, "-", b, [Sum, Product]),
            Op::Binary(Binary::Div, a, b) => infix(a, "/", b, [Product, Atom]),
            Op::Binary(Binary::Mul, a, b) => match (divisor(a), divisor(b)) {
                (_, Some(b)) => infix(a, "/", b, [Product, Atom]),
                (Some(a), _) => infix(b, "/", a, [Product, Atom]),
                _ => infix(a, "*", b, [Product, Product]),
            },
            Op::Binary(op, a, b) => {
                (format!("{}({}, {})", format!("{op:?}").to_lowercase(), self.text(a), self.text(b)), Atom)
            }
            Op::Select(..) | Op::Opaque(..) => ("…".into(), Atom),
        }
    }
}
