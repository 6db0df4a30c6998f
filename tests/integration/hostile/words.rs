//! Calls every function and property of the reference with hostile values, in random order.

use super::{Dice, PANIC, search};
use crate::common::{Scratch, in_repository};

const SET_UP: &str = r#"
    let b = ball(0.5, #{ mass: 1, position: [0, 1] }); let c = cube(1, #{ mass: 2, position: [0.2, 2] }); let g = ground();
    let sheet = grid(3, 3, 1, 1, #{ mass: 1, spring: [50, 1], position: [0, 3] }); let line = rope([0, 2], [1, 2], 4, #{ mass: 1 });
    let jelly = cube(1, #{ mass: 1, divisions: 2, spring: [80, 1], position: [2, 1] }); let spray = emitter(#{ rate: 90 });
    let im = image(9, 7, #{ dynamic: 3 }); let tip = brush(im); let lamp = light(#{}); let eye = view();
    let s = spring([0, 3], b); let j = anc(c, b, #{ kind: "hinge" }); let pin = attach(vertex(sheet, 0));
    let k = constraint("body p scalar d constraint p.position.x - d", #{ p: c });
    let wind = field(#{ wind: [1, 0, 0] }); let sea = fluid(#{ plane: [0, 1, 0, -1] }); buoyancy vol(b) = sea;
    let path = traj(g, "position", [[0, 0], [0, 0.1]]); let gone = ball(1); remove(gone); let then = snapshot();
    let ticks = 0; fn F4() { ticks += 1; if ticks % 2 == 0 { stop(); } }
    gravity(9.81); yes dynamic; yes image; print("begun");
"#;

const KINDS: [(&str, &str); 9] = [
    ("vol", "b c g sheet line jelly spray"),
    ("link", "s j pin k"),
    ("image", "im"),
    ("brush", "tip"),
    ("field", "wind"),
    ("fluid", "sea"),
    ("traj", "path"),
    ("light", "lamp"),
    ("view", "eye"),
];
const NUMBERS: &str = "0 0 1 1 2 3 -1 7 0.5 0.1 -0.0 1e-9 1e-300 5e-324 1e9 1e15 1e150 1e300 -1e300 1.7e308 INF -INF \
    (0.0/0.0) 40 4294967296 9223372036854775807 (-9223372036854775807-1)";
const OTHERS: &str = r##"() true false "" "red" "position" "hinge" "wrap" "é\x00€" "a.png" "a.csv" "a.obj" "a.glb" "a.gif" "#" '€' [] [[]] #{}
    0..3 5..-5 0..9223372036854775807 b c g sheet line jelly spray im tip s j k wind sea path gone then WORLD vertex(sheet,8)
    point(b,[1,0]) [b,c] [b,b] [gone] picture(2,2) blob(3) ||1 |x|x |x,y|x/y |x,y|[x,y] |p,v,t|v |p,v,t|{reset();} |x,y|{remove(im);1}
    |i,p|{remove(sheet);p} |x,y|{throw(1);} Fn("nothing") Fn("run")"##;

/// The names in the reference: of each function, and of each property with its kind.
#[derive(Default)]
struct Reference {
    functions: Vec<String>,
    properties: Vec<(String, usize)>,
    switches: Vec<String>,
    /// Of the functions.
    examples: Vec<String>,
}

impl Reference {
    fn read() -> Self {
        let page = std::fs::read_to_string(in_repository("docs/reference.md")).unwrap();
        let mut all = Self::default();
        for section in page.split("\n## ").skip(1) {
            let title = section.lines().next().unwrap();
            let names =
                section.lines().filter_map(|row| row.strip_prefix("| `")?.split(['`', '(']).next()).map(String::from);
            match KINDS.iter().position(|(kind, _)| title.ends_with(&format!(" {kind}(id)`"))) {
                Some(kind) => all.properties.extend(names.map(|name| (name, kind))),
                None if title == "Switches" => all.switches.extend(names.map(|name| name.replace("yes ", ""))),
                None if title.starts_with("Syntax") => {}
                None => {
                    all.functions.extend(names);
                    let examples = section.lines().filter_map(|row| row.strip_suffix("` |")?.rsplit(" | `").next());
                    all.examples.extend(
                        examples.map(|example| example.replace("\\|", "|")).filter(|example| !example.contains("fn ")),
                    );
                }
            }
        }
        assert!(all.functions.len() > 90 && all.properties.len() > 140 && all.switches.len() > 9);
        all
    }

    fn value(&self, dice: &mut Dice, depth: usize) -> String {
        let list = |dice: &mut Dice, count: usize| {
            (0..count).map(|_| self.value(dice, depth + 1)).collect::<Vec<_>>().join(", ")
        };
        let numbers =
            |dice: &mut Dice| (0..2 + dice.below(3)).map(|_| one_of(dice, NUMBERS)).collect::<Vec<_>>().join(", ");
        match dice.below(if depth > 1 { 8 } else { 10 }) {
            0..4 => one_of(dice, NUMBERS),
            4..6 => one_of(dice, OTHERS),
            6..8 => format!("[{}]", numbers(dice)),
            8 => {
                let count = 1 + dice.below(4);
                format!("[{}]", list(dice, count))
            }
            _ => format!("#{{ \"{}\": {} }}", dice.pick(&self.properties).0.replace(' ', "_"), list(dice, 1)),
        }
    }

    fn call(&self, dice: &mut Dice, function: &str) -> String {
        let arguments: Vec<String> =
            (0..[0, 1, 1, 2, 2, 3, 3, 4][dice.below(8)]).map(|_| self.value(dice, 0)).collect();
        format!("{function}({})", arguments.join(", "))
    }

    fn access(&self, dice: &mut Dice, (words, kind): &(String, usize)) -> String {
        let ((kind, objects), value) = (KINDS[*kind], self.value(dice, 0));
        let object = one_of(dice, objects);
        let is_per_part =
            ["position", "speed", "acc", "mass", "force", "color"].contains(&words.as_str()) && dice.below(3) == 0;
        let part = match kind {
            "vol" if is_per_part => format!("vertex({})", one_of(dice, "0 1 0..3 -1 99 0.5")),
            "image" if is_per_part => format!("pixel({}, {})", one_of(dice, NUMBERS), one_of(dice, NUMBERS)),
            _ => String::new(),
        };
        match dice.below(8) {
            0 => format!("`${{{words} {part} {kind}({object})}}`"),
            1 => format!("traj({object}, \"{}\", [{value}, {}])", words.replace(' ', "_"), self.value(dice, 0)),
            2 => format!("{words} {part} {kind}({object}) {} {value}", one_of(dice, "+= *= /=")),
            _ => format!("{words} {part} {kind}({object}) = {value}"),
        }
    }

    /// Every entry once, in random order.
    fn script(&self, dice: &mut Dice) -> Vec<String> {
        let mut statements: Vec<String> = self.functions.iter().map(|function| self.call(dice, function)).collect();
        statements.extend(self.properties.iter().map(|property| self.access(dice, property)));
        statements.extend(self.examples.iter().map(|example| spoil(dice, example)));
        statements.extend(std::iter::repeat_n("run(2)".to_string(), 40));
        statements.extend(self.switches.iter().map(|switch| format!("{} {switch}", one_of(dice, "yes no"))));
        (1..statements.len()).rev().for_each(|last| statements.swap(last, dice.below(last + 1)));
        statements
    }
}

/// Replaces some numbers of a good call, which so gets past the checks of its other arguments.
fn spoil(dice: &mut Dice, example: &str) -> String {
    let (mut spoilt, mut is_quoted) = (String::new(), false);
    for piece in example.split_inclusive([' ', ',', '(', ')', '[', ']', ';']) {
        let number = piece.trim_end_matches([' ', ',', ')', ']', ';']);
        let is_spoilt = !is_quoted && number.parse::<f64>().is_ok() && dice.below(3) == 0;
        spoilt += &if is_spoilt { piece.replacen(number, &one_of(dice, NUMBERS), 1) } else { piece.into() };
        is_quoted ^= piece.matches(['"', '`']).count() % 2 == 1;
    }
    spoilt.trim_end_matches(';').into()
}

fn one_of(dice: &mut Dice, words: &str) -> String {
    dice.pick(&words.split_whitespace().collect::<Vec<_>>()).to_string()
}

/// Running into a limit is a fair end, as long as that is heard.
fn survives(statements: &[String]) -> Result<(), String> {
    let guarded = statements.iter().map(|statement| format!("try {{ {statement}; }} catch {{}}\n"));
    let scratch = Scratch::default();
    scratch.write(
        "scene.rhai",
        format!("{SET_UP}{} try {{ run(2); }} catch {{}} save(volumes(), \"all.glb\");", guarded.collect::<String>()),
    );
    let options =
        ["scene.rhai", "--quiet", "--max-seconds", "2", "--max-memory", "1G", "--size", "40x30", "--out", "frames"];
    let outcome = scratch.run(&options);
    let is_fair =
        matches!(outcome.status, Some(0 | 1)) && !outcome.stderr.contains(PANIC) && outcome.stdout.starts_with("begun");
    if is_fair {
        Ok(())
    } else {
        Err(format!("status {:?}, {}\n{}", outcome.status, outcome.stderr, statements.join(";\n")))
    }
}

/// Drops each statement that the failure does not need.
fn shrink(mut statements: Vec<String>, mut failure: String) -> String {
    for index in (0..statements.len()).rev() {
        let statement = statements.remove(index);
        match survives(&statements) {
            Err(smaller) => failure = smaller,
            Ok(()) => statements.insert(index, statement),
        }
    }
    failure
}

#[test]
fn no_value_makes_a_word_panic() {
    let reference = Reference::read();
    search(12, |dice| {
        let statements = reference.script(dice);
        // Each few get a fresh world, since many leave it broken.
        statements.chunks(24).try_for_each(|few| survives(few).map_err(|failure| shrink(few.to_vec(), failure)))
    });
}

#[test]
fn what_the_search_has_found_stays_mended() {
    let found = std::fs::read_to_string(in_repository("tests/integration/hostile/found.rhai")).unwrap();
    for line in found.lines().filter(|line| !line.is_empty() && !line.starts_with("//")) {
        survives(&line.split("; ").map(String::from).collect::<Vec<_>>()).unwrap_or_else(|failure| panic!("{failure}"));
    }
}
