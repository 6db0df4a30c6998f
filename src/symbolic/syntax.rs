//! [`SyntaxTree`], a constraint's text as the parser understood it.

use super::diagnostic::ConstraintDiagnostic;
use super::lexer::Token;
use std::ops::Range;

pub struct Expr<'a> {
    pub kind: ExprKind<'a>,
    pub span: Range<usize>,
}

pub enum ExprKind<'a> {
    Number(f64),
    Name(&'a str),
    Fields(Box<Expr<'a>>, Vec<Token<'a>>),
    /// A first operand, followed by operators of equal precedence with their right operands.
    Chain(Box<Expr<'a>>, Vec<(Token<'a>, Expr<'a>)>),
    /// A prefix operator (`-`, `+`, `unit` or `relative`), the magnitude `| |` or a function, with its arguments.
    Apply(Token<'a>, Vec<Expr<'a>>),
    Let(Vec<(&'a str, Expr<'a>)>, Box<Expr<'a>>),
    /// The rows between square brackets.
    Brackets(Vec<Vec<Expr<'a>>>),
    Block(Vec<Expr<'a>>),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum VariableKind {
    Scalar,
    Vector,
    RowVector,
    Matrix,
}

impl VariableKind {
    /// The word that declares a variable of this kind.
    pub fn keyword(self) -> &'static str {
        match self {
            Self::Scalar => "scalar",
            Self::Vector => "vector",
            Self::RowVector => "rowvector",
            Self::Matrix => "matrix",
        }
    }

    pub(super) fn slot_count(self, dimensions: usize) -> usize {
        match self {
            Self::Scalar => 1,
            Self::Vector | Self::RowVector => dimensions,
            Self::Matrix => dimensions * dimensions,
        }
    }
}

pub struct Declaration<'a> {
    pub name: Token<'a>,
    pub kind: VariableKind,
    pub default: Option<Expr<'a>>,
    pub rate: Option<Expr<'a>>,
}

#[derive(Default)]
pub struct SyntaxTree<'a> {
    pub is_3d: bool,
    pub bodies: Vec<Token<'a>>,
    pub variables: Vec<Declaration<'a>>,
    pub limits: Vec<[Expr<'a>; 3]>,
    pub constraint: Option<Expr<'a>>,
    pub bounds: Option<[Expr<'a>; 2]>,
    pub warnings: Vec<ConstraintDiagnostic>,
}

impl SyntaxTree<'_> {
    pub fn dimensions(&self) -> usize {
        if self.is_3d { 3 } else { 2 }
    }
}
