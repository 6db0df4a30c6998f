//! Turns a `Slip` into a message that shows the user's own line, mended. The entries are `first_slip` and `message`.

use super::code::{Code, KnownNames, Rule, Slip};
use std::ops::Range;

const MAX_SLIPS_IN_A_LINE: usize = 16;
/// Longer code is not repeated in a message.
const MAX_SHOWN_BYTES: usize = 160;

/// Widens a range of bytes to whole lines, without the last line break.
pub fn whole_lines(text: &str, bytes: Range<usize>) -> Range<usize> {
    let start = text[..bytes.start].rfind('\n').map_or(0, |at| at + 1);
    start..text[bytes.end..].find('\n').map_or(text.len(), |at| bytes.end + at)
}

/// Returns the first slip that shows within some bytes. Each group of rules is tried on all of them before the next.
pub fn first_slip(code: &Code, bytes: Range<usize>, groups: &[&[Rule]]) -> Option<Slip> {
    let first = code.tokens.list.partition_point(|lexeme| lexeme.span.start < bytes.start);
    let indices = || (first..=code.len()).take_while(|&index| code.start(index) <= bytes.end);
    groups.iter().find_map(|rules| indices().find_map(|index| rules.iter().find_map(|rule| rule(code, index))))
}

/// Returns the cause of a slip, followed by its line with that slip mended and all others that `groups` find there.
pub fn message(text: &str, known: &KnownNames, slip: &Slip, groups: &[&[Rule]]) -> String {
    let Some(replacement) = &slip.replacement else { return slip.cause.clone() };
    let (mut text, mut lines) = (text.to_string(), whole_lines(text, slip.span.clone()));
    let (mut edit, mut advice) = (Some((slip.span.clone(), replacement.clone())), String::new());
    for _ in 0..MAX_SLIPS_IN_A_LINE {
        let Some((span, replacement)) = edit.take() else { break };
        lines.end = lines.end - span.len() + replacement.len();
        text.replace_range(span, &replacement);
        let next = first_slip(&Code::new(&text, known), lines.clone(), groups);
        match next.filter(|next| lines.start <= next.span.start && next.span.end <= lines.end) {
            Some(Slip { span, replacement: Some(replacement), .. }) => edit = Some((span, replacement)),
            Some(Slip { cause, .. }) => advice = format!("; also, {cause}"),
            None => {}
        }
    }
    match [&text[lines], replacement.as_str()].into_iter().find_map(on_one_line) {
        // Backticks around code that has its own would be taken for a part of it.
        Some(code) if code.contains('`') => format!("{}{advice}; write: {code}", slip.cause),
        Some(code) => format!("{}; write `{code}`{advice}", slip.cause),
        None => slip.cause.clone(),
    }
}

/// Joins the lines of some code, unless it is long or a comment would swallow a part of it.
fn on_one_line(code: &str) -> Option<String> {
    let joined = code.lines().map(str::trim).collect::<Vec<_>>().join(" ");
    let has_inner_comment = code.lines().rev().skip(1).any(|line| line.contains("//"));
    ((1..=MAX_SHOWN_BYTES).contains(&joined.len()) && !has_inner_comment).then_some(joined)
}
