//! A recursive-descent parser. [`parse`] turns a constraint's text into a [`SyntaxTree`].
//!
//! Sequences of operators and of `let` are stored as lists, so only nesting makes the tree deep. Nesting is limited, so
//! that no text can overflow the stack.

use super::diagnostic::{CompileResult, ConstraintDiagnostic, error_at};
use super::lexer::{Token, TokenKind, tokens};
use super::signs::{complete_rows, count_with_signs, split_at_signs};
use super::syntax::{Declaration, Expr, ExprKind, SyntaxTree, VariableKind};
use crate::base::suggest::did_you_mean;
use std::collections::HashMap;

const MAX_DEPTH: usize = 64;
const STATEMENTS: [&str; 7] = ["body", "scalar", "vector", "rowvector", "matrix", "limit", "constraint"];
/// The binary operators by precedence, from the loosest to the tightest.
const OPERATORS: [&[&str]; 4] = [&["+", "-"], &["outer"], &["dot", "cross"], &["*", "/"]];
pub const FUNCTIONS: [&str; 8] = ["sin", "cos", "tan", "sqrt", "exp", "ln", "atan2", "pow"];

struct Parser<'a> {
    tokens: Vec<Token<'a>>,
    next: usize,
    depth: usize,
    /// For each name, the number of declarations that are in scope. A declared name hides a keyword of the same
    /// spelling.
    declared: HashMap<&'a str, usize>,
    tree: SyntaxTree<'a>,
}

pub fn parse(text: &str) -> CompileResult<SyntaxTree<'_>> {
    let mut parser =
        Parser { tokens: tokens(text)?, next: 0, depth: 0, declared: HashMap::new(), tree: SyntaxTree::default() };
    if parser.eat("space") {
        parser.tree.is_3d = parser.eat("3");
        if !parser.tree.is_3d && !parser.eat("2") {
            return parser.expected("2 or 3");
        }
    }
    while parser.peek(0).kind != TokenKind::End {
        parser.statement()?;
    }
    Ok(parser.tree)
}

impl<'a> Parser<'a> {
    fn peek(&self, ahead: usize) -> &Token<'a> {
        &self.tokens[(self.next + ahead).min(self.tokens.len() - 1)]
    }

    fn take(&mut self) -> Token<'a> {
        let token = self.peek(0).clone();
        self.next += usize::from(token.kind != TokenKind::End);
        token
    }

    fn eat(&mut self, text: &str) -> bool {
        let is_there = self.peek(0).text == text;
        self.next += usize::from(is_there);
        is_there
    }

    fn expected<T>(&self, what: &str) -> CompileResult<T> {
        let token = self.peek(0);
        let found =
            if token.kind == TokenKind::End { "the text ends".into() } else { format!("found `{}`", token.text) };
        error_at(&token.span, format!("expected {what}, but {found}"))
    }

    fn expect(&mut self, text: &str) -> CompileResult<()> {
        if self.eat(text) { Ok(()) } else { self.expected(&format!("`{text}`")) }
    }

    fn name(&mut self) -> CompileResult<Token<'a>> {
        if self.peek(0).kind == TokenKind::Word { Ok(self.take()) } else { self.expected("a name") }
    }

    fn is_declared(&self, name: &str) -> bool {
        self.declared.get(name).is_some_and(|&count| count > 0)
    }

    fn statement(&mut self) -> CompileResult<()> {
        let keyword = self.take();
        let twice = || {
            error_at(
                &keyword.span,
                "a text has one `constraint` and one `limit constraint`; put several rows in a { block }",
            )
        };
        match keyword.text {
            "body" => self.declarations(None)?,
            "scalar" => self.declarations(Some(VariableKind::Scalar))?,
            "vector" => self.declarations(Some(VariableKind::Vector))?,
            "rowvector" => self.declarations(Some(VariableKind::RowVector))?,
            "matrix" => self.declarations(Some(VariableKind::Matrix))?,
            "constraint" if self.tree.constraint.is_some() => return twice(),
            "constraint" => self.tree.constraint = Some(self.expression(false)?),
            "limit" if self.peek(1).text != "." && self.eat("constraint") => {
                let bounds = self.limit_items()?;
                if self.tree.bounds.replace(bounds).is_some() {
                    return twice();
                }
            }
            "limit" => {
                let limit = self.limit_items()?;
                self.tree.limits.push(limit);
            }
            "space" => return error_at(&keyword.span, "`space` must come first"),
            found => {
                let guess = did_you_mean(found, STATEMENTS);
                return error_at(
                    &keyword.span,
                    format!(
                        "expected an operator, or `body`, `scalar`, `vector`, `rowvector`, `matrix`, `limit` or \
                         `constraint`, but found `{found}`{guess}"
                    ),
                );
            }
        }
        Ok(())
    }

    fn is_at_end_of_statement(&self) -> bool {
        let next = self.peek(0);
        next.kind == TokenKind::End || (STATEMENTS.contains(&next.text) && !self.is_declared(next.text))
    }

    fn limit_items<const N: usize>(&mut self) -> CompileResult<[Expr<'a>; N]> {
        let mut items = Vec::new();
        loop {
            items.push(self.expression(true)?);
            if self.is_at_end_of_statement() && count_with_signs(&items) == N {
                items = split_at_signs(items);
            }
            match items.try_into() {
                Ok(all) => return Ok(all),
                Err(too_few) => items = too_few,
            }
        }
    }

    /// Parses the list of names after a keyword. They are bodies if there is no `kind`.
    fn declarations(&mut self, kind: Option<VariableKind>) -> CompileResult<()> {
        self.declaration(kind)?;
        while self.eat(",") {
            self.declaration(kind)?;
        }
        Ok(())
    }

    fn declaration(&mut self, kind: Option<VariableKind>) -> CompileResult<()> {
        let name = self.name()?;
        if self.declared.insert(name.text, 1).is_some_and(|count| count > 0) {
            return error_at(&name.span, format!("`{}` is declared twice", name.text));
        }
        if let Some(kind) = kind {
            let default = self.eat("=").then(|| self.expression(false)).transpose()?;
            let rate = self.eat("->").then(|| self.expression(false)).transpose()?;
            self.tree.variables.push(Declaration { name, kind, default, rate });
        } else {
            self.tree.bodies.push(name);
        }
        Ok(())
    }

    /// `is_item` says that the expression is one of a list that needs no commas, as in `[a -b]`, so it ends where the
    /// next item begins.
    fn expression(&mut self, is_item: bool) -> CompileResult<Expr<'a>> {
        self.chain(0, is_item)
    }

    fn chain(&mut self, level: usize, is_item: bool) -> CompileResult<Expr<'a>> {
        let Some(operators) = OPERATORS.get(level) else { return self.operand(is_item) };
        let (first, mut rest) = (self.chain(level + 1, is_item)?, Vec::new());
        loop {
            let token = self.peek(0);
            let starts_item =
                is_item && ((token.text == "-" && token.has_space_only_before) || self.is_declared(token.text));
            if starts_item || !operators.contains(&token.text) {
                break;
            }
            rest.push((self.take(), self.chain(level + 1, is_item)?));
        }
        Ok(if rest.is_empty() {
            first
        } else {
            self.spanning_from(first.span.start, ExprKind::Chain(Box::new(first), rest))
        })
    }

    fn spanning_from(&self, start: usize, kind: ExprKind<'a>) -> Expr<'a> {
        Expr { kind, span: start..self.tokens[self.next.saturating_sub(1)].span.end.max(start) }
    }

    fn operand(&mut self, is_item: bool) -> CompileResult<Expr<'a>> {
        let start = self.peek(0).span.clone();
        if self.depth == MAX_DEPTH {
            return error_at(&start, format!("this is nested more than {MAX_DEPTH} deep; name its parts with `let`"));
        }
        self.depth += 1;
        let kind = self.primary(is_item)?;
        self.depth -= 1;
        let (whole, mut fields) = (self.spanning_from(start.start, kind), Vec::new());
        while self.eat(".") {
            fields.push(self.name()?);
        }
        Ok(if fields.is_empty() {
            whole
        } else {
            self.spanning_from(start.start, ExprKind::Fields(Box::new(whole), fields))
        })
    }

    fn is_at_let(&self) -> bool {
        self.peek(0).text == "let" && self.peek(1).kind == TokenKind::Word && self.peek(2).text == "="
    }

    fn primary(&mut self, is_item: bool) -> CompileResult<ExprKind<'a>> {
        if self.is_at_let() {
            return self.bindings(is_item);
        }
        let token = self.peek(0).clone();
        if token.kind == TokenKind::End || (token.kind == TokenKind::Punctuation && !"+-([{|".contains(token.text)) {
            return self.expected("a value");
        }
        self.next += 1;
        let arguments = match (token.kind, token.text) {
            (TokenKind::Number(number), _) => return Ok(ExprKind::Number(number)),
            (_, name) if self.is_declared(name) => return Ok(ExprKind::Name(name)),
            (_, "(") => {
                let inner = self.expression(false)?;
                return self.expect(")").map(|()| ExprKind::Let(Vec::new(), Box::new(inner)));
            }
            (_, "{") => return self.items(&["}"]).and_then(|items| self.expect("}").map(|()| ExprKind::Block(items))),
            (_, "[") => {
                let mut rows = vec![self.items(&["]", ";"])?];
                while self.eat(";") {
                    rows.push(self.items(&["]", ";"])?);
                }
                self.expect("]")?;
                return Ok(ExprKind::Brackets(complete_rows(rows, self.tree.dimensions())));
            }
            (_, "|") => self.expression(false).and_then(|inner| self.expect("|").map(|()| vec![inner]))?,
            (_, "relative") => self.relative(is_item)?,
            (_, "atan2" | "pow") => {
                self.expect("(")?;
                self.items(&[")"]).and_then(|items| self.expect(")").map(|()| items))?
            }
            (_, name) if matches!(name, "+" | "-" | "unit") || FUNCTIONS.contains(&name) => {
                vec![self.operand(is_item)?]
            }
            (_, name) => return Ok(ExprKind::Name(name)),
        };
        Ok(ExprKind::Apply(token, arguments))
    }

    fn relative(&mut self, is_item: bool) -> CompileResult<Vec<Expr<'a>>> {
        let (angle, vector) = (self.operand(true)?, self.expression(is_item)?);
        if let ExprKind::Chain(_, rest) = &vector.kind
            && let Some((operator, _)) = rest.first().filter(|(operator, _)| OPERATORS[0].contains(&operator.text))
        {
            let message =
                "`relative` turns this whole sum; write (relative angle a) + b, or relative angle (a + b)".into();
            self.tree.warnings.push(ConstraintDiagnostic { message, span: operator.span.clone() });
        }
        Ok(vec![angle, vector])
    }

    /// Parses one or more items, up to but not including one of `ends`. Commas between them are optional.
    fn items(&mut self, ends: &[&str]) -> CompileResult<Vec<Expr<'a>>> {
        let mut items = vec![self.expression(true)?];
        while !ends.contains(&self.peek(0).text) {
            if self.is_at_end_of_statement() || [")", "]", "}"].contains(&self.peek(0).text) {
                return self.expected(&format!("`{}`", ends[0]));
            }
            self.eat(",");
            items.push(self.expression(true)?);
        }
        Ok(items)
    }

    fn bindings(&mut self, is_item: bool) -> CompileResult<ExprKind<'a>> {
        let mut bindings = Vec::new();
        while self.is_at_let() {
            let name = self.peek(1).text;
            self.next += 3;
            bindings.push((name, self.expression(false)?));
            self.expect("in")?;
            *self.declared.entry(name).or_default() += 1;
        }
        let body = self.expression(is_item)?;
        bindings.iter().for_each(|(name, _)| *self.declared.entry(name).or_insert(1) -= 1);
        Ok(ExprKind::Let(bindings, Box::new(body)))
    }
}
