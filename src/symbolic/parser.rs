//! From tokens to a syntax tree. Runs of operators and of `let` are lists, so only brackets make the tree deep.

use super::lexer::{Kind, Token, tokens};
use super::{Checked, Remark, refuse};
use crate::suggest::did_you_mean;
use std::collections::HashMap;
use std::ops::Range;

const MAX_DEPTH: usize = 64;
const STATEMENTS: [&str; 5] = ["body", "scalar", "vector", "limit", "constraint"];
/// Loosest first.
const OPERATORS: [&[&str]; 4] = [&["+", "-"], &["outer"], &["dot", "cross"], &["*", "/"]];
pub const FUNCTIONS: [&str; 8] = ["sin", "cos", "tan", "sqrt", "exp", "ln", "atan2", "pow"];

pub struct Expr<'a> {
    pub form: Form<'a>,
    pub span: Range<usize>,
}

pub enum Form<'a> {
    Number(f64),
    Name(&'a str),
    Fields(Box<Expr<'a>>, Vec<Token<'a>>),
    Chain(Box<Expr<'a>>, Vec<(Token<'a>, Expr<'a>)>),
    /// `-`, `unit`, `relative`, `|`, or a function.
    Apply(Token<'a>, Vec<Expr<'a>>),
    Let(Vec<(&'a str, Expr<'a>)>, Box<Expr<'a>>),
    /// The rows between square brackets.
    Brackets(Vec<Vec<Expr<'a>>>),
    Block(Vec<Expr<'a>>),
}

pub struct Declaration<'a> {
    pub name: Token<'a>,
    pub is_vector: bool,
    pub default: Option<Expr<'a>>,
    pub rate: Option<Expr<'a>>,
}

#[derive(Default)]
pub struct Tree<'a> {
    pub is_spatial: bool,
    pub bodies: Vec<Token<'a>>,
    pub variables: Vec<Declaration<'a>>,
    pub limits: Vec<[Expr<'a>; 3]>,
    pub constraint: Option<Expr<'a>>,
    pub bounds: Option<[Expr<'a>; 2]>,
    pub warnings: Vec<Remark>,
}

struct Parser<'a> {
    tokens: Vec<Token<'a>>,
    next: usize,
    depth: usize,
    /// How many of the declarations in force have each name, which hides a keyword.
    declared: HashMap<&'a str, usize>,
    tree: Tree<'a>,
}

pub fn parse(text: &str) -> Checked<Tree<'_>> {
    let mut parser =
        Parser { tokens: tokens(text)?, next: 0, depth: 0, declared: HashMap::new(), tree: Tree::default() };
    if parser.eat("space") {
        parser.tree.is_spatial = parser.eat("3");
        if !parser.tree.is_spatial && !parser.eat("2") {
            return parser.expected("2 or 3");
        }
    }
    while parser.peek(0).kind != Kind::End {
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
        self.next += usize::from(token.kind != Kind::End);
        token
    }

    fn eat(&mut self, text: &str) -> bool {
        let is_there = self.peek(0).text == text;
        self.next += usize::from(is_there);
        is_there
    }

    fn expected<T>(&self, what: &str) -> Checked<T> {
        let token = self.peek(0);
        let found = if token.kind == Kind::End { "the text ends".into() } else { format!("found `{}`", token.text) };
        refuse(&token.span, format!("expected {what}, but {found}"))
    }

    fn expect(&mut self, text: &str) -> Checked<()> {
        if self.eat(text) { Ok(()) } else { self.expected(&format!("`{text}`")) }
    }

    fn name(&mut self) -> Checked<Token<'a>> {
        if self.peek(0).kind == Kind::Word { Ok(self.take()) } else { self.expected("a name") }
    }

    fn is_declared(&self, name: &str) -> bool {
        self.declared.get(name).is_some_and(|&count| count > 0)
    }

    fn statement(&mut self) -> Checked<()> {
        let keyword = self.take();
        let twice = || {
            refuse(
                &keyword.span,
                "a text has one `constraint` and one `limit constraint`; put several rows in a { block }",
            )
        };
        match keyword.text {
            "body" | "scalar" | "vector" => loop {
                self.declaration(keyword.text)?;
                if !self.eat(",") {
                    return Ok(());
                }
            },
            "constraint" if self.tree.constraint.is_some() => return twice(),
            "constraint" => self.tree.constraint = Some(self.expression(false)?),
            "limit" if self.peek(1).text != "." && self.eat("constraint") => {
                let bounds = [self.expression(true)?, self.expression(true)?];
                if self.tree.bounds.replace(bounds).is_some() {
                    return twice();
                }
            }
            "limit" => {
                let limit = [self.expression(true)?, self.expression(true)?, self.expression(true)?];
                self.tree.limits.push(limit);
            }
            "space" => return refuse(&keyword.span, "`space` must come first"),
            found => {
                let guess = did_you_mean(found, STATEMENTS);
                return refuse(
                    &keyword.span,
                    format!(
                        "expected an operator, or `body`, `scalar`, `vector`, `limit` or `constraint`, but found `{found}`{guess}"
                    ),
                );
            }
        }
        Ok(())
    }

    fn declaration(&mut self, keyword: &str) -> Checked<()> {
        let name = self.name()?;
        if self.declared.insert(name.text, 1).is_some_and(|count| count > 0) {
            return refuse(&name.span, format!("`{}` is declared twice", name.text));
        }
        if keyword == "body" {
            self.tree.bodies.push(name);
        } else {
            let default = self.eat("=").then(|| self.expression(false)).transpose()?;
            let rate = self.eat("->").then(|| self.expression(false)).transpose()?;
            self.tree.variables.push(Declaration { name, is_vector: keyword == "vector", default, rate });
        }
        Ok(())
    }

    /// An item stands side by side with others.
    fn expression(&mut self, is_item: bool) -> Checked<Expr<'a>> {
        self.chain(0, is_item)
    }

    fn chain(&mut self, level: usize, is_item: bool) -> Checked<Expr<'a>> {
        let Some(operators) = OPERATORS.get(level) else { return self.operand(is_item) };
        let (first, mut rest) = (self.chain(level + 1, is_item)?, Vec::new());
        loop {
            let token = self.peek(0);
            let starts_item = is_item && ((token.text == "-" && token.leans_right) || self.is_declared(token.text));
            if starts_item || !operators.contains(&token.text) {
                break;
            }
            rest.push((self.take(), self.chain(level + 1, is_item)?));
        }
        Ok(if rest.is_empty() { first } else { self.since(first.span.start, Form::Chain(Box::new(first), rest)) })
    }

    fn since(&self, start: usize, form: Form<'a>) -> Expr<'a> {
        Expr { form, span: start..self.tokens[self.next.saturating_sub(1)].span.end.max(start) }
    }

    fn operand(&mut self, is_item: bool) -> Checked<Expr<'a>> {
        let start = self.peek(0).span.clone();
        if self.depth == MAX_DEPTH {
            return refuse(&start, format!("this is nested more than {MAX_DEPTH} deep; name its parts with `let`"));
        }
        self.depth += 1;
        let form = self.primary(is_item)?;
        self.depth -= 1;
        let (whole, mut fields) = (self.since(start.start, form), Vec::new());
        while self.eat(".") {
            fields.push(self.name()?);
        }
        Ok(if fields.is_empty() { whole } else { self.since(start.start, Form::Fields(Box::new(whole), fields)) })
    }

    fn is_at_let(&self) -> bool {
        self.peek(0).text == "let" && self.peek(1).kind == Kind::Word && self.peek(2).text == "="
    }

    fn primary(&mut self, is_item: bool) -> Checked<Form<'a>> {
        if self.is_at_let() {
            return self.bindings(is_item);
        }
        let token = self.peek(0).clone();
        if token.kind == Kind::End || (token.kind == Kind::Sign && !"-([{|".contains(token.text)) {
            return self.expected("a value");
        }
        self.next += 1;
        let arguments = match (token.kind, token.text) {
            (Kind::Number(number), _) => return Ok(Form::Number(number)),
            (_, name) if self.is_declared(name) => return Ok(Form::Name(name)),
            (_, "(") => {
                let inner = self.expression(false)?;
                return self.expect(")").map(|()| Form::Let(Vec::new(), Box::new(inner)));
            }
            (_, "{") => return self.items(&["}"]).and_then(|items| self.expect("}").map(|()| Form::Block(items))),
            (_, "[") => {
                let mut rows = vec![self.items(&["]", ";"])?];
                while self.eat(";") {
                    rows.push(self.items(&["]", ";"])?);
                }
                return self.expect("]").map(|()| Form::Brackets(rows));
            }
            (_, "|") => self.expression(false).and_then(|inner| self.expect("|").map(|()| vec![inner]))?,
            (_, "relative") => self.relative(is_item)?,
            (_, "atan2" | "pow") => {
                self.expect("(")?;
                self.items(&[")"]).and_then(|items| self.expect(")").map(|()| items))?
            }
            (_, name) if name == "-" || name == "unit" || FUNCTIONS.contains(&name) => vec![self.operand(is_item)?],
            (_, name) => return Ok(Form::Name(name)),
        };
        Ok(Form::Apply(token, arguments))
    }

    fn relative(&mut self, is_item: bool) -> Checked<Vec<Expr<'a>>> {
        let (angle, vector) = (self.operand(true)?, self.expression(is_item)?);
        if let Form::Chain(_, rest) = &vector.form
            && let Some((sign, _)) = rest.first().filter(|(sign, _)| OPERATORS[0].contains(&sign.text))
        {
            let message =
                "`relative` turns this whole sum; write (relative angle a) + b, or relative angle (a + b)".into();
            self.tree.warnings.push(Remark { message, span: sign.span.clone() });
        }
        Ok(vec![angle, vector])
    }

    /// One or more, up to one of `ends`. Commas between them are allowed.
    fn items(&mut self, ends: &[&str]) -> Checked<Vec<Expr<'a>>> {
        let mut items = vec![self.expression(true)?];
        while !ends.contains(&self.peek(0).text) {
            let next = self.peek(0);
            let is_statement = STATEMENTS.contains(&next.text) && !self.is_declared(next.text);
            if next.kind == Kind::End || is_statement || [")", "]", "}"].contains(&next.text) {
                return self.expected(&format!("`{}`", ends[0]));
            }
            self.eat(",");
            items.push(self.expression(true)?);
        }
        Ok(items)
    }

    fn bindings(&mut self, is_item: bool) -> Checked<Form<'a>> {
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
        Ok(Form::Let(bindings, Box::new(body)))
    }
}
