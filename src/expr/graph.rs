//! [`Graph`], an expression graph that is built through the [`Algebra`] trait. Equal subexpressions become one node
//! (hash consing), and operations on constants are folded.

use super::noise::Noise;
use super::ops::{Algebra, Binary, Unary};
use std::collections::HashMap;
use std::sync::Arc;

/// An index into a graph. Operands always have smaller indices than the node that uses them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Node(pub(super) usize);

/// A pure function that the graph cannot see into, such as noise or a read from an image. It takes a whole
/// block of lanes at a time.
pub type Opaque = Arc<dyn Fn([&[f64]; 3], &mut [f64]) + Send + Sync>;

pub fn opaque_for_points(function: impl Fn([f64; 3]) -> f64 + Send + Sync + 'static) -> Opaque {
    Arc::new(move |[a, b, c], out| {
        for ((out, a), (b, c)) in out.iter_mut().zip(a).zip(b.iter().zip(c)) {
            *out = function([*a, *b, *c]);
        }
    })
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Op {
    /// The bits of an `f64`.
    Constant(u64),
    Input(usize),
    Unary(Unary, Node),
    Binary(Binary, Node, Node),
    Select(Node, Node, Node),
    Opaque(usize, [Node; 3]),
}

impl Op {
    pub(super) fn operands_mut(&mut self) -> Vec<&mut Node> {
        match self {
            Self::Constant(_) | Self::Input(_) => vec![],
            Self::Unary(_, x) => vec![x],
            Self::Binary(_, a, b) => vec![a, b],
            Self::Select(a, b, c) | Self::Opaque(_, [a, b, c]) => vec![a, b, c],
        }
    }
}

#[derive(Clone, Default)]
pub struct Graph {
    pub(super) ops: Vec<Op>,
    pub(super) opaques: Vec<Opaque>,
    interned: HashMap<Op, Node>,
    /// For each node, whether it depends only on constants and parameters.
    is_uniform: Vec<bool>,
}

impl Graph {
    pub fn node_count(&self) -> usize {
        self.ops.len()
    }

    pub fn input(&mut self, index: usize) -> Node {
        self.intern(Op::Input(index))
    }

    /// Returns an input that is the same in all lanes. A tape computes what depends only on such inputs just as
    /// constants are folded, without its approximations.
    pub fn parameter(&mut self, index: usize) -> Node {
        let node = self.input(index);
        self.is_uniform[node.0] = true;
        node
    }

    pub fn is_uniform(&self, node: Node) -> bool {
        self.is_uniform[node.0]
    }

    pub fn noise(&mut self, noise: Arc<Noise>, point: [Node; 3]) -> Node {
        self.opaque(Arc::new(move |points, out| noise.fill(points, out)), point)
    }

    pub fn opaque(&mut self, function: Opaque, arguments: [Node; 3]) -> Node {
        if let [Some(a), Some(b), Some(c)] = arguments.map(|node| self.value_of(node)) {
            let mut value = [0.0];
            function([&[a], &[b], &[c]], &mut value);
            return self.constant(value[0]);
        }
        self.opaques.push(function);
        self.intern(Op::Opaque(self.opaques.len() - 1, arguments))
    }

    /// Returns the node's value if it is a constant.
    pub fn value_of(&self, node: Node) -> Option<f64> {
        match self.ops[node.0] {
            Op::Constant(bits) => Some(f64::from_bits(bits)),
            _ => None,
        }
    }

    fn intern(&mut self, op: Op) -> Node {
        *self.interned.entry(op).or_insert_with(|| {
            let is_uniform = |node: Node| self.is_uniform[node.0];
            let is_uniform = match op {
                Op::Constant(_) => true,
                Op::Input(_) => false,
                Op::Unary(_, x) => is_uniform(x),
                Op::Binary(_, a, b) => is_uniform(a) && is_uniform(b),
                Op::Select(a, b, c) | Op::Opaque(_, [a, b, c]) => [a, b, c].into_iter().all(is_uniform),
            };
            self.is_uniform.push(is_uniform);
            self.ops.push(op);
            Node(self.ops.len() - 1)
        })
    }
}

impl Algebra for Graph {
    type Number = Node;

    fn constant(&mut self, value: f64) -> Node {
        self.intern(Op::Constant(value.to_bits()))
    }

    fn unary(&mut self, op: Unary, x: Node) -> Node {
        match self.value_of(x) {
            Some(x) => self.constant(op.apply(x)),
            None => self.intern(Op::Unary(op, x)),
        }
    }

    fn binary(&mut self, op: Binary, a: Node, b: Node) -> Node {
        match (op, self.value_of(a), self.value_of(b)) {
            (_, Some(a), Some(b)) => self.constant(op.apply(a, b)),
            (Binary::Pow, _, Some(2.0)) => self.intern(Op::Binary(Binary::Mul, a, a)),
            _ => self.intern(Op::Binary(op, a, b)),
        }
    }

    fn select(&mut self, condition: Node, yes: Node, no: Node) -> Node {
        match self.value_of(condition) {
            Some(0.0) => no,
            Some(_) => yes,
            None if yes == no => yes,
            None => self.intern(Op::Select(condition, yes, no)),
        }
    }
}
