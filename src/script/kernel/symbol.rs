//! `Symbol`, the value of an expression during a trace: either a known Rhai value, or graph nodes that vary by pixel.

use super::super::convert::{handle_of, to_quantity};
use crate::expr::quantity::Quantity;
use crate::expr::{Algebra, Graph, Node};
use rhai::Dynamic;
use std::rc::Rc;

/// Whether a number is an integer or a float. A trace must know, because Rhai divides them differently.
#[derive(Clone, Copy, PartialEq)]
pub enum NumberKind {
    Float,
    Int,
    /// An integer where the node is true, and a float elsewhere.
    IntWhere(Node),
}

impl NumberKind {
    /// Returns a node that is true where the number is an integer.
    pub fn is_int(self, graph: &mut Graph) -> Node {
        match self {
            Self::IntWhere(is_int) => is_int,
            _ => graph.constant((self == Self::Int).into()),
        }
    }

    /// Returns the kind of a number that is of kind `yes` where the condition holds, and of kind `no` elsewhere.
    fn select(graph: &mut Graph, condition: Node, yes: Self, no: Self) -> Self {
        if yes == no {
            return yes;
        }
        let (yes, no) = (yes.is_int(graph), no.is_int(graph));
        Self::IntWhere(graph.select(condition, yes, no))
    }

    /// Returns the kind of the sum or product of two numbers of these kinds.
    pub fn promote(self, other: Self, graph: &mut Graph) -> Self {
        match (self, other) {
            (Self::Float, _) | (_, Self::Float) => Self::Float,
            (Self::Int, kind) | (kind, Self::Int) => kind,
            (Self::IntWhere(is_int), _) if self != other => Self::select(graph, is_int, other, Self::Float),
            _ => self,
        }
    }
}

/// The value that a `Symbol::Either` has where the guard is true.
#[derive(Clone)]
pub struct Case {
    pub guard: Node,
    pub value: Symbol,
}

#[derive(Clone)]
pub enum Symbol {
    /// A value of any type that is the same for every pixel.
    Known(Rc<Dynamic>),
    Number(Node, NumberKind),
    Bool(Node),
    Vector([Node; 3]),
    Color([Node; 3], Option<Node>),
    Array(Vec<Symbol>),
    /// An object map that is given to the closure, with the name of each of its properties.
    Map(Rc<[(&'static str, Symbol)]>),
    /// A value whose kind varies by pixel. Each case is of another kind, and exactly one guard holds at each pixel.
    Either(Rc<[Case]>),
}

/// The graph holds integers as `f64`, which is exact up to 2⁵³.
pub const MAX_EXACT_INT: f64 = 9_007_199_254_740_992.0;

impl Symbol {
    pub fn known(value: Dynamic) -> Self {
        Self::Known(Rc::new(value.flatten()))
    }

    /// Returns an array, which is known if all its items are.
    pub fn array(items: Vec<Self>) -> Self {
        let known: Option<rhai::Array> = items.iter().map(|item| item.value().cloned()).collect();
        known.map_or(Self::Array(items), |array| Self::known(array.into()))
    }

    pub fn value(&self) -> Option<&Dynamic> {
        if let Self::Known(value) = self { Some(value) } else { None }
    }

    pub fn shared_value(&self) -> Option<Rc<Dynamic>> {
        if let Self::Known(value) = self { Some(value.clone()) } else { None }
    }

    pub fn number(&self, graph: &mut Graph) -> Option<(Node, NumberKind)> {
        match self {
            Self::Number(node, kind) => Some((*node, *kind)),
            Self::Known(value) => {
                let whole = value
                    .as_int()
                    .ok()
                    .map(|whole| (whole as f64, NumberKind::Int))
                    .filter(|(whole, _)| whole.abs() < MAX_EXACT_INT);
                whole
                    .or(value.as_float().ok().map(|float| (float, NumberKind::Float)))
                    .map(|(number, kind)| (graph.constant(number), kind))
            }
            _ => None,
        }
    }

    pub fn boolean(&self, graph: &mut Graph) -> Option<Node> {
        if let Self::Bool(node) = self {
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
            Self::Bool(_) | Self::Map(_) | Self::Either(..) => return None,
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

    pub fn is_unit(&self) -> bool {
        self.value().is_some_and(Dynamic::is_unit)
    }

    /// Returns a value that is `yes` where the condition holds, and `no` elsewhere.
    pub fn select(graph: &mut Graph, condition: Node, yes: &Self, no: &Self) -> Self {
        if let Some(value) = graph.value_of(condition) {
            return if value != 0.0 { yes } else { no }.clone();
        }
        if let Some(merged) = Self::select_alike(graph, condition, yes, no) {
            return merged;
        }
        let never = graph.constant(0.0);
        let (mut cases, mut unpaired) = (Vec::new(), no.cases(graph));
        for Case { guard, value } in yes.cases(graph) {
            let pair = (unpaired.iter().enumerate())
                .find_map(|(at, other)| Some((at, Self::select_alike(graph, condition, &value, &other.value)?)));
            let (other_guard, value) = pair.map_or((never, value), |(at, merged)| (unpaired.remove(at).guard, merged));
            cases.push(Case { guard: graph.select(condition, guard, other_guard), value });
        }
        for Case { guard, value } in unpaired {
            cases.push(Case { guard: graph.select(condition, never, guard), value });
        }
        Self::Either(cases.into())
    }

    /// Returns the cases of an `Either`. Any other value is its own only case.
    pub fn cases(&self, graph: &mut Graph) -> Vec<Case> {
        match self {
            Self::Either(cases) => cases.to_vec(),
            _ => vec![Case { guard: graph.constant(1.0), value: self.clone() }],
        }
    }

    /// Tells whether two values are known to be one and the same.
    fn is_same(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Either(a), Self::Either(b)) => Rc::ptr_eq(a, b),
            (Self::Map(a), Self::Map(b)) => Rc::ptr_eq(a, b),
            (Self::Known(a), Self::Known(b)) => {
                let text = |value: &Dynamic| value.as_immutable_string_ref().ok().map(|text| text.clone());
                Rc::ptr_eq(a, b)
                    || (a.is_unit() && b.is_unit())
                    || (a.is_string() && text(a) == text(b))
                    || handle_of(a).is_some_and(|handle| handle_of(b) == Some(handle))
            }
            _ => false,
        }
    }

    /// Selects between two values of one kind. Returns `None` if their kinds differ.
    fn select_alike(graph: &mut Graph, condition: Node, yes: &Self, no: &Self) -> Option<Self> {
        if yes.is_same(no) {
            return Some(yes.clone());
        }
        if let Some(((a, kind_a), (b, kind_b))) = yes.number(graph).zip(no.number(graph)) {
            let kind = NumberKind::select(graph, condition, kind_a, kind_b);
            return Some(Self::Number(graph.select(condition, a, b), kind));
        }
        if let Some((a, b)) = yes.boolean(graph).zip(no.boolean(graph)) {
            return Some(Self::Bool(graph.select(condition, a, b)));
        }
        if let Some((a, b)) = yes.items().zip(no.items()).filter(|(a, b)| a.len() == b.len()) {
            return Some(Self::Array(a.iter().zip(&b).map(|(a, b)| Self::select(graph, condition, a, b)).collect()));
        }
        let each =
            |graph: &mut Graph, a: [Node; 3], b: [Node; 3]| [0, 1, 2].map(|i| graph.select(condition, a[i], b[i]));
        match (yes.quantity(graph)?, no.quantity(graph)?) {
            (Quantity::Vector(a), Quantity::Vector(b)) => Some(Self::Vector(each(graph, a, b))),
            (Quantity::Color(a, alpha_a), Quantity::Color(b, alpha_b)) if alpha_a.is_some() == alpha_b.is_some() => {
                let alpha = alpha_a.zip(alpha_b).map(|(a, b)| graph.select(condition, a, b));
                Some(Self::Color(each(graph, a, b), alpha))
            }
            _ => None,
        }
    }

    /// Converts a closure's result to a vector. `()` counts as the zero vector.
    pub fn as_vector(&self, graph: &mut Graph) -> Option<[Node; 3]> {
        if self.is_unit() { Some([graph.constant(0.0); 3]) } else { self.quantity(graph)?.vector(graph) }
    }

    /// Converts a closure's result to red, green, blue, alpha, and a node that is 1 where an alpha is given.
    pub fn as_pixel(&self, graph: &mut Graph) -> Option<[Node; 5]> {
        let ([r, g, b], alpha) = self.boolean(graph).map(Quantity::Scalar).or_else(|| self.quantity(graph))?.color()?;
        Some([r, g, b, alpha.unwrap_or_else(|| graph.constant(1.0)), graph.constant(alpha.is_some().into())])
    }

    /// The same for a closure that should give a vector, for which x and y are enough.
    pub fn as_vector_pixel(&self, graph: &mut Graph) -> Option<[Node; 5]> {
        let vector = self.quantity(graph).and_then(|quantity| quantity.vector(graph));
        vector.map_or_else(|| self.clone(), Self::Vector).as_pixel(graph)
    }
}

/// What a closure over pixels should give.
#[derive(Clone, Copy, PartialEq)]
pub enum PixelType {
    Color,
    Vector,
}

impl PixelType {
    pub fn description(self) -> &'static str {
        if self == Self::Vector { "a vector" } else { "a number or a colour" }
    }
}

impl From<Quantity<Node>> for Symbol {
    fn from(quantity: Quantity<Node>) -> Self {
        match quantity {
            Quantity::Scalar(node) => Self::Number(node, NumberKind::Float),
            Quantity::Vector(vector) => Self::Vector(vector),
            Quantity::Color(rgb, alpha) => Self::Color(rgb, alpha),
            Quantity::List(nodes) => {
                Self::Array(nodes.into_iter().map(|node| Self::Number(node, NumberKind::Float)).collect())
            }
        }
    }
}
