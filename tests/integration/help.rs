//! `help` answers for any word. `reference.rs` checks that it has every entry of the reference.

use crate::common::Scratch;

#[track_caller]
fn assert_answers(table: &[(&str, &str)]) {
    let code: String = table.iter().map(|(topic, _)| format!("help {topic}; print(\"=====\");\n")).collect();
    let printed = Scratch::default().eval(&code, &[]).succeeds();
    assert_eq!(printed.matches("=====").count(), table.len());
    for ((topic, expected), answer) in table.iter().zip(printed.split("=====")) {
        assert!(answer.contains(expected), "help {topic}: no {expected:?} in {answer}");
    }
}

#[test]
fn keywords_operators_and_constants_are_explained() {
    assert_answers(&[
        ("for", "for i in 0..3"),
        ("in", "whether the list contains"),
        ("let", "Declares a variable"),
        ("else", "else if"),
        ("fn", "Defines a function"),
        ("break", "Leaves the innermost loop"),
        ("break", "break under force link(id)"),
        ("import", "as easing"),
        ("true", "condition"),
        ("print", "backticks"),
        ("this", "before the dot"),
        ("**", "-(x**2)"),
        ("^", "bits of integers"),
        ("PI", "half a turn"),
        ("on_key", "fn on_key(name)"),
        ("\"ball\"", "ball(radius, options)"),
        ("Ball", "ball(radius, options)"),
    ]);
}

#[test]
fn functions_of_rhai_and_of_other_languages_are_explained() {
    assert_answers(&[
        ("push", "push(array, item)"),
        ("log", "base 10"),
        ("sphere", "ball(radius, options)"),
        ("mag", "length(v)"),
        ("def", "fn square(x)"),
    ]);
}

#[test]
fn a_word_that_names_nothing_is_sought_in_the_descriptions() {
    assert_answers(&[
        ("camera", "view("),
        ("torque", "force rota vol(id)"),
        ("collisions", "did you mean `collision`?"),
        ("kinetic energy", "energy vol(id)"),
        ("cloth", "soft::cloth"),
        ("hinges", "anc("),
        ("pixel", "image"),
    ]);
    Scratch::default().eval("help frictoin", &[]).ends_with(1, "no help on `frictoin`; did you mean `friction`?");
}

#[test]
fn a_variable_may_be_named_help() {
    let code = "let help = 2; print({ help in [2] }); print({ help ** 2 }); help += 1; print({ help });";
    assert_eq!(Scratch::default().eval(code, &[]).succeeds(), "true\n4\n3\n");
}
