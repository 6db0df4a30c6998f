//! Checks that calls which change their first argument do so as in Rhai, by running seeded programs in a plain Rhai
//! engine too. The functions are taken from that engine's signatures, so that none can be forgotten.

use crate::common::Scratch;
use rand_pcg::Pcg64Mcg;
use rand_pcg::rand_core::{Rng, SeedableRng};
use rhai::{Array, Blob, Dynamic, Engine, FnPtr, FuncInfo, INT, ImmutableString, Map, OptimizationLevel};
use std::any::TypeId;
use std::ops::{Range, RangeInclusive};

const PROGRAMS: u64 = 60;
const CALLS_IN_A_PROGRAM: usize = 24;

/// The variable of each type, and the value that it starts with. The map's keys are also the names of functions.
const VARIABLES: [(&str, &str); 5] = [
    ("items", "[3, 1, 1, 4, 2]"),
    ("table", r#"#{ a: 1, b: 2, len: Fn("twice"), clear: Fn("twice"), remove: Fn("twice") }"#),
    ("line", r#"" a Bab ""#),
    ("bytes", "blob(9, 65)"),
    ("bits", "6"),
];

fn variable_types() -> [TypeId; 5] {
    [
        TypeId::of::<Array>(),
        TypeId::of::<Map>(),
        TypeId::of::<ImmutableString>(),
        TypeId::of::<Blob>(),
        TypeId::of::<INT>(),
    ]
}

/// Returns expressions for an argument of a type. None captures a variable, which would make Rhai pass a copy of it.
fn samples(kind: TypeId) -> &'static [&'static str] {
    const FUNCTIONS: &[&str] = &[
        "|| { this += 1; this > 3 }",
        "|x| x > 2",
        "|x| { this *= 2; x == 1 }",
        "|x, y| x - y",
        "|x, y| y > 1",
        "|| { if this == 4 { throw 0; } this = 0; false }",
        r#"Fn("twice")"#,
    ];
    let all: [(TypeId, &[&str]); 11] = [
        (TypeId::of::<INT>(), &["-1", "0", "1", "2", "7", "len(items)"]),
        (TypeId::of::<Dynamic>(), &["1", "4", "pop(items) ?? 0"]),
        (TypeId::of::<bool>(), &["true", "false"]),
        (TypeId::of::<char>(), &["'a'", "' '"]),
        (TypeId::of::<ImmutableString>(), &[r#""a""#, r#""ab""#, r#""twice""#, "line"]),
        (TypeId::of::<Array>(), &["[8, 9]", "items"]),
        (TypeId::of::<Map>(), &["#{ a: 5, c: 6 }"]),
        (TypeId::of::<Blob>(), &["blob(2, 66)", "bytes"]),
        (TypeId::of::<Range<INT>>(), &["0..2", "1..3"]),
        (TypeId::of::<RangeInclusive<INT>>(), &["0..=1", "2..=3"]),
        (TypeId::of::<FnPtr>(), FUNCTIONS),
    ];
    all.into_iter().find(|(known, _)| *known == kind).map_or(&[], |(_, samples)| samples)
}

struct Function {
    name: String,
    parameters: Vec<TypeId>,
}

/// Lists Rhai's functions that take one of the variables by reference, and whose other arguments have samples.
fn functions_by_reference(engine: &Engine) -> Vec<Function> {
    let describe = |FuncInfo { metadata, .. }: FuncInfo| {
        let (first, others) = metadata.param_types.split_first()?;
        let is_wanted = metadata.params_info.first()?.contains("&mut")
            && rhai::is_valid_function_name(&metadata.name)
            && (variable_types().contains(first) || *first == TypeId::of::<Dynamic>())
            && others.iter().all(|&kind| !samples(kind).is_empty());
        let function = Function { name: metadata.name.to_string(), parameters: metadata.param_types.to_vec() };
        is_wanted.then(|| (metadata.gen_signature(Into::into), function))
    };
    let mut functions = engine.collect_fn_metadata(None, describe, true);
    functions.sort_by(|a, b| a.0.cmp(&b.0));
    functions.into_iter().map(|(_, function)| function).collect()
}

struct Call<'a> {
    name: &'a str,
    variable: &'static str,
    start: &'static str,
    others: Vec<&'static str>,
}

impl Call<'_> {
    fn arguments(&self, first: &str) -> String {
        [&[first], &self.others[..]].concat().join(", ")
    }
}

/// Two programs that must leave the same text in `log`.
#[derive(Default)]
struct Programs {
    rhai: String,
    simrun: String,
}

impl Programs {
    fn add(&mut self, rhai: &str, simrun: &str) {
        self.rhai += &format!("{rhai}\n");
        self.simrun += &format!("{simrun}\n");
    }

    fn add_to_both(&mut self, code: &str) {
        self.add(code, code);
    }

    /// Logs the value of an expression, or that it failed, and then the value that it may have changed.
    fn log(&mut self, rhai: &str, simrun: &str, changed: &str) {
        let logged = |expression: &str| {
            format!(
                "try {{ let result = {expression}; log += `${{[result]}} `; }} catch {{ log += \"failed \"; }} \
                 log += `${{[{changed}]}} ${{{changed}.tag}}; `;"
            )
        };
        self.add(&logged(rhai), &logged(simrun));
    }
}

struct Generator<'a> {
    random: Pcg64Mcg,
    functions: &'a [Function],
    programs: Programs,
}

impl<'a> Generator<'a> {
    fn below(&mut self, count: usize) -> usize {
        (self.random.next_u64() % count as u64) as usize
    }

    fn call(&mut self) -> Call<'a> {
        let functions = self.functions;
        let Function { name, parameters } = &functions[self.below(functions.len())];
        let index = variable_types().iter().position(|kind| *kind == parameters[0]);
        let (variable, start) = VARIABLES[index.unwrap_or_else(|| self.below(VARIABLES.len()))];
        let others = parameters[1..].iter().map(|&kind| samples(kind)[self.below(samples(kind).len())]).collect();
        Call { name, variable, start, others }
    }

    /// Sometimes defines a function with the call's name, and with one parameter fewer, as many, or one more.
    fn define_namesake(&mut self, call: &Call) {
        let header = format!(
            "fn {}({})",
            call.name,
            ["p", "q", "r", "s", "t", "u"][..call.others.len() + self.below(3)].join(", ")
        );
        if self.below(3) == 0 && !self.programs.rhai.contains(&header) {
            self.programs.add_to_both(&format!("{header} {{ 3 }}"));
        }
    }
}

/// Generates programs with `add_call`, and panics unless simrun's leave the same log as Rhai's, without a warning.
fn compare(add_call: fn(&mut Generator, &Call, usize)) {
    let mut engine = Engine::new();
    engine.set_optimization_level(OptimizationLevel::None).set_max_expr_depths(0, 0);
    let functions = functions_by_reference(&engine);
    assert!(functions.len() > 120, "found only {} functions", functions.len());
    let mut failed_calls = 0;
    for seed in 0..PROGRAMS {
        let mut generator =
            Generator { random: Pcg64Mcg::seed_from_u64(seed), functions: &functions, programs: Programs::default() };
        generator.programs.add_to_both(r#"let log = ""; fn twice(x) { x * 2 }"#);
        for (variable, start) in VARIABLES {
            generator.programs.add_to_both(&format!("let {variable} = {start};"));
        }
        for number in 0..CALLS_IN_A_PROGRAM {
            let call = generator.call();
            generator.define_namesake(&call);
            add_call(&mut generator, &call, number);
        }
        // This makes simrun share the variables from the start, but Rhai only from here on.
        generator.programs.add_to_both(&format!("let later = || [{}];", VARIABLES.map(|(name, _)| name).join(", ")));
        let Programs { rhai, simrun } = generator.programs;
        let expected: String = engine.eval(&format!("{rhai} log")).unwrap_or_else(|error| panic!("{error}\n{rhai}"));
        failed_calls += expected.matches("failed").count();
        let outcome = Scratch::default().eval(&format!("{simrun} print(log);"), &["--threads", "1"]);
        assert!(outcome.status == Some(0) && outcome.stderr.is_empty(), "seed {seed}: {}\n{simrun}", outcome.stderr);
        assert_eq!(outcome.stdout.trim_end(), expected.trim_end(), "seed {seed}\n{simrun}");
    }
    assert!(failed_calls < PROGRAMS as usize * CALLS_IN_A_PROGRAM / 3, "{failed_calls} calls failed in Rhai itself");
}

#[test]
fn a_program_in_plain_rhai_keeps_its_meaning() {
    compare(|generator, call, _| {
        let (name, variable, arguments) = (call.name, call.variable, call.arguments(call.variable));
        let expression = match generator.below(9) {
            0 => format!("{name}({},)", call.arguments(&format!("({variable})"))),
            1 => format!("{variable}.{name}({})", call.others.join(", ")),
            2 => format!("call(Fn({name:?}), {arguments})"),
            3 => format!("call(|first| {{ first.take(); }}, {variable})"),
            4 => format!("{variable}.call(|| {name}({}))", call.arguments("this")),
            5 => format!("{{ const {variable} = {}; [{name}({arguments}), {variable}] }}", call.start),
            6 => format!("{{ let {variable} = {}; [{name}({arguments}), {variable}] }}", call.start),
            _ => format!("{name}({arguments})"),
        };
        // A closure must not capture the variables before the end.
        let captures =
            expression.contains(".call(||") && VARIABLES.iter().any(|(name, _)| call.arguments("").contains(name));
        let expression =
            if captures { format!("eval({:?})", format!("{name}({})", call.arguments(variable))) } else { expression };
        generator.programs.log(&expression, &expression, variable);
    });
}

#[test]
fn a_call_in_a_function_or_a_closure_does_what_it_would_at_the_top_level() {
    compare(|generator, call, number| {
        let plain = format!("{}({})", call.name, call.arguments(call.variable));
        let (definition, expression) = match generator.below(3) {
            0 => (format!("let step = || {plain};"), "step.call()".into()),
            _ => (format!("fn step_{number}() {{ {plain} }}"), format!("step_{number}()")),
        };
        generator.programs.add("", &definition);
        generator.programs.log(&plain, &expression, call.variable);
    });
}

#[test]
fn a_method_on_data_does_what_it_would_on_a_map() {
    compare(|generator, call, number| {
        if number == 0 {
            let data = VARIABLES.map(|(name, _)| format!("{name}: {name}")).join(", ");
            let options = format!("#{{ data: #{{ {data} }} }}");
            generator.programs.add(&format!("let agent = {options};"), &format!("let agent = ball(1, {options});"));
        }
        let method = format!("{}.{}({})", call.variable, call.name, call.others.join(", "));
        let chain = match generator.below(2) {
            0 if !VARIABLES.iter().any(|(name, _)| call.arguments("").contains(name)) => {
                generator.programs.add_to_both(&format!("fn step_{number}() {{ this.{method} }}"));
                format!("step_{number}()")
            }
            _ => method,
        };
        let data = ["agent.data", "vol(1).data", "data vol(agent)", r#"agent["data"]"#][generator.below(4)];
        let changed = format!("agent.data.{}", call.variable);
        generator.programs.log(&format!("agent.data.{chain}"), &format!("{data}.{chain}"), &changed);
    });
}

#[test]
fn a_change_that_cannot_be_kept_is_reported_once() {
    for (code, message) in [
        (
            "let a = [1]; for i in 0..2 { for_each(a, || { this += 1; a.push(0); }); } assert(a == [1, 0, 0, 0]);",
            "1:30: `for_each` and the function that it calls both change `a`; the changes by `for_each` are dropped",
        ),
        (
            "let b = ball(1, #{ data: #{ n: 0 } }); fn clash() { this.n = -1; vol(1).data.n += 5; }
             for i in 0..2 { b.data.clash(); } assert(b.data.n == 10);",
            "2:30: this call changes one part of `data` both through `this` and through the object",
        ),
    ] {
        let outcome = Scratch::default().eval(code, &[]);
        outcome.ends_with(0, message);
        assert_eq!(outcome.stderr.matches("dropped").count(), 1, "{}", outcome.stderr);
    }
}

#[test]
fn an_error_in_such_a_call_points_at_it() {
    for (code, message, place) in [
        ("let a = [1]; fn f() { insert(a, \"x\", 1) } f();", "`insert` does not take (array, string, integer)", "1:23"),
        ("fn f() { pop(stak) } let stack = []; f();", "unknown name `stak`; did you mean `stack`?", "1:14"),
        ("let a = [1]; fn f(x) { len(a) } a.map(f);", "`a` is read inside one of its own method calls", "1:28"),
        ("let b = ball(1, #{ data: #{} }); b.data.thnk();", "unknown function `thnk`", "1:41"),
        ("let b = ball(1, #{ name: \"x\" }); b.name.call(|| this = 5);", "cannot be 5", "1:34"),
    ] {
        let outcome = Scratch::default().eval(code, &[]);
        outcome.ends_with(1, message);
        outcome.ends_with(1, place);
    }
}

#[test]
fn closures_that_make_such_calls_are_compiled() {
    let scratch = Scratch::default();
    let closure =
        "|x, y| x * len(levels) + call(half, gain) + data vol(b).len() * b.data.len() + len(levels).to_float()";
    let set_up = "let levels = [1, 2]; let gain = 3.0; let half = |v| v / 2; let b = ball(1, #{ data: [1, 2, 3] });";
    let code = format!("{set_up} assert_near(picture(4, 4, {closure}).max.r, 18.5, 1e-6);");
    scratch.write("painter.rhai", &code);
    for code in [&code, r#"import "painter";"#] {
        let outcome = scratch.eval(code, &["--stats"]);
        assert!(outcome.status == Some(0) && !outcome.stderr.contains("slow closure"), "{code}: {}", outcome.stderr);
    }
}

#[test]
fn such_calls_may_be_nested_deeper_than_phrases() {
    let nested = format!("{}0{}", "get(list, ".repeat(300), ")".repeat(300));
    let code = format!("let list = [0]; fn shares() {{ list }} print({nested});");
    assert_eq!(Scratch::default().eval(&code, &[]).succeeds(), "0\n");
}
