//! Recovers the values that the arms of a `switch` match. The entry point is `values_of`.
//!
//! Rhai keeps only their hashes, and does not export its hash function. So the literals after the keyword are read from
//! the text again, and each is compiled in a `switch` of its own, which gives its hash.

use super::super::lower::Tokens;
use super::super::session::Session;
use rhai::{Dynamic, Engine, Position, RangeCase, Stmt, SwitchCasesCollection, Token};

/// Returns each value with the index of an arm that it selects, in the order of the arms.
pub fn values_of(
    session: &Session,
    engine: &Engine,
    arms: &SwitchCasesCollection,
    position: Position,
) -> Option<Vec<(usize, Dynamic)>> {
    let known = &mut session.trace_cache.borrow_mut().switch_values;
    let mut missing: Vec<u64> = arms.cases.keys().copied().filter(|hash| !known.contains_key(hash)).collect();
    if !missing.is_empty() {
        let sources = session.sources.borrow();
        let tokens = Tokens::new(sources.lowered_from(position)?);
        // A range is filed under its hash too.
        let ranges = arms.ranges.iter().map(|range| match range {
            RangeCase::ExclusiveInt(range, _) => format!("{range:?}"),
            RangeCase::InclusiveInt(range, _) => format!("{range:?}"),
        });
        let patterns = ranges.chain(patterns(&tokens).map(String::from));
        let mut found = patterns.filter_map(|pattern| hash_and_value(engine, &pattern));
        while !missing.is_empty() {
            let (hash, value) = found.next()?;
            missing.retain(|other| *other != hash);
            known.insert(hash, value);
        }
    }
    let mut values: Vec<_> =
        arms.cases.iter().flat_map(|(hash, case)| case.blocks.iter().map(|&arm| (arm, known[hash].clone()))).collect();
    // The hash table has no fixed order, and each run must make the same graph.
    values.sort_by_cached_key(|(arm, value)| (*arm, format!("{value:?}")));
    Some(values)
}

/// Lists the pieces of text that may be the pattern of an arm.
fn patterns<'a>(tokens: &'a Tokens) -> impl Iterator<Item = &'a str> {
    (0..tokens.list.len()).filter_map(|start| {
        let unsigned = start + usize::from(matches!(tokens.token(start), Token::Minus | Token::UnaryMinus));
        let end = tokens.list.get(unsigned)?.closer.unwrap_or(unsigned) + 1;
        matches!(tokens.token(end), Token::DoubleArrow | Token::Pipe | Token::If).then(|| tokens.text_of(start..end))
    })
}

fn hash_and_value(engine: &Engine, pattern: &str) -> Option<(u64, Dynamic)> {
    let ast = engine.compile(format!("switch {pattern} {{ {pattern} => 0 }}")).ok()?;
    let [Stmt::Switch(parts, _)] = ast.statements() else { return None };
    Some((*parts.1.cases.keys().next()?, parts.0.get_literal_value(None)?))
}
