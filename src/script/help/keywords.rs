//! `KEYWORDS`: the help on Rhai's own syntax, and on the other names that are neither functions nor properties.

pub struct Keyword {
    /// The words and symbols under which `help` finds it, separated by spaces. The first is its title.
    names: &'static str,
    pub help: &'static str,
    pub example: &'static str,
}

impl Keyword {
    pub fn name(&self) -> &'static str {
        self.names().next().unwrap_or_default()
    }

    pub fn names(&self) -> impl Iterator<Item = &'static str> + use<> {
        self.names.split(' ')
    }
}

const fn keyword(names: &'static str, help: &'static str, example: &'static str) -> Keyword {
    Keyword { names, help, example }
}

pub const KEYWORDS: &[Keyword] = &[
    keyword(
        "let var variable =",
        "Declares a variable, which lasts to the end of its block. Later assignments need no `let`. Functions can use \
         the variables that are declared outside all blocks.",
        "let height = 2; height += 0.5;",
    ),
    keyword("const constant", "Declares a name whose value cannot change.", "const G = 9.81;"),
    keyword(
        "if else elif",
        "Runs a block if a condition is true, and otherwise the block after `else`, if there is one. The braces are \
         always needed. It has a value, so it can stand in an expression.",
        "let side = if time > 2 { 1 } else if time > 1 { 0 } else { -1 };",
    ),
    keyword(
        "switch case match =>",
        "Chooses the first arm whose value or range matches. `_` matches anything.",
        "let size = switch frame { 0 => \"none\", 1..10 => \"few\", _ => \"many\" };",
    ),
    keyword(
        "for in .. ..= range",
        "Runs a block for each item of a range, an array or a text. `0..3` is 0, 1 and 2; `0..=3` includes 3; and \
         `range(0.0, 1.0, 0.25)` has a step. `for (item, i) in list` gives the index too. Outside a loop, `x in list` \
         tells whether the list contains x.",
        "for i in 0..3 { ball(0.1, #{ position: [i, 0, 0] }); }",
    ),
    keyword("while", "Repeats a block as long as a condition is true.", "let n = 1; while n < 100 { n *= 2; }"),
    keyword(
        "do until",
        "Runs a block once, and then repeats it `while` or `until` a condition is true.",
        "let n = 1; do { n *= 2; } until n > 100;",
    ),
    keyword("loop", "Repeats a block until `break`.", "loop { if random() < 0.5 { break; } }"),
    keyword("break", "Leaves the innermost loop.", "for i in 0..10 { if i == 3 { break; } print(i); }"),
    keyword(
        "continue",
        "Goes on with the next round of the innermost loop.",
        "for i in 0..4 { if i == 2 { continue; } print(i); }",
    ),
    keyword(
        "fn function def",
        "Defines a function, outside all blocks. Its value is that of its last expression, and its arguments are \
         copies. Several functions may share a name if they have different numbers of parameters.",
        "fn square(x) { x * x } print(square(3));",
    ),
    keyword(
        "return",
        "Leaves a function at once, with a value or without one.",
        "fn depth(y) { if y > 0 { return 0; } -y }",
    ),
    keyword(
        "closure lambda call curry Fn",
        "A function without a name, with its parameters between bars. One that is kept in a variable is run by `call`, \
         and `curry` fixes its first arguments. `Fn(\"name\")` gives a named function as such a value.",
        "let twice = |x| 2 * x; print(twice.call(4));",
    ),
    keyword(
        "this",
        "In a function that is called as a method, the value before the dot. The function can change it.",
        "fn double() { this *= 2; } let n = 4; n.double();",
    ),
    keyword(
        "import as export private module ::",
        "Runs a module, which is a .rhai file or a part of the standard library, and names it. The module offers its \
         functions unless they are `private`, and those of its variables that are marked `export`.",
        "import \"easing\" as easing; print(easing::smooth(0.25));",
    ),
    keyword(
        "try catch throw",
        "Runs a block, and if an error ends it, the block after `catch`. `throw` raises an error of your own.",
        "try { throw \"too heavy\"; } catch (error) { print(error); }",
    ),
    keyword(
        "true false bool boolean && || !",
        "The two values of a condition; a number is no condition. `&&` means and, `||` means or, and `!` means not.",
        "let is_early = time < 1 && !false;",
    ),
    keyword(
        "operators operator + - * / % ** ^ += -= *= /= %= **= == != < <= > >= & | << >> ??",
        "`+ - * /` are arithmetic, `%` is the remainder and `**` a power. `/` between two integers drops the \
         remainder. A minus sign applies before `**`, so write `-(x**2)`. `== != < <= > >=` compare. `^ & | << >>` \
         work on the bits of integers, so `^` is no power. `a ?? b` is b if a is (), the empty value.",
        "let kinetic = 0.5 * 2 * 3.0**2; print(kinetic % 2);",
    ),
    keyword(
        "array list tuple []",
        "Values in square brackets, counted from 0, or from the end with −1. It has `len`, `push`, `pop`, `map`, \
         `filter`, `sort` and more. An array of two or three numbers serves as a vector.",
        "let sizes = [1, 2]; sizes.push(3); print(sizes[0] + sizes.len());",
    ),
    keyword(
        "map dict options #{}",
        "Named values between `#{` and `}`. The options of a constructor are a map.",
        "let options = #{ mass: 1 }; options.bounce = 0.5; ball(0.1, options);",
    ),
    keyword(
        "string",
        "A text in double quotes. Between backticks instead, it may span lines, and each `${…}` in it is replaced by \
         its value. Single quotes hold one character.",
        "let v = 2.5; print(`v = ${v} m/s`);",
    ),
    keyword(
        "comment // /* #",
        "`//` starts a comment that ends with the line, and `/*` one that ends with `*/`.",
        "ball(0.1 /* metres */);",
    ),
    keyword(
        "print debug",
        "Writes one value and a line break to standard output. To write several, put them in a text between backticks. \
         `debug` shows a text with its quotes.",
        "print(`t = ${time} s`);",
    ),
    keyword("type_of", "Returns the name of a value's type.", "assert(type_of([1, 2]) == \"array\");"),
    keyword(
        "is_def_var is_def_fn is_shared",
        "Whether a variable of this name exists. `is_def_fn(name, parameters)` asks the same of a function, and \
         `is_shared(x)` whether a closure or a function shares the variable x.",
        "let n = 1; assert(is_def_var(\"n\"));",
    ),
    keyword("eval", "Runs a text as code, and returns its value.", "assert(eval(\"1 + 2\") == 3);"),
    keyword("PI TAU", "π, which is half a turn in radians. `TAU` is 2π, a whole turn.", "cube(1).angle = PI / 4;"),
    keyword("INF", "Infinity, for a limit that does not bind.", "cube(1).limit_position = [-1, 0, -1], [1, INF, 1];"),
    keyword("WORLD", "The fixed world, as one end of a link.", "anc(cube(1, #{ mass: 1 }), WORLD);"),
    keyword(
        "on_contact on_separate",
        "A function of yours that simrun calls when two volumes begin to touch, with a map as `contacts` returns them. \
         `on_separate` is called when they part.",
        "fn on_contact(c) { print(c.impulse); }",
    ),
    keyword(
        "on_break",
        "A function of yours that simrun calls with each link that breaks.",
        "fn on_break(broken) { print(broken); }",
    ),
    keyword(
        "on_key",
        "A function of yours that simrun calls with the name of each key that is pressed in the window.",
        "fn on_key(name) { if name == \"b\" { ball(0.1); } }",
    ),
];

pub fn find(name: &str) -> Option<&'static Keyword> {
    KEYWORDS.iter().find(|keyword| keyword.names().any(|known| known == name))
}
