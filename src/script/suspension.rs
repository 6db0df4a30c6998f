//! Lets a script wait at a `run` or an `interaction` while a web page runs the frames, since a page hears no input
//! until the interpreter has returned.
//!
//! Rhai cannot suspend a call. But a call that is the last thing that a top-level statement does can return at once,
//! provided that the next statement is held back until the frames have run. `tail_calls` finds those calls.

use rhai::{AST, ASTNode, Expr, FnCallExpr, ImmutableString, Position, Stmt};
use std::collections::BTreeMap;

/// A script whose statements from `next` on have yet to run.
pub(super) struct SuspendedScript {
    pub ast: AST,
    pub next: usize,
    /// The tail calls of each function that a statement has called, by its name and arity.
    tails_of_functions: BTreeMap<(ImmutableString, usize), Vec<Position>>,
}

/// A `run` or an `interaction` that has returned, and whose frames the host is running.
#[derive(Clone, Copy)]
pub struct PendingRun {
    /// The number of frames that had been shown when it began.
    pub(super) first: u64,
    /// The number of frames shown at which it ends. An interaction has none.
    pub end: Option<u64>,
    pub(super) position: Position,
}

impl SuspendedScript {
    pub fn new(ast: AST) -> Self {
        Self { ast, next: 0, tails_of_functions: BTreeMap::new() }
    }

    /// Returns the positions of the calls after which the next statement has nothing left to do. If the statement is a
    /// call of one of the script's functions, such as `main()`, the last calls of that function count too.
    pub fn tail_calls(&mut self) -> Vec<Position> {
        let (statement, mut positions) = (&self.ast.statements()[self.next], Vec::new());
        collect(statement, &mut positions);
        if let Some((call, _)) = as_call(statement).filter(|(call, _)| call.namespace.is_empty()) {
            let tails = self.tails_of_functions.entry((call.name.clone(), call.args.len()));
            positions.extend(&*tails.or_insert_with(|| tail_calls_of_function(&self.ast, call)));
        }
        positions
    }
}

/// Rhai shows the body of a function only to a walk over the syntax tree.
fn tail_calls_of_function(ast: &AST, call: &FnCallExpr) -> Vec<Position> {
    // A function that another one calls may be running further up the stack, where more is left to do after its end.
    let has_no_inner_call = ast.clone_functions_only().walk(&mut |path| match path.last() {
        Some(
            ASTNode::Stmt(Stmt::FnCall(inner, _)) | ASTNode::Expr(Expr::FnCall(inner, _) | Expr::MethodCall(inner, _)),
        ) => inner.name != call.name,
        _ => true,
    });
    let mut positions = Vec::new();
    if !has_no_inner_call {
        return positions;
    }
    // Rhai's `clone_functions_only_filtered` ignores its filter.
    let mut function = ast.clone_functions_only();
    function.retain_functions(|_, _, name, arity| call.name == name && call.args.len() == arity);
    function.walk(&mut |path| {
        if let [ASTNode::Stmt(statement)] = path {
            positions.clear();
            collect(statement, &mut positions);
        }
        true
    });
    positions
}

fn as_call(statement: &Stmt) -> Option<(&FnCallExpr, Position)> {
    match statement {
        Stmt::FnCall(call, position) => Some((call, *position)),
        Stmt::Expr(expression) => match &**expression {
            Expr::FnCall(call, position) => Some((call, *position)),
            _ => None,
        },
        _ => None,
    }
}

fn collect(statement: &Stmt, positions: &mut Vec<Position>) {
    let blocks = match statement {
        Stmt::If(branches, _) => vec![&branches.body, &branches.branch],
        Stmt::Block(block) => vec![&**block],
        _ => return positions.extend(as_call(statement).map(|(_, position)| position)),
    };
    blocks.iter().filter_map(|block| block.statements().last()).for_each(|last| collect(last, positions));
}
