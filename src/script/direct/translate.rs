//! Rewrites Rhai's syntax tree, so that its terms and assignments run directly. The entry points are
//! `translate_statement` and `translate_body`.

use super::super::compile::is_free_of_eval;
use super::code::{Attempt, Code, Declaration, Operation};
use super::loops::{For, Handover, While};
use super::terms::{assignment, lowered_operator, term};
use rhai::{ASTFlags, Expr, FlowControl, Ident, Position, Stmt, StmtBlock};
use std::num::NonZeroUsize;
use std::rc::Rc;

/// Each early return that is rewritten nests the rest of the function one level deeper.
const MAX_EARLY_RETURNS: usize = 16;

#[derive(Default)]
struct Translator {
    /// Set within the fallback of a term, which must not hold the same terms once more.
    is_in_fallback: bool,
    has_translated: bool,
}

/// Returns a top-level statement that does the same, sooner.
pub fn translate_statement(statement: &Stmt) -> Stmt {
    let mut statement = statement.clone();
    // `eval` can declare variables in any block.
    if is_free_of_eval(&statement) {
        statement = match Translator::default().statement(statement.take()) {
            Ok((code, position)) => into_statement(code, position),
            Err(kept) => kept,
        };
    }
    statement
}

/// Returns the code for the statements of a function, unless Rhai would have to run all of it.
pub fn translate_body(statements: Vec<Stmt>) -> Option<Code> {
    let mut translator = Translator::default();
    let code = statements.iter().all(is_free_of_eval).then(|| translator.sequence(statements))?;
    translator.has_translated.then(|| without_returns(code, MAX_EARLY_RETURNS))
}

/// Rewrites the end of a function so that it gives its value without `return`, which travels as an error on the heap.
/// The statements after `if … { return …; }` become its `else`, up to `depth` times.
fn without_returns(code: Code, depth: usize) -> Code {
    match code {
        Code::Return(value, _) => *value,
        Code::If(parts, position) => {
            let [condition, yes, no] = *parts;
            Code::If(Box::new([condition, without_returns(yes, depth), without_returns(no, depth)]), position)
        }
        Code::Block(mut codes) if depth > 0 => {
            if let Some(at) = codes.iter().position(is_early_return) {
                let rest = codes.split_off(at + 1);
                if let Code::If(parts, _) = &mut codes[at] {
                    parts[2] = Code::Block(rest);
                }
            }
            let last = codes.pop().map(|last| without_returns(last, depth - 1));
            Code::Block(codes.into_iter().chain(last).collect())
        }
        other => other,
    }
}

fn is_early_return(code: &Code) -> bool {
    let Code::If(parts, _) = code else { return false };
    let last = if let Code::Block(codes) = &parts[1] { codes.last() } else { Some(&parts[1]) };
    matches!((last, &parts[2]), (Some(Code::Return(..)), Code::Block(otherwise)) if otherwise.is_empty())
}

fn into_statement(code: Code, position: Position) -> Stmt {
    Stmt::Expr(Box::new(code.into_expression(position)))
}

fn block_of(statements: impl IntoIterator<Item = Stmt>, position: Position) -> Code {
    Code::Rhai(Expr::Stmt(Box::new(StmtBlock::new(statements, position, position))))
}

/// Whether only Rhai can undo the statement at the end of its block.
fn needs_block_of_rhai(statement: &Stmt) -> bool {
    match statement {
        Stmt::Var(_, flags, _) => !flags.is_empty(),
        _ => matches!(statement, Stmt::Import(..) | Stmt::Export(..)),
    }
}

fn take_statements(block: &mut StmtBlock) -> Vec<Stmt> {
    std::mem::take(block.statements_mut()).into_iter().collect()
}

impl Translator {
    /// Translates a block's statements to one piece of code.
    fn sequence(&mut self, statements: Vec<Stmt>) -> Code {
        if statements.iter().any(needs_block_of_rhai) {
            let position = statements[0].position();
            return block_of(self.statements(statements), position);
        }
        let declares = statements.iter().any(|statement| matches!(statement, Stmt::Var(..)));
        let translate = |statement| match statement {
            Stmt::Var(declaration, _, position) => self.declaration(*declaration, position),
            _ => self.statement_in_sequence(statement),
        };
        let mut codes: Vec<Code> = statements.into_iter().map(translate).collect();
        if codes.len() == 1 && !declares { codes.remove(0) } else { Code::Block(codes) }
    }

    fn declaration(&mut self, (name, value, slot): (Ident, Expr, Option<NonZeroUsize>), position: Position) -> Code {
        let at = value.position();
        let value = self.code(value);
        // A `slot` is that of a variable which is declared for a second time.
        let is_direct = slot.is_none() && !matches!(&value, Code::Term(term) if term.direct.may_read_prop());
        let value = Rc::new(value);
        let marker = Code::Other(value.clone()).into_expression(at);
        let statement = Stmt::Var(Box::new((name.clone(), marker, slot)), ASTFlags::empty(), position);
        let block = Expr::Stmt(Box::new(StmtBlock::new([statement], position, position)));
        let is_new = slot.is_none();
        Code::Let(Box::new(Declaration { name: name.name, value, block, is_new, is_direct: is_direct.into() }))
    }

    fn for_loop(&mut self, name: Ident, mut flow: FlowControl, position: Position) -> Code {
        let start = flow.expr.start_position();
        let (iterable, body) = (self.code(flow.expr.take()), Rc::new(self.sequence(take_statements(&mut flow.body))));
        let handover = Rc::new(Handover::default());
        flow.expr = Code::Other(handover.clone()).into_expression(start);
        flow.body.statements_mut().push(into_statement(Code::Other(body.clone()), position));
        let fallback = block_of([Stmt::For(Box::new((name.clone(), None, flow)), position)], position);
        self.has_translated = true;
        Code::Other(Rc::new(For { name: name.name, iterable, body, position, fallback, handover }))
    }

    fn while_loop(&mut self, mut flow: FlowControl, position: Position) -> Code {
        let (at, body) = (flow.expr.position(), self.sequence(take_statements(&mut flow.body)));
        let condition = (!flow.expr.is_unit()).then(|| (self.code(flow.expr), at));
        self.has_translated = true;
        Code::Other(Rc::new(While { condition, body, position }))
    }

    fn statement_in_sequence(&mut self, statement: Stmt) -> Code {
        match self.statement(statement) {
            Ok((code, _)) => code,
            Err(Stmt::Expr(expression)) => Code::Rhai(*expression),
            Err(Stmt::FnCall(call, position)) => Code::Rhai(Expr::FnCall(call, position)),
            Err(kept) => {
                let position = kept.position();
                block_of([kept], position)
            }
        }
    }

    /// Translates the statements of a block that Rhai runs. Neighbours that run directly share one marker.
    fn statements(&mut self, statements: Vec<Stmt>) -> Vec<Stmt> {
        let (mut result, mut run, mut start) = (Vec::new(), Vec::new(), Position::NONE);
        let end_run = |run: &mut Vec<Code>, start| match run.len() {
            0 => None,
            1 => Some(into_statement(run.remove(0), start)),
            _ => Some(into_statement(Code::Block(std::mem::take(run)), start)),
        };
        for statement in statements {
            match self.statement(statement) {
                Ok((code, position)) => {
                    start = if run.is_empty() { position } else { start };
                    run.push(code);
                }
                Err(kept) => result.extend(end_run(&mut run, start).into_iter().chain([kept])),
            }
        }
        result.extend(end_run(&mut run, start));
        result
    }

    fn rewrite_block(&mut self, block: &mut StmtBlock) {
        let statements = self.statements(take_statements(block));
        block.statements_mut().extend(statements);
    }

    /// Returns the code for a statement and its position, or else the statement with its parts translated.
    fn statement(&mut self, mut statement: Stmt) -> Result<(Code, Position), Stmt> {
        let position = statement.position();
        if let Some(direct) = assignment(&statement) {
            self.has_translated = true;
            self.rewrite_parts(&mut statement);
            return Ok((Code::Assignment(Attempt::new(direct, block_of([statement], position))), position));
        }
        let code = match statement {
            Stmt::If(mut flow, _) => {
                let at = flow.expr.position();
                let [yes, no] = [&mut flow.body, &mut flow.branch].map(take_statements);
                Code::If(Box::new([self.code(flow.expr), self.sequence(yes), self.sequence(no)]), at)
            }
            Stmt::Return(Some(value), flags, _) if !flags.contains(ASTFlags::BREAK) => {
                Code::Return(Box::new(self.code(*value)), position)
            }
            Stmt::For(header, _) if header.1.is_none() => self.for_loop(header.0, header.2, position),
            Stmt::While(flow, _) => self.while_loop(*flow, position),
            Stmt::BreakLoop(None, flags, _) => Code::LeaveLoop { is_break: flags.contains(ASTFlags::BREAK), position },
            Stmt::Expr(expression) => self.code(*expression),
            Stmt::FnCall(call, _) => self.code(Expr::FnCall(call, position)),
            _ => {
                self.rewrite_parts(&mut statement);
                return Err(statement);
            }
        };
        match code {
            Code::Rhai(Expr::FnCall(call, position)) => Err(Stmt::FnCall(call, position)),
            Code::Rhai(expression) => Err(Stmt::Expr(Box::new(expression))),
            code => Ok((code, position)),
        }
    }

    fn rewrite_parts(&mut self, statement: &mut Stmt) {
        match statement {
            Stmt::Do(flow, ..) => {
                self.rewrite(&mut flow.expr);
                self.rewrite_block(&mut flow.body);
            }
            Stmt::For(header, _) => {
                self.rewrite_at(header.2.expr.start_position(), &mut header.2.expr);
                self.rewrite_block(&mut header.2.body);
            }
            Stmt::TryCatch(flow, _) => {
                [&mut flow.body, &mut flow.branch].into_iter().for_each(|it| self.rewrite_block(it))
            }
            Stmt::Block(block) => self.rewrite_block(block),
            Stmt::Var(declaration, ..) => self.rewrite(&mut declaration.1),
            Stmt::Assignment(parts) => {
                self.rewrite_operands(&mut parts.1.lhs);
                self.rewrite(&mut parts.1.rhs);
            }
            Stmt::Switch(parts, _) => {
                self.rewrite(&mut parts.0);
                let arms = parts.1.expressions.iter_mut();
                arms.flat_map(|arm| [&mut arm.lhs, &mut arm.rhs]).for_each(|part| self.rewrite(part));
            }
            _ => {}
        }
    }

    fn rewrite(&mut self, expression: &mut Expr) {
        self.rewrite_at(expression.position(), expression);
    }

    /// `position` is where Rhai would report a value that does not suit its use.
    fn rewrite_at(&mut self, position: Position, expression: &mut Expr) {
        // Rhai takes a variable that is an argument by reference, and reads a constant as soon as a marker could.
        if !is_leaf(expression) {
            *expression = self.code(expression.take()).into_expression(position);
        }
    }

    fn code(&mut self, mut expression: Expr) -> Code {
        if let Some(direct) = Some(&expression).filter(|_| !self.is_in_fallback).and_then(term) {
            self.has_translated |= !is_leaf(&expression);
            self.is_in_fallback = true;
            let fallback = self.code(expression);
            self.is_in_fallback = false;
            return Code::Term(Attempt::new(direct, fallback));
        }
        match expression {
            Expr::FnCall(mut call, position) if let Some(operator) = lowered_operator(&call) => {
                self.has_translated = true;
                let operands = [0, 1].map(|at| self.code(call.args[at].take()));
                Code::Operator(Box::new(Operation { operator, name: call.name, operands, position }))
            }
            Expr::And(operands, _) => self.short_circuit(operands.into_iter(), true),
            Expr::Or(operands, _) => self.short_circuit(operands.into_iter(), false),
            _ => {
                self.rewrite_operands(&mut expression);
                Code::Rhai(expression)
            }
        }
    }

    fn short_circuit(&mut self, operands: impl Iterator<Item = Expr>, goes_on_if: bool) -> Code {
        let translate = |operand: Expr| {
            let position = operand.position();
            (self.code(operand), position)
        };
        Code::ShortCircuit { goes_on_if, operands: operands.map(translate).collect() }
    }

    /// The inputs of other markers stay as they are, since those look at their syntax.
    fn rewrite_operands(&mut self, expression: &mut Expr) {
        match expression {
            Expr::FnCall(call, _) | Expr::MethodCall(call, _) => call.args.iter_mut().for_each(|it| self.rewrite(it)),
            Expr::Array(items, _) | Expr::InterpolatedString(items, _) => {
                items.iter_mut().for_each(|item| self.rewrite(item))
            }
            Expr::And(operands, _) | Expr::Or(operands, _) | Expr::Coalesce(operands, _) => {
                operands.iter_mut().for_each(|operand| self.rewrite(operand))
            }
            Expr::Map(entries, _) => entries.0.iter_mut().for_each(|(_, value)| self.rewrite(value)),
            Expr::Stmt(block) => self.rewrite_block(block),
            Expr::Dot(parts, ..) | Expr::Index(parts, ..) => {
                self.rewrite_operands(&mut parts.lhs);
                self.rewrite_steps(expression);
            }
            _ => {}
        }
    }

    /// Translates the indices and the arguments of methods in a chain.
    fn rewrite_steps(&mut self, chain: &mut Expr) {
        let is_index = matches!(chain, Expr::Index(..));
        let (Expr::Dot(parts, flags, _) | Expr::Index(parts, flags, _)) = chain else { return };
        let goes_on = !flags.contains(ASTFlags::BREAK) && matches!(parts.rhs, Expr::Dot(..) | Expr::Index(..));
        let step = match &mut parts.rhs {
            Expr::Dot(rest, ..) | Expr::Index(rest, ..) if goes_on => &mut rest.lhs,
            last => last,
        };
        if is_index {
            self.rewrite_at(step.start_position(), step)
        } else {
            self.rewrite_operands(step)
        }
        if goes_on {
            self.rewrite_steps(&mut parts.rhs);
        }
    }
}

fn is_leaf(expression: &Expr) -> bool {
    use Expr::*;
    matches!(
        expression,
        Variable(..) | ThisPtr(_) | IntegerConstant(..) | FloatConstant(..) | BoolConstant(..) | CharConstant(..)
    )
}
