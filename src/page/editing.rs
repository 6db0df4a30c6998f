//! Highlighting, completion and help for the playground's editor. They come from the same tables as the REPL's.
//!
//! Offsets and lengths count UTF-16 code units, as JavaScript does.

use crate::script::help as manual;
use crate::script::syntax::{self, TokenClass};
use serde_json::json;

/// Returns the JSON of a list of `[from, to, class]`, in order.
pub fn highlight(text: &str) -> String {
    let (mut byte, mut offset) = (0, 0);
    let mut offset_of = |later_byte: usize| {
        offset += text[std::mem::replace(&mut byte, later_byte)..later_byte].encode_utf16().count();
        offset
    };
    let spans = syntax::classify(text).into_iter().map(|(span, class)| {
        let class = match class {
            TokenClass::Keyword => "keyword",
            TokenClass::Word => "word",
            TokenClass::Number => "number",
            TokenClass::Text => "text",
            TokenClass::Comment => "comment",
        };
        json!([offset_of(span.start), offset_of(span.end), class])
    });
    spans.collect::<serde_json::Value>().to_string()
}

/// Completes the last word of a line. Returns the JSON of `{ typed, options: [{ label, parameters }] }`, where `typed`
/// is the length of what the labels replace. `script` supplies the user's own names.
pub fn complete(line: &str, script: &str) -> String {
    let (start, mut labels) = manual::complete(line, &syntax::declared_names(script));
    labels.sort();
    labels.dedup();
    let options: Vec<_> =
        labels.iter().map(|label| json!({ "label": label, "parameters": manual::parameters(label) })).collect();
    json!({ "typed": line[start..].encode_utf16().count(), "options": options }).to_string()
}

/// Returns what `help` prints on a topic.
pub fn help(topic: &str) -> String {
    manual::about(topic).unwrap_or_else(|message| message)
}

/// Whether the prompt should wait for another line.
pub fn is_incomplete(text: &str) -> bool {
    syntax::is_incomplete(text)
}
