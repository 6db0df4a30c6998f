//! Tells a plus sign from an addition in a list without commas, such as `[1 +2]` or `limit x -1 +1`.
//!
//! The parser first reads every `+` after a value as an addition. Only if that leaves a list too short is a `+` that is
//! written like a sign taken as the start of a new item.

use super::lexer::Token;
use super::syntax::{Expr, ExprKind};

fn is_number(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Number(_) | ExprKind::Name("inf") => true,
        ExprKind::Apply(sign, operands) => matches!(sign.text, "+" | "-") && operands.iter().all(is_number),
        _ => false,
    }
}

fn is_signed_number((operator, operand): &(Token, Expr)) -> bool {
    operator.text == "+" && operator.has_space_only_before && is_number(operand)
}

/// Returns the number of items that [`split_at_signs`] gives.
pub fn count_with_signs(items: &[Expr]) -> usize {
    let signs = |item: &Expr| match &item.kind {
        ExprKind::Chain(_, rest) => rest.iter().filter(|term| is_signed_number(term)).count(),
        _ => 0,
    };
    items.len() + items.iter().map(signs).sum::<usize>()
}

pub fn split_at_signs(items: Vec<Expr>) -> Vec<Expr> {
    let mut chains = Vec::new();
    for item in items {
        let (first, rest) = match item.kind {
            ExprKind::Chain(first, rest) => (*first, rest),
            _ => (item, Vec::new()),
        };
        let mut chain = (first, Vec::new());
        for term in rest {
            if is_signed_number(&term) {
                chains.push(std::mem::replace(&mut chain, (term.1, Vec::new())));
            } else {
                chain.1.push(term);
            }
        }
        chains.push(chain);
    }
    chains.into_iter().map(|(first, rest)| joined(first, rest)).collect()
}

fn joined<'a>(first: Expr<'a>, rest: Vec<(Token<'a>, Expr<'a>)>) -> Expr<'a> {
    match rest.last() {
        Some((_, last)) => Expr { span: first.span.start..last.span.end, kind: ExprKind::Chain(Box::new(first), rest) },
        None => first,
    }
}

/// Splits the rows between square brackets, if that gives each of them one entry for each dimension.
pub fn complete_rows(rows: Vec<Vec<Expr>>, dimensions: usize) -> Vec<Vec<Expr>> {
    let has_only_numbers = |item: &Expr| match &item.kind {
        ExprKind::Chain(first, rest) => is_number(first) && rest.iter().all(is_signed_number),
        _ => false,
    };
    // `[a +1 ; b +2]` is complete as a row vector, but `[1 +2 ; 3 +4]` is how Nape writes a matrix.
    let is_row_vector =
        rows.len() > 1 && rows.iter().all(|row| row.len() == 1) && !rows.iter().flatten().all(has_only_numbers);
    if is_row_vector || rows.iter().any(|row| count_with_signs(row) != dimensions) {
        return rows;
    }
    rows.into_iter().map(split_at_signs).collect()
}
