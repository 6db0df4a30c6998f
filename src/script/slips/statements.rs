//! The `RULES` for blocks, loops, declarations and imports as other languages write them, and `missing_let`.

use super::code::{Code, Rule, Slip};
use super::foreign_words::LIBRARIES;

pub const RULES: &[Rule] = &[
    keyword,
    colon_block,
    block_without_braces,
    assignment_as_condition,
    loop_in_parentheses,
    loop_over_pairs,
    several_variables,
    type_annotation,
    import,
    statement_without_counterpart,
];

fn keyword(code: &Code, at: usize) -> Option<Slip> {
    let word = code.at(at);
    let has_name = code.is_name(at + 1) && code.continues_line(at + 1);
    let own = match word {
        "def" | "function" if has_name => "fn",
        "var" | "int" | "float" | "double" if has_name && matches!(code.at(at + 2), "=" | ";") => "let",
        "elif" | "elseif" if !code.has_variable(word) && !code.has_function(word) => "else if",
        "raise" if code.is_atom(at + 1) => "throw",
        _ => return None,
    };
    let slip = code.replace(at..at + 1, own, format!("`{word}` is `{own}` in Rhai"));
    slip.filter(|_| code.starts_statement(at))
}

fn colon_block(code: &Code, at: usize) -> Option<Slip> {
    if !matches!(code.at(at), "for" | "if" | "else" | "while" | "fn" | "try") || !code.starts_statement(at) {
        return None;
    }
    let colon = code.rest_of_statement(at + 1).find(|&index| matches!(code.at(index), ":" | "{" | "?" | "lambda"))?;
    if code.at(colon) != ":" {
        return None;
    }
    let last = code.siblings(colon + 1).take_while(|&index| code.continues_line(index)).last();
    let end = last.map_or(colon + 1, |last| code.skip(last));
    let body = if last.is_some() { code.text(colon + 1..end) } else { "…" };
    let space = if code.is_joined(colon) { " " } else { "" };
    code.replace(colon..end, format!("{space}{{ {body} }}"), "a block goes between `{` and `}`, without a `:`")
}

fn block_without_braces(code: &Code, at: usize) -> Option<Slip> {
    let body = match code.at(at) {
        "if" | "while" if code.at(at + 1) == "(" => code.closer(at + 1)? + 1,
        "else" if code.before(at) == "}" => at + 1,
        _ => return None,
    };
    let is_statement = match code.at(body) {
        "and" | "or" | "is" | "not" => false,
        "return" | "break" | "continue" | "throw" => true,
        _ => code.is_word(body),
    };
    let end = code.siblings(body).take_while(|_| is_statement).find(|&index| code.at(index) == ";")? + 1;
    code.replace(body..end, format!("{{ {} }}", code.text(body..end)), "even one statement goes between `{` and `}`")
}

fn assignment_as_condition(code: &Code, at: usize) -> Option<Slip> {
    if !matches!(code.at(at), "if" | "while") {
        return None;
    }
    let inside = at + 1 + usize::from(code.at(at + 1) == "(");
    let found = code.rest_of_statement(inside).find(|&index| matches!(code.at(index), "=" | "{" | ":" | "=>"))?;
    code.replace(found..found + 1, "==", "`=` assigns, and `==` compares").filter(|_| code.at(found) == "=")
}

/// JavaScript's `for (let i = 0; i < n; i++)` and `for (const x of list)`.
fn loop_in_parentheses(code: &Code, at: usize) -> Option<Slip> {
    let close = code.closer(at + 1).filter(|&close| code.at(at) == "for" && code.at(close + 1) != "in")?;
    let name = at + 2 + usize::from(matches!(code.at(at + 2), "let" | "const" | "var" | "int"));
    let values = match code.at(name + 1) {
        "of" | "in" if name + 2 < close => Some(code.text(name + 2..close).to_string()),
        "=" => counted_range(code, name, close),
        _ => None,
    };
    let cause = "`for` goes over a range or an array";
    match values {
        Some(values) => code.replace(at + 1..close + 1, format!("{} in {values}", code.at(name)), cause),
        None => code.advise(at, format!("{cause}; write `for i in 0..10 {{ … }}`, or use `while`")),
    }
}

/// Returns the range that `i = 0; i < n; i++` counts through. `name` is the index of the first `i`.
fn counted_range(code: &Code, name: usize, close: usize) -> Option<String> {
    let semicolons: Vec<usize> = code.siblings(name).filter(|&index| code.at(index) == ";").collect();
    let [first, second] = semicolons[..] else { return None };
    let (from, to, counter) = (code.text(name + 2..first), code.text(first + 3..second), code.at(name));
    if code.at(first + 1) != counter {
        return None;
    }
    let step = match (code.at(second + 1), code.at(second + 2)) {
        ("++", _) | (_, "++") => "1".into(),
        ("--", _) | (_, "--") => "-1".into(),
        (_, "+=") => code.text(second + 3..close).into(),
        (_, "-=") if second + 4 == close => format!("-{}", code.at(second + 3)),
        _ => return None,
    };
    Some(match (code.at(first + 2), step.as_str()) {
        ("<", "1") => format!("{from}..{to}"),
        ("<=", "1") => format!("{from}..={to}"),
        (">=", "-1") => format!("range({from}, {to} - 1, -1)"),
        ("<" | ">", _) => format!("range({from}, {to}, {step})"),
        _ => return None,
    })
}

/// Python's `for i, x in enumerate(list)`. Rhai puts the index second.
fn loop_over_pairs(code: &Code, at: usize) -> Option<Slip> {
    if code.at(at) != "for" || code.at(at + 2) != "," || code.at(at + 4) != "in" {
        return None;
    }
    match code.arguments(at + 5).filter(|(list, _)| code.at(at + 5) == "enumerate" && list.len() == 1) {
        Some((list, end)) => {
            let header = format!("({}, {}) in {}", code.at(at + 3), code.at(at + 1), code.text(list[0].clone()));
            code.replace(at + 1..end, header, "`for` gives each item with its index, the item first")
        }
        None => code.advise(at + 2, "`for` gives one item at a time, or with its index: `for (item, i) in list { … }`"),
    }
}

fn several_variables(code: &Code, at: usize) -> Option<Slip> {
    let (keyword, one_at_a_time) = (code.at(at), "each variable takes a statement of its own");
    let is_declaration = matches!(keyword, "let" | "const");
    let first = at + usize::from(is_declaration);
    let is_list = code.is_name(first) && code.at(first + 1) == "," && code.is_name(first + 2);
    let is_unpacked = (is_list && code.rest_of_statement(first + 1).any(|index| code.at(index) == "="))
        || (is_declaration && matches!(code.at(first), "[" | "(" | "{"));
    if !code.starts_statement(at) {
        return None;
    }
    if is_unpacked {
        return code.advise(first, format!("{one_at_a_time}; write `let a = pair[0]; let b = pair[1];`"));
    }
    let mut value = code.rest_of_statement(first).take_while(|&index| is_declaration && code.at(index) != "lambda");
    let comma = value.find(|&index| code.at(index) == ",")?;
    if code.is_name(comma + 1) && (code.at(comma + 2) == "=" || comma == first + 1) {
        return code.replace(comma..comma + 1, format!("; {keyword}"), one_at_a_time);
    }
    let values = first + 2..code.skip(code.rest_of_statement(comma).last()?);
    let slip = code.replace(values.clone(), format!("[{}]", code.text(values)), "a list goes between `[` and `]`");
    slip.filter(|_| code.at(first + 1) == "=")
}

/// `let x: float = 1` and `fn f(x: float)`.
fn type_annotation(code: &Code, at: usize) -> Option<Slip> {
    let is_parameter = code.enclosing(at).is_some_and(|open| code.declares_function(open.wrapping_sub(1)));
    let is_declared = code.is_name(at) && (is_parameter || matches!(code.before(at), "let" | "const"));
    if !is_declared || code.at(at + 1) != ":" || !code.is_word(at + 2) {
        return None;
    }
    code.replace(at..code.operand_end(at + 2), code.at(at), "a variable has no declared type")
}

/// A line that ends with a value, before a line that starts with a word.
pub fn missing_semicolon(code: &Code, at: usize) -> Option<Slip> {
    let starts_with_word =
        code.is_word(at + 1) || matches!(code.at(at + 1), "let" | "const" | "for" | "if" | "while" | "fn");
    let is_open = code.tokens.ends_value(at) && code.at(at) != "}" && starts_with_word && code.starts_statement(at + 1);
    code.replace(at..at + 1, format!("{};", code.at(at)), "expected `;` to end this statement").filter(|_| is_open)
}

pub fn import(code: &Code, at: usize) -> Option<Slip> {
    let name = code.at(at + 1);
    let is_import = match code.at(at) {
        "import" => {
            LIBRARIES.contains(&name) || (code.is_name(at + 1) && !code.has_variable(name)) || matches!(name, "{" | "*")
        }
        "from" => code.rest_of_statement(at + 1).any(|index| code.at(index) == "import"),
        "GlowScript" => code.is_number(at + 1),
        "Web" => name == "VPython",
        _ => false,
    };
    if !is_import || !code.starts_statement(at) {
        return None;
    }
    if !code.is_name(at + 1) || code.at(at) == "Web" || LIBRARIES.contains(&name) {
        let advice = "leave this line out: shapes, vectors and mathematics are built in, and `help` lists them";
        return code.advise(at, advice);
    }
    let end = code.skip(code.rest_of_statement(at + 1).last()?);
    let alias = if code.at(at + 2) == "as" { code.at(at + 3) } else { name };
    let cause = format!("a module is named in quotes, and its functions are called as `{alias}::name(…)`");
    code.replace(at..end + usize::from(code.at(end) == ";"), format!("import \"{name}\" as {alias};"), cause)
}

pub fn statement_without_counterpart(code: &Code, at: usize) -> Option<Slip> {
    let (word, has_operand) = (code.at(at), code.is_atom(at + 1) && code.continues_line(at + 1));
    let advice = match word {
        "class" if has_operand => {
            "Rhai has no classes; keep the data in a map such as `#{ mass: 1 }`, and write functions that take it"
        }
        "global" | "nonlocal" if has_operand => "leave this out: a function can use the script's top-level variables",
        "del" | "delete" if has_operand => {
            "`remove(handle)` removes an object, and `list.remove(index)` or `map.remove(\"key\")` an item"
        }
        "case" if has_operand => "a `switch` has no `case`; write `switch n { 1 => \"one\", _ => \"other\" }`",
        "except" if has_operand || code.at(at + 1) == ":" => "write `try { … } catch (error) { … }`",
        "pass" if !code.has_variable(word) && !code.tokens.token(at + 1).is_op_assignment() => {
            "leave `pass` out: a block may be empty, as in `{ }`"
        }
        _ => return None,
    };
    code.advise(at, advice).filter(|_| code.starts_statement(at) && !matches!(code.at(at + 1), "=" | "(" | "()"))
}

/// An assignment to a name that is known not to be a variable.
pub fn missing_let(code: &Code, at: usize) -> Option<Slip> {
    let name = code.at(at);
    if !code.is_name(at) || code.at(at + 1) != "=" || !code.starts_statement(at) {
        return None;
    }
    code.replace(at..at + 1, format!("let {name}"), "a new variable needs `let`")
}
