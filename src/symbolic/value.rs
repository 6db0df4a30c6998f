//! [`SymbolicValue`], a typed value of the constraint language, and the operators on it. An operator returns `None` if
//! the types of its operands do not fit.

use super::syntax::VariableKind;
use crate::expr::{Algebra, Graph, Node, Unary};

#[derive(Clone, Debug)]
pub enum SymbolicValue {
    Scalar(Node),
    Vector(Vec<Node>),
    Row(Vec<Node>),
    /// A square matrix, as a list of rows.
    Matrix(Vec<Vec<Node>>),
    /// A list of values. Nested blocks are flattened, so it never holds another.
    Block(Vec<SymbolicValue>),
    Body(usize),
}

use SymbolicValue::{Block, Body, Matrix, Row, Scalar, Vector};

fn column(matrix: &[Vec<Node>], index: usize) -> Vec<Node> {
    matrix.iter().map(|row| row[index]).collect()
}

fn outer(graph: &mut Graph, a: &[Node], b: &[Node]) -> SymbolicValue {
    Matrix(a.iter().map(|&a| b.iter().map(|&b| graph.mul(a, b)).collect()).collect())
}

fn row_times(graph: &mut Graph, row: &[Node], matrix: &[Vec<Node>]) -> Vec<Node> {
    (0..row.len()).map(|index| graph.dot(row, &column(matrix, index))).collect()
}

pub fn cross_3d(graph: &mut Graph, a: &[Node], b: &[Node]) -> Vec<Node> {
    [[1, 2], [2, 0], [0, 1]].map(|[i, j]| graph.difference_of_products([a[i], b[j]], [a[j], b[i]])).to_vec()
}

impl SymbolicValue {
    /// Makes the value of a variable from its slots. Those of a matrix go row by row.
    pub fn of_variable(kind: VariableKind, slots: Vec<Node>) -> Self {
        match kind {
            VariableKind::Scalar => Scalar(slots[0]),
            VariableKind::Vector => Vector(slots),
            VariableKind::RowVector => Row(slots),
            VariableKind::Matrix => Matrix(slots.chunks(slots.len().isqrt()).map(<[Node]>::to_vec).collect()),
        }
    }

    pub fn type_name(&self) -> String {
        match self {
            Scalar(_) => "a scalar".into(),
            Vector(_) => "a vector".into(),
            Row(_) => "a row vector".into(),
            Matrix(_) => "a matrix".into(),
            Block(items) => format!(
                "a block {{ {} }}",
                items.iter().map(|item| item.type_name()[2..].to_string()).collect::<Vec<_>>().join(", ")
            ),
            Body(_) => "a body".into(),
        }
    }

    /// Returns all of a value's numbers, with those of a matrix row by row. A body has none.
    pub fn entries(&self) -> Option<Vec<Node>> {
        match self {
            Scalar(x) => Some(vec![*x]),
            Vector(list) | Row(list) => Some(list.clone()),
            Matrix(rows) => Some(rows.concat()),
            Block(items) => items.iter().map(Self::entries).collect::<Option<Vec<_>>>().map(|lists| lists.concat()),
            Body(_) => None,
        }
    }

    /// Whether it is a scalar, a vector, or a block of those.
    pub fn is_column(&self) -> bool {
        match self {
            Scalar(_) | Vector(_) => true,
            Block(items) => items.iter().all(Self::is_column),
            Row(_) | Matrix(_) | Body(_) => false,
        }
    }

    /// Joins each component with that of another value of the same type.
    fn zip(&self, other: &Self, join: &mut impl FnMut(Node, Node) -> Node) -> Option<Self> {
        let mut lists = |a: &[Node], b: &[Node]| a.iter().zip(b).map(|(&a, &b)| join(a, b)).collect::<Vec<_>>();
        Some(match (self, other) {
            (Scalar(a), Scalar(b)) => Scalar(join(*a, *b)),
            (Vector(a), Vector(b)) => Vector(lists(a, b)),
            (Row(a), Row(b)) => Row(lists(a, b)),
            (Matrix(a), Matrix(b)) => Matrix(a.iter().zip(b).map(|(a, b)| lists(a, b)).collect()),
            (Block(a), Block(b)) if a.len() == b.len() => {
                Block(a.iter().zip(b).map(|(a, b)| a.zip(b, join)).collect::<Option<_>>()?)
            }
            _ => return None,
        })
    }

    fn map(&self, mut change: impl FnMut(Node) -> Node) -> Option<Self> {
        self.zip(self, &mut |x, _| change(x))
    }

    pub fn negated(&self, graph: &mut Graph) -> Option<Self> {
        self.map(|x| graph.scale(-1.0, x))
    }

    pub fn perpendicular(&self, graph: &mut Graph) -> Option<Self> {
        let Vector(list) = self else { return None };
        (list.len() == 2).then(|| Vector(vec![graph.scale(-1.0, list[1]), list[0]]))
    }

    pub fn magnitude(&self, graph: &mut Graph) -> Option<Node> {
        match self {
            Scalar(x) => Some(graph.unary(Unary::Abs, *x)),
            Vector(list) | Row(list) => {
                let square = graph.dot(list, list);
                Some(graph.unary(Unary::Sqrt, square))
            }
            _ => None,
        }
    }

    /// Returns the unit vector, or the sign of a scalar. Zero stays zero.
    pub fn unit(&self, graph: &mut Graph) -> Option<Self> {
        if let Scalar(x) = self {
            return Some(Scalar(graph.unary(Unary::Sign, *x)));
        }
        let inverse = self.magnitude(graph).map(|length| graph.unary(Unary::Inverse, length))?;
        self.map(|x| graph.mul(x, inverse))
    }

    /// Rotates a vector, either by an angle about z or by a rotation matrix.
    pub fn rotated(&self, by: &Self, graph: &mut Graph) -> Option<Self> {
        match (by, self) {
            (Scalar(angle), Vector(list)) => {
                let (cos, sin, mut rotated) =
                    (graph.unary(Unary::Cos, *angle), graph.unary(Unary::Sin, *angle), list.clone());
                (rotated[0], rotated[1]) =
                    (graph.difference_of_products([cos, list[0]], [sin, list[1]]), graph.dot(&[sin, cos], list));
                Some(Vector(rotated))
            }
            (Matrix(_), Vector(_)) => by.combine("*", self, graph),
            _ => None,
        }
    }

    pub fn combine(&self, operator: &str, other: &Self, graph: &mut Graph) -> Option<Self> {
        Some(match (operator, self, other) {
            ("+", ..) => self.zip(other, &mut |a, b| graph.add(a, b))?,
            ("-", ..) => self.zip(other, &mut |a, b| graph.sub(a, b))?,
            ("/", _, Scalar(s)) => self.map(|x| graph.div(x, *s))?,
            ("*", Scalar(s), rest)
            | ("*", rest, Scalar(s))
            | ("dot" | "outer", rest @ Scalar(_), Scalar(s))
            | ("outer", rest @ Vector(_), Scalar(s)) => rest.map(|x| graph.mul(x, *s))?,
            ("*", Matrix(m), Vector(v)) => Vector(m.iter().map(|row| graph.dot(row, v)).collect()),
            ("*", Matrix(a), Matrix(b)) => Matrix(a.iter().map(|row| row_times(graph, row, b)).collect()),
            ("*", Row(r), Matrix(m)) => Row(row_times(graph, r, m)),
            ("*", Row(a), Vector(b)) | ("dot", Vector(a), Vector(b)) => Scalar(graph.dot(a, b)),
            ("*", Vector(a), Row(b)) | ("outer", Vector(a), Vector(b)) => outer(graph, a, b),
            ("outer", Scalar(s), Vector(v)) => Row(v.iter().map(|&x| graph.mul(*s, x)).collect()),
            ("cross", Vector(a), Vector(b)) if a.len() == 2 => {
                Scalar(graph.difference_of_products([a[0], b[1]], [a[1], b[0]]))
            }
            ("cross", Vector(a), Vector(b)) => Vector(cross_3d(graph, a, b)),
            ("cross", Scalar(s), Vector(_)) => other.perpendicular(graph)?.map(|x| graph.mul(*s, x))?,
            ("cross", Vector(_), Scalar(_)) => other.combine("cross", self, graph)?.negated(graph)?,
            _ => return None,
        })
    }
}
