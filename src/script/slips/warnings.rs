//! Warns of valid code that means something else in Rhai than in Python or on paper. The entries are
//! `warn_of_slips` and `warn_of_scene`.

use super::super::session::Session;
use super::super::source::{Location, Origin, Source};
use super::code::{Code, KnownNames, Rule, Slip, is_arithmetic, is_ordering};
use super::correction::message;
use std::rc::Rc;

/// Each message costs a pass over the text, and more would not be read.
const MAX_WARNINGS: usize = 20;

pub const RULES: &[Rule] = &[likely_power, negated_power, chained_comparison, color_in_bytes];

/// The warnings are held back until a frame has run or the source has ended. With a float, `^` is an error that gives
/// the same advice, and only running tells.
pub fn warn_of_slips(session: &Session, source: &Rc<Source>) {
    if !matches!(source.origin, Origin::Stdlib(_)) {
        warn_by_rules(session, source, &Code::new(&source.text, &KnownNames::default()));
    }
}

fn warn_by_rules(session: &Session, source: &Rc<Source>, code: &Code) {
    let works_on_bits = works_on_bits(code);
    let candidates = (0..code.len()).filter(|&at| code.at(at) != "^" || !works_on_bits || code.before(at) == "10");
    let mut last_line = None;
    for slip in candidates.filter_map(|at| RULES.iter().find_map(|rule| rule(code, at))).take(MAX_WARNINGS) {
        let location = Location { source: source.clone(), span: slip.span.clone() };
        // One message mends the whole line.
        let (line, _) = location.line_and_column();
        if last_line.replace(line) != Some(line) {
            let warning = format!("{location}: {}", message(&source.text, &KnownNames::default(), &slip, &[RULES]));
            session.held_warnings.borrow_mut().push(warning);
        }
    }
}

/// For a source that is no module. It also warns of functions that nothing calls, but whose names are those of callbacks
/// in other tools.
pub fn warn_of_scene(session: &Session, source: &Rc<Source>) {
    // A later line at the prompt may still call a function.
    if !matches!(source.origin, Origin::File(_)) {
        return warn_of_slips(session, source);
    }
    let known = KnownNames::default();
    let code = Code::new(&source.text, &known);
    warn_by_rules(session, source, &code);
    for at in (1..code.len()).filter(|&at| code.before(at) == "fn") {
        let name = code.at(at);
        let own = match name {
            "f1" | "f2" | "f3" | "f4" | "f5" if code.at(at + 1) == "()" => name.to_uppercase(),
            "update" | "draw" | "on_frame" | "on_update" => "F2".into(),
            "on_collision" | "on_collide" | "onCollision" => "on_contact".into(),
            "keyPressed" | "on_keydown" | "on_key_press" => "on_key".into(),
            _ => continue,
        };
        if source.text.matches(name).nth(1).is_none() {
            let location = Location { source: source.clone(), span: code.span(at..at + 1) };
            let warning = format!("{location}: nothing calls `{name}`; simrun would if it were named `{own}`");
            session.held_warnings.borrow_mut().push(warning);
        }
    }
}

/// Whether the text has other bit operators or hexadecimal numbers, so that its author knows what `^` does.
fn works_on_bits(code: &Code) -> bool {
    (0..code.len()).map(|at| code.at(at)).any(|token| {
        matches!(token, "&" | "<<" | ">>" | "&=" | "|=" | "^=" | "<<=" | ">>=")
            || ["0x", "0b", "0o"].iter().any(|prefix| token.starts_with(prefix))
    })
}

/// A `^` with the operands that powers have and bit masks seldom do: `10^n`, `2^n`, `x ^ 2`, `x ^ 3` and `x^4`.
fn likely_power(code: &Code, at: usize) -> Option<Slip> {
    if code.at(at) != "^" {
        return None;
    }
    let is_likely = match (code.before(at), code.at(at + 1).parse::<f64>()) {
        ("10", _) | (_, Ok(2.0)) => true,
        ("2", Ok(exponent)) if exponent > 3.0 => true,
        ("2", _) => code.is_joined(at),
        (_, Ok(3.0)) if !code.is_number(at.wrapping_sub(1)) => true,
        (_, Ok(exponent)) => code.is_joined(at) && exponent != 1.0 && exponent != 0.0 && exponent < 10.0,
        _ => false,
    };
    power(code, at).filter(|_| is_likely)
}

/// Rewrites the `^` at this index as a power. Integers have no negative powers, and overflow at about 10**19.
pub fn power(code: &Code, at: usize) -> Option<Slip> {
    if code.at(at) != "^" || !code.follows_value(at) {
        return None;
    }
    let cause = "`^` is the exclusive or of two integers, and a power is `**`";
    let (base, end) = (at - 1, code.operand_end(at + 1));
    let exponent = code.text(at + 1..end).trim_matches(['(', ')']);
    if code.at(base) == "10" && exponent.parse::<i32>().is_ok() {
        let factor = base.wrapping_sub(2);
        let is_scientific = code.before(base) == "*"
            && code.is_number(factor)
            && !code.at(factor).contains(['e', 'E', 'x'])
            && !matches!(code.before(factor), "/" | "%" | "**" | "^");
        let (start, mantissa) = if is_scientific { (factor, code.at(factor)) } else { (base, "1") };
        return code.replace(start..end, format!("{mantissa}e{exponent}"), cause);
    }
    if exponent.starts_with('-') {
        let start = code.operand_start(at);
        return code.replace(start..end, format!("pow({}, {})", code.text(start..at), code.text(at + 1..end)), cause);
    }
    code.replace(at..at + 1, "**", cause)
}

/// `-v**2`, in which Rhai applies the minus first. An odd exponent gives the same value either way.
fn negated_power(code: &Code, at: usize) -> Option<Slip> {
    let is_sign = code.at(at) == "-" && !code.follows_value(at);
    let is_negative_number = code.is_number(at) && code.at(at).starts_with('-');
    if !is_sign && !is_negative_number {
        return None;
    }
    let operator = code.operand_end(at);
    let is_odd = code.at(operator + 1).parse::<f64>().is_ok_and(|exponent| exponent.abs() % 2.0 == 1.0);
    if code.at(operator) != "**" || is_odd {
        return None;
    }
    let end = code.chain_end(at, |operator| operator == "**");
    let (base, rest) = (code.text(at..operator), &code.tokens.text[code.end(operator - 1)..code.end(end - 1)]);
    let cause = format!("the minus comes before the power in Rhai, so `{base}{rest}` means `({base}){rest}`");
    code.replace(at..end, format!("-({}{rest})", base[1..].trim_start()), cause)
}

/// CSS's `rgb(255, 128, 0)`. Channels may exceed 1, so only a 255 gives it away.
fn color_in_bytes(code: &Code, at: usize) -> Option<Slip> {
    if code.at(at) != "rgb" || code.defines_function("rgb") {
        return None;
    }
    let (channels, end) = code.arguments(at)?;
    let bytes: Vec<u8> = channels.into_iter().map_while(|channel| code.text(channel).parse().ok()).collect();
    let is_scaled = matches!(code.at(end), "*" | "/") || code.before(at) == "*";
    let slip = code.replace(at..end, format!("{} / 255", code.text(at..end)), "a colour's channels run from 0 to 1");
    slip.filter(|_| bytes.len() == 3 && bytes.contains(&u8::MAX) && !is_scaled)
}

/// Python's `0 < x < 5`, which compares a boolean with a number.
fn chained_comparison(code: &Code, at: usize) -> Option<Slip> {
    if !is_ordering(code.at(at)) || !code.follows_value(at) {
        return None;
    }
    let end = code.chain_end(at + 1, is_arithmetic);
    let middle = code.text(at + 1..end);
    code.replace(at + 1..end, format!("{middle} && {middle}"), "comparisons do not chain, so this is always false")
        .filter(|_| is_ordering(code.at(end)))
}
