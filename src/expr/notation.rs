//! Writes nodes as formulas. A long part that is used more than once gets a name, so the text grows only as the graph does.

use super::graph::{Graph, Node, Op};
use super::ops::{Binary, Unary};
use std::collections::HashMap;

/// In characters: the longest part that is written out twice, and the longest that is written into another.
const REPEATED: usize = 24;
const NESTED: usize = 100;

#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Binding {
    Sum,
    Product,
    Atom,
}

pub struct Notation {
    texts: HashMap<Node, (String, Binding)>,
    /// The names and their formulas, each after those that it uses.
    pub definitions: Vec<[String; 2]>,
}

impl Notation {
    /// The parts are called `prefix` and a number.
    pub fn new(graph: &Graph, nodes: &[Node], prefix: &str, name_of: impl Fn(usize) -> String) -> Self {
        let (ancestry, mut uses) = (graph.ancestry(nodes), HashMap::<Node, [u32; 2]>::new());
        nodes.iter().for_each(|&node| uses.entry(node).or_default()[0] += 1);
        for node in &ancestry {
            for operand in { graph.ops[node.0] }.operands_mut() {
                uses.entry(*operand).or_default()[1] += 1;
            }
        }
        let mut notation = Self { texts: HashMap::new(), definitions: Vec::new() };
        for node in ancestry {
            let (mut made, [as_whole, as_part]) = (notation.write(graph, graph.ops[node.0], &name_of), uses[&node]);
            let longest = if as_whole + as_part > 1 { REPEATED } else { NESTED };
            if as_part > 0 && made.0.len() > longest && !matches!(graph.ops[node.0], Op::Input(_)) {
                let name = format!("{prefix}{}", notation.definitions.len() + 1);
                notation.definitions.push([name.clone(), made.0]);
                made = (name, Binding::Atom);
            }
            notation.texts.insert(node, made);
        }
        notation
    }

    pub fn text(&self, node: Node) -> &str {
        &self.texts[&node].0
    }

    fn within(&self, node: Node, needed: Binding) -> String {
        let (text, binding) = &self.texts[&node];
        if *binding < needed { format!("({text})") } else { text.clone() }
    }

    fn write(&self, graph: &Graph, op: Op, name_of: &impl Fn(usize) -> String) -> (String, Binding) {
        use Binding::{Atom, Product, Sum};
        let infix = |a: Node, sign: &str, b: Node, [left, right]: [Binding; 2]| {
            (format!("{} {sign} {}", self.within(a, left), self.within(b, right)), left)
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
            Op::Unary(Unary::Neg, x) => (format!("-{}", self.within(x, Product)), Product),
            Op::Unary(Unary::Inverse, x) => (format!("1 / {}", self.within(x, Atom)), Product),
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
