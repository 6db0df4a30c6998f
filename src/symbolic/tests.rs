//! Property tests of `Program::compile`: derivatives against finite differences, and errors for mangled texts.

use super::inputs::{BodyQuantity, ProgramInput};
use super::program::{JACOBIAN_BLOCK, Program, ROW_HEAD};
use crate::base::math::{Vec3, rotation_from_vector};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

fn fill(pattern: &str, parts: [&str; 4]) -> String {
    ["S", "T", "V", "W"]
        .iter()
        .zip(parts)
        .fold(pattern.into(), |text, (mark, part)| text.replace(&format!("${mark}"), &format!("({part})")))
}

/// Generates the texts of a scalar and a vector expression, both of them smooth.
fn expressions(is_3d: bool) -> impl Strategy<Value = [String; 2]> {
    let mut scalars = vec![
        "$S + $T",
        "-$S - $T",
        "$S * $T",
        "$S / (2 + sin $T)",
        "$V dot $W",
        "sqrt(1 + $V dot $V)",
        "sin($S) * cos($T)",
        "exp(sin $S)",
        "ln(2 + cos $S)",
        "tan(0.5 * sin $S)",
        "atan2($S, 2 + sin $T)",
        "pow(2 + sin $S, cos $T)",
        "pow(sin $S, 3)",
        "$V.y",
        "|3 + sin $S|",
        "($S outer $V) * $W",
        "let n = $S in n * n - n",
        "2 * $S + 2 * $T - $S",
    ];
    let mut vectors = vec![
        "$V + $W",
        "$S * $V - $W",
        "-$V / 3",
        "relative $S $V",
        "relative a.rotation $V",
        "($V outer $W) * r",
        "unit ($V / (1 + |r|) / (1 + $V dot $V) + 9 * r)",
    ];
    if is_3d {
        vectors.extend(["$V cross $W", "[$S $T 1]", "relative b.rotation $W"]);
    } else {
        scalars.extend(["$V cross $W", "b.rotation * $S", "[$S ; $T] * [1 $S ; $T -2] * $V"]);
        vectors.extend(["[$V]", "[$S $T]", "$S cross $V", "$V cross $T"]);
    }
    let leaves = (
        select(vec!["k", "time", "0.5", "a.position.x", "|b.position|"]),
        select(vec!["a.position", "b.position", "r"]),
    );
    leaves.prop_map(|(s, v)| [s, v].map(String::from)).prop_recursive(3, 16, 2, move |inner| {
        (inner.clone(), inner, select(scalars.clone()), select(vectors.clone())).prop_map(
            |([s, v], [t, w], scalar, vector)| [scalar, vector].map(|pattern| fill(pattern, [&s, &t, &v, &w])),
        )
    })
}

fn text_of(is_3d: bool, [scalar, vector]: &[String; 2]) -> String {
    let (space, rate) = if is_3d { ("space 3", "[0.2 -0.1 0]") } else { ("", "[0.2 -0.1]") };
    format!(
        "{space} body a, b scalar k -> 0.7 vector r -> {rate} limit k -inf inf constraint {{ ({scalar}) ({vector}) }}"
    )
}

/// Returns the inputs at a time, for bodies that move at constant velocities. `numbers` holds twelve values for each
/// body.
fn at(time: f64, is_3d: bool, numbers: &[f64]) -> impl Fn(ProgramInput) -> f64 {
    move |input| match input {
        ProgramInput::Time => 0.3 + time,
        ProgramInput::Slot(slot) => 1.0 + [0.7, 0.2, -0.1, 0.0][slot] * time,
        ProgramInput::Body(body, state) => {
            let [position, velocity, rotation_vector, angular_velocity] =
                [0, 1, 2, 3].map(|index| Vec3::from_column_slice(&numbers[12 * body + 3 * index..][..3]));
            let [rotation_vector, angular_velocity] =
                [rotation_vector, angular_velocity].map(|it| if is_3d { it } else { Vec3::z() * it.z });
            state.of(
                [&(position.add_scalar(1.5) + velocity * time), &velocity, &angular_velocity],
                &(rotation_from_vector(angular_velocity * time) * rotation_from_vector(rotation_vector)),
                rotation_vector.z,
            )
        }
    }
}

fn program_texts() -> impl Strategy<Value = (bool, String)> {
    any::<bool>().prop_flat_map(|is_3d| expressions(is_3d).prop_map(move |pair| (is_3d, text_of(is_3d, &pair))))
}

/// What a mangling edit may put into a text.
const INSERTIONS: &[&str] = &[
    "",
    "|",
    "[",
    "]",
    "{",
    "}",
    ";",
    " -",
    " +1",
    ".",
    "é",
    "1e",
    "#",
    " let ",
    " in ",
    " limit ",
    " relative ",
    "->",
    ",",
    " inf ",
    "/0",
    "\n",
];

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 600,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn derivatives_agree_with_finite_differences(
        (is_3d, text) in program_texts(),
        numbers in prop::collection::vec(-1.0..1.0, 24),
    ) {
        const STEP: f64 = 1e-6;
        let program = Program::compile(&text).unwrap();
        let outputs = |time: f64, numbers: &[f64]| {
            let mut registers = Vec::new();
            let results = program.row_routine.run(&mut registers, at(time, is_3d, numbers));
            (0..program.rows.len() * program.stride()).map(|index| results.get(index)).collect::<Vec<_>>()
        };
        // With the bodies still, only time and the variables move.
        let still: Vec<f64> =
            numbers.iter().enumerate().map(|(index, x)| if index / 3 % 2 == 1 { 0.0 } else { *x }).collect();
        let (now, read) = (outputs(0.0, &numbers), at(0.0, is_3d, &numbers));
        for first in (0..now.len()).step_by(program.stride()) {
            let slope = |numbers: &[f64]| {
                (outputs(STEP, numbers)[first] - outputs(-STEP, numbers)[first]) / (2.0 * STEP)
            };
            let term = |index: usize| {
                let velocity = BodyQuantity::VELOCITIES[index % JACOBIAN_BLOCK];
                now[first + ROW_HEAD + index] * read(ProgramInput::Body(index / JACOBIAN_BLOCK, velocity))
            };
            let (found, allowed) = (slope(&numbers), 1e-5 * (1.0 + now[first].abs() + now[first + 3].abs()));
            prop_assert!((now[first + 3] - found).abs() < allowed, "the rate is {} and not {found}", now[first + 3]);
            let from_jacobian = (0..2 * JACOBIAN_BLOCK).map(term).sum::<f64>() + slope(&still);
            prop_assert!((from_jacobian - found).abs() < allowed, "the Jacobian is wrong");
        }
    }

    #[test]
    fn a_mangled_text_compiles_or_gives_an_error_with_a_span(
        (_, text) in program_texts(),
        edits in prop::collection::vec((0.0..1.0, 0..4usize, select(INSERTIONS)), 1..4),
    ) {
        let mut letters: Vec<char> = text.chars().collect();
        for (position, cut, added) in edits {
            let start = (position * letters.len() as f64) as usize;
            letters.splice(start..letters.len().min(start + cut), added.chars());
        }
        let text: String = letters.into_iter().collect();
        match Program::compile(&text) {
            Ok(program) => prop_assert!(program.describe().contains("C1 = ")),
            Err(error) => prop_assert!(text.get(error.span).is_some() && !error.message.is_empty()),
        }
    }
}

#[test]
fn deep_nesting_is_refused_and_long_runs_are_not() {
    for opening in ["(", "[", "{", "|", "-", "+", "unit ", "let a = ", "sin "] {
        let error = Program::compile(&format!("constraint {}", opening.repeat(100_000))).unwrap_err();
        assert!(error.message.contains("nested"), "{}", error.message);
    }
    let sum = Program::compile(&format!("body b constraint 0{}", " + b.position.x".repeat(20_000))).unwrap();
    assert!(sum.describe().contains("J1[b.velocity.x] = 20000"));
}

#[test]
fn a_chain_of_lets_grows_in_proportion() {
    let length = |count: usize| {
        let text = format!("body b constraint let a = b.position.x in {} a", "let a = a * sin a + a in ".repeat(count));
        Program::compile(&text).unwrap().describe().len()
    };
    assert!(length(1000) < 13 * length(100));
    let doubling = format!("constraint let a = 1 in {} a", "let a = { a a } in ".repeat(60));
    assert!(Program::compile(&doubling).unwrap_err().message.contains("at most"));
}
