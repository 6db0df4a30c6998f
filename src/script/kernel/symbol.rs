//! The values of a trace, which may depend on the pixel.

use super::super::convert::to_quantity;
use crate::expr::quantity::Quantity;
use crate::expr::{Algebra, Graph, Node};
use rhai::Dynamic;
use std::rc::Rc;

/// Rhai divides integers differently from floats, so a trace must know which it has.
#[derive(Clone, Copy, PartialEq)]
pub enum Sort {
    Float,
    Int,
    /// An integer at some pixels and a float at others.
    Either,
}

impl Sort {
    /// Of a value that is one of the two.
    pub fn or(self, other: Self) -> Self {
        if self == other { self } else { Self::Either }
    }

    /// Of the sum or product of the two.
    pub fn with(self, other: Self) -> Self {
        if self == Self::Float || other == Self::Float { Self::Float } else { self.or(other) }
    }
}

#[derive(Clone)]
pub enum Symbol {
    /// The same for every pixel, and of any type.
    Known(Rc<Dynamic>),
    Number(Node, Sort),
    Truth(Node),
    Vector([Node; 3]),
    Color([Node; 3], Option<Node>),
    Array(Vec<Symbol>),
    /// One of two values of different types. It can only be passed on, or painted.
    Either(Node, Rc<[Symbol; 2]>),
}

/// Integers are held as floats, which is exact up to here.
pub const MAX_EXACT: f64 = 9_007_199_254_740_992.0;

impl Symbol {
    pub fn known(value: Dynamic) -> Self {
        Self::Known(Rc::new(value.flatten()))
    }

    pub fn value(&self) -> Option<&Dynamic> {
        if let Self::Known(value) = self { Some(value) } else { None }
    }

    pub fn number(&self, graph: &mut Graph) -> Option<(Node, Sort)> {
        match self {
            Self::Number(node, sort) => Some((*node, *sort)),
            Self::Known(value) => {
                let whole = value
                    .as_int()
                    .ok()
                    .map(|whole| (whole as f64, Sort::Int))
                    .filter(|(whole, _)| whole.abs() < MAX_EXACT);
                whole
                    .or(value.as_float().ok().map(|float| (float, Sort::Float)))
                    .map(|(number, sort)| (graph.constant(number), sort))
            }
            _ => None,
        }
    }

    pub fn truth(&self, graph: &mut Graph) -> Option<Node> {
        if let Self::Truth(node) = self {
            Some(*node)
        } else {
            self.value()?.as_bool().ok().map(|is_true| graph.constant(is_true.into()))
        }
    }

    pub fn items(&self) -> Option<Vec<Symbol>> {
        if let Self::Array(items) = self {
            Some(items.clone())
        } else {
            Some(self.value()?.as_array_ref().ok()?.iter().cloned().map(Self::known).collect())
        }
    }

    pub fn quantity(&self, graph: &mut Graph) -> Option<Quantity<Node>> {
        Some(match self {
            Self::Number(node, _) => Quantity::Scalar(*node),
            Self::Vector(vector) => Quantity::Vector(*vector),
            Self::Color(rgb, alpha) => Quantity::Color(*rgb, *alpha),
            Self::Array(items) => {
                Quantity::List(items.iter().map(|item| Some(item.number(graph)?.0)).collect::<Option<_>>()?)
            }
            Self::Truth(_) | Self::Either(..) => return None,
            Self::Known(value) => {
                let mut constant = |number| graph.constant(number);
                match to_quantity(value)? {
                    Quantity::Scalar(number) => Quantity::Scalar(constant(number)),
                    Quantity::Vector(vector) => Quantity::Vector(vector.map(constant)),
                    Quantity::Color(rgb, alpha) => Quantity::Color(rgb.map(&mut constant), alpha.map(constant)),
                    Quantity::List(numbers) => Quantity::List(numbers.into_iter().map(constant).collect()),
                }
            }
        })
    }

    pub fn is_text(&self) -> bool {
        self.value().is_some_and(Dynamic::is_string)
    }

    /// `yes` where the condition holds, and `no` elsewhere.
    pub fn choose(graph: &mut Graph, condition: Node, yes: &Self, no: &Self) -> Self {
        if let Some(value) = graph.value_of(condition) {
            return if value != 0.0 { yes } else { no }.clone();
        }
        if matches!((yes, no), (Self::Known(a), Self::Known(b)) if Rc::ptr_eq(a, b) || (a.is_unit() && b.is_unit())) {
            return yes.clone();
        }
        if let Some(((a, sort_a), (b, sort_b))) = yes.number(graph).zip(no.number(graph)) {
            return Self::Number(graph.select(condition, a, b), sort_a.or(sort_b));
        }
        if let Some((a, b)) = yes.truth(graph).zip(no.truth(graph)) {
            return Self::Truth(graph.select(condition, a, b));
        }
        if let Some((a, b)) = yes.items().zip(no.items()).filter(|(a, b)| a.len() == b.len()) {
            return Self::Array(a.iter().zip(&b).map(|(a, b)| Self::choose(graph, condition, a, b)).collect());
        }
        let each =
            |graph: &mut Graph, a: [Node; 3], b: [Node; 3]| [0, 1, 2].map(|i| graph.select(condition, a[i], b[i]));
        match yes.quantity(graph).zip(no.quantity(graph)) {
            Some((Quantity::Vector(a), Quantity::Vector(b))) => Self::Vector(each(graph, a, b)),
            Some((Quantity::Color(a, alpha_a), Quantity::Color(b, alpha_b)))
                if alpha_a.is_some() == alpha_b.is_some() =>
            {
                Self::Color(each(graph, a, b), alpha_a.zip(alpha_b).map(|(a, b)| graph.select(condition, a, b)))
            }
            _ => Self::Either(condition, Rc::new([yes.clone(), no.clone()])),
        }
    }

    /// `()` counts as zero.
    pub fn as_vector(&self, graph: &mut Graph) -> Option<[Node; 3]> {
        let zero = graph.constant(0.0);
        match (self, self.quantity(graph)) {
            (Self::Either(condition, both), _) => {
                let (yes, no) = (both[0].as_vector(graph)?, both[1].as_vector(graph)?);
                Some([0, 1, 2].map(|axis| graph.select(*condition, yes[axis], no[axis])))
            }
            (_, Some(Quantity::Vector(vector))) => Some(vector),
            (_, Some(Quantity::List(items))) if (2..=3).contains(&items.len()) => {
                Some([items[0], items[1], *items.get(2).unwrap_or(&zero)])
            }
            _ => self.value()?.is_unit().then_some([zero; 3]),
        }
    }

    /// Red, green, blue, alpha, and 1 where alpha is given.
    pub fn as_pixel(&self, graph: &mut Graph) -> Option<[Node; 5]> {
        if let Self::Either(condition, both) = self {
            let (yes, no) = (both[0].as_pixel(graph)?, both[1].as_pixel(graph)?);
            return Some([0, 1, 2, 3, 4].map(|i| graph.select(*condition, yes[i], no[i])));
        }
        let ([r, g, b], alpha) = self.truth(graph).map(Quantity::Scalar).or_else(|| self.quantity(graph))?.color()?;
        Some([r, g, b, alpha.unwrap_or_else(|| graph.constant(1.0)), graph.constant(alpha.is_some().into())])
    }
}

impl From<Quantity<Node>> for Symbol {
    fn from(quantity: Quantity<Node>) -> Self {
        match quantity {
            Quantity::Scalar(node) => Self::Number(node, Sort::Float),
            Quantity::Vector(vector) => Self::Vector(vector),
            Quantity::Color(rgb, alpha) => Self::Color(rgb, alpha),
            Quantity::List(nodes) => {
                Self::Array(nodes.into_iter().map(|node| Self::Number(node, Sort::Float)).collect())
            }
        }
    }
}
