//! Simplifying arithmetic on a [`Graph`], and symbolic differentiation by [`Graph::derivatives`]. Unlike the plain
//! [`Algebra`], these methods may change how a result is rounded.
//!
//! Signs and constant factors are kept outermost, where they can cancel.

use super::graph::{Graph, Node, Op};
use super::ops::{Algebra, Binary, Unary};
use std::collections::HashMap;

impl Graph {
    pub fn is_zero(&self, node: Node) -> bool {
        self.value_of(node) == Some(0.0)
    }

    /// Splits a node into a constant factor and the rest.
    fn factored(&mut self, node: Node) -> (f64, Node) {
        match self.ops[node.0] {
            Op::Constant(bits) => (f64::from_bits(bits), self.constant(1.0)),
            Op::Unary(Unary::Neg, rest) => (-1.0, rest),
            Op::Binary(Binary::Mul, factor, rest) => self.value_of(factor).map_or((1.0, node), |factor| (factor, rest)),
            _ => (1.0, node),
        }
    }

    pub fn scale(&mut self, factor: f64, node: Node) -> Node {
        let (own, rest) = self.factored(node);
        match if factor == 0.0 || own == 0.0 { 0.0 } else { factor * own } {
            0.0 => self.constant(0.0),
            1.0 => rest,
            -1.0 => self.unary(Unary::Neg, rest),
            factor => {
                let factor = self.constant(factor);
                self.binary(Binary::Mul, factor, rest)
            }
        }
    }

    pub fn mul(&mut self, a: Node, b: Node) -> Node {
        let ((first, a), (second, b)) = (self.factored(a), self.factored(b));
        let rest = match (self.value_of(a), self.value_of(b)) {
            (Some(_), _) => b,
            (_, Some(_)) => a,
            _ => self.binary(Binary::Mul, a.min(b), a.max(b)),
        };
        self.scale(if first == 0.0 || second == 0.0 { 0.0 } else { first * second }, rest)
    }

    pub fn div(&mut self, a: Node, b: Node) -> Node {
        if let Some(divisor) = self.value_of(b) {
            return self.scale(1.0 / divisor, a);
        }
        let ((first, a), (second, b)) = (self.factored(a), self.factored(b));
        let rest = self.binary(Binary::Div, a, b);
        self.scale(first / second, rest)
    }

    pub fn add(&mut self, a: Node, b: Node) -> Node {
        let ((first, x), (second, y)) = (self.factored(a), self.factored(b));
        if first == 0.0 || second == 0.0 {
            return if first == 0.0 { b } else { a };
        }
        if x == y {
            return self.scale(first + second, x);
        }
        let common = if first.abs() == second.abs() { first.abs() } else { 1.0 };
        let (x, y) = (self.scale(first.abs() / common, x), self.scale(second.abs() / common, y));
        let sum = match (first > 0.0, second > 0.0) {
            (true, false) => self.difference(x, y),
            (false, true) => self.difference(y, x),
            _ => self.binary(Binary::Add, x, y),
        };
        self.scale(if first < 0.0 && second < 0.0 { -common } else { common }, sum)
    }

    /// Returns a − b, and simplifies (x + b) − b to x.
    fn difference(&mut self, a: Node, b: Node) -> Node {
        match self.ops[a.0] {
            Op::Binary(Binary::Add, x, y) if x == b || y == b => {
                if x == b {
                    y
                } else {
                    x
                }
            }
            _ => self.binary(Binary::Sub, a, b),
        }
    }

    pub fn sub(&mut self, a: Node, b: Node) -> Node {
        let b = self.scale(-1.0, b);
        self.add(a, b)
    }

    pub fn dot(&mut self, a: &[Node], b: &[Node]) -> Node {
        a.iter().zip(b).fold(self.constant(0.0), |sum, (&a, &b)| {
            let product = self.mul(a, b);
            self.add(sum, product)
        })
    }

    /// Returns a·b − c·d.
    pub fn difference_of_products(&mut self, [a, b]: [Node; 2], [c, d]: [Node; 2]) -> Node {
        let (first, second) = (self.mul(a, b), self.mul(c, d));
        self.sub(first, second)
    }

    /// Returns these nodes and all that they depend on, in an order in which operands come before their uses.
    pub fn reachable_from(&self, nodes: &[Node]) -> Vec<Node> {
        let (mut found, mut pending) = (std::collections::BTreeSet::new(), nodes.to_vec());
        while let Some(node) = pending.pop() {
            if found.insert(node) {
                pending.extend({ self.ops[node.0] }.operands_mut().into_iter().map(|operand| *operand));
            }
        }
        found.into_iter().collect()
    }

    pub fn inputs_of(&self, nodes: &[Node]) -> Vec<usize> {
        let input = |node: Node| if let Op::Input(index) = self.ops[node.0] { Some(index) } else { None };
        self.reachable_from(nodes).into_iter().filter_map(input).collect()
    }

    /// Differentiates the nodes in forward mode. `of_input` gives the derivative of each input, with `None` for zero.
    /// Where a function has a corner, its slope counts as zero.
    pub fn derivatives(
        &mut self,
        nodes: &[Node],
        mut of_input: impl FnMut(&mut Self, usize) -> Option<Node>,
    ) -> Vec<Node> {
        let (mut derivatives, zero) = (HashMap::<Node, Node>::new(), self.constant(0.0));
        for node in self.reachable_from(nodes) {
            let derivative_of = |node: Node| derivatives.get(&node).copied().unwrap_or(zero);
            let derivative = match self.ops[node.0] {
                Op::Input(index) => of_input(self, index).unwrap_or(zero),
                Op::Unary(op, x) if derivative_of(x) != zero => {
                    let slope = self.unary_derivative(op, x, node);
                    self.mul(slope, derivative_of(x))
                }
                Op::Binary(op, a, b) if derivative_of(a) != zero || derivative_of(b) != zero => {
                    self.binary_derivative(op, [a, b], [derivative_of(a), derivative_of(b)], node)
                }
                _ => zero,
            };
            derivatives.insert(node, derivative);
        }
        nodes.iter().map(|node| derivatives[node]).collect()
    }

    /// Returns the partial derivatives of the nodes with respect to one input.
    pub fn partials(&mut self, nodes: &[Node], input: usize) -> Vec<Node> {
        self.derivatives(nodes, |graph, index| (index == input).then(|| graph.constant(1.0)))
    }

    /// Returns dy/dx for y = op(x). It covers the operations that constraints can use, and gives zero for the others.
    fn unary_derivative(&mut self, op: Unary, x: Node, y: Node) -> Node {
        let (factor, slope) = match op {
            Unary::Neg => (-1.0, self.constant(1.0)),
            Unary::Abs => (1.0, self.unary(Unary::Sign, x)),
            Unary::Sqrt => (0.5, self.unary(Unary::Inverse, y)),
            Unary::Inverse => (-1.0, self.mul(y, y)),
            Unary::Sin => (1.0, self.unary(Unary::Cos, x)),
            Unary::Cos => (-1.0, self.unary(Unary::Sin, x)),
            Unary::Tan => {
                let (one, square) = (self.constant(1.0), self.mul(y, y));
                (1.0, self.add(one, square))
            }
            Unary::Exp => (1.0, y),
            Unary::Ln => (1.0, self.unary(Unary::Inverse, x)),
            _ => (0.0, x),
        };
        self.scale(factor, slope)
    }

    /// Returns the derivative of y = a op b from da and db, the derivatives of a and b. It too covers only what
    /// constraints can use.
    fn binary_derivative(&mut self, op: Binary, [a, b]: [Node; 2], [da, db]: [Node; 2], y: Node) -> Node {
        match op {
            Binary::Add => self.add(da, db),
            Binary::Sub => self.sub(da, db),
            Binary::Mul => self.dot(&[da, a], &[b, db]),
            Binary::Div => {
                let taken = self.mul(y, db);
                let left = self.sub(da, taken);
                self.div(left, b)
            }
            Binary::Pow => {
                let less = self.binary_with_constant(Binary::Sub, b, 1.0);
                let (lower, log) = (self.power(a, less), self.unary(Unary::Ln, a));
                let slopes = [self.mul(b, lower), self.mul(y, log)];
                self.dot(&slopes, &[da, db])
            }
            Binary::Atan2 => {
                let (turning, square) = (self.difference_of_products([b, da], [a, db]), self.dot(&[a, b], &[a, b]));
                let inverse = self.unary(Unary::Inverse, square);
                self.mul(turning, inverse)
            }
            _ => self.constant(0.0),
        }
    }

    pub fn power(&mut self, base: Node, exponent: Node) -> Node {
        match self.value_of(exponent) {
            Some(0.0) => self.constant(1.0),
            Some(1.0) => base,
            Some(2.0) => self.mul(base, base),
            _ => self.binary(Binary::Pow, base, exponent),
        }
    }
}
