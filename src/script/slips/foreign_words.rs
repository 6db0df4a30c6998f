//! The tables of what Python, VPython, NumPy and JavaScript call things, and how each is written here.

/// How to write a function of another language.
#[derive(Clone, Copy)]
pub enum Counterpart {
    /// A function that takes the same arguments.
    Renamed(&'static str),
    /// An expression in which `$1`, `$2` and so on stand for the arguments. The object of a method is the first.
    Rewritten(&'static str),
    Advice(&'static str),
}

use Counterpart::{Advice, Renamed, Rewritten};

pub const LIBRARIES: &[&str] = &[
    "math",
    "Math",
    "numpy",
    "np",
    "scipy",
    "random",
    "vpython",
    "visual",
    "vp",
    "console",
    "THREE",
    "matplotlib",
    "time",
];

/// The constructors that VPython and simrun share, or nearly so.
pub const SHAPES: &[&str] = &["ball", "box", "cube", "cylinder", "capsule", "cone", "torus", "disc", "rect"];

/// Each entry has names that are separated by spaces. A name with its library goes before the same name without.
const FUNCTIONS: &[(&str, Counterpart)] = &[
    ("sphere Sphere simple_sphere", Renamed("ball")),
    ("circle Circle", Renamed("disc")),
    ("rectangle Rectangle", Renamed("rect")),
    ("vector Vector vec2 vec3 Vector2 Vector3 createVector np.array numpy.array", Renamed("vec")),
    ("mag magnitude np.linalg.norm numpy.linalg.norm", Renamed("length")),
    ("mag2", Rewritten("dot($1, $1)")),
    ("norm hat normalize normalized", Renamed("unit")),
    ("distance distanceTo", Renamed("dist")),
    ("lerp", Renamed("mix")),
    ("constrain clip", Renamed("clamp")),
    ("ceil", Renamed("ceiling")),
    ("trunc", Renamed("int")),
    ("fabs", Renamed("abs")),
    ("power", Renamed("pow")),
    ("radians deg2rad", Renamed("to_radians")),
    ("degrees rad2deg", Renamed("to_degrees")),
    ("arcsin", Renamed("asin")),
    ("arccos", Renamed("acos")),
    ("arctan", Renamed("atan")),
    ("arctan2", Renamed("atan2")),
    ("math.log Math.log np.log numpy.log", Rewritten("ln($1)")),
    ("log10", Renamed("log")),
    ("log2", Rewritten("log($1, 2)")),
    ("round toFixed", Rewritten("fixed($1, $2)")),
    ("uniform rand np.random.rand np.random.random np.random.uniform", Renamed("random")),
    ("randint", Rewritten("to_int(floor(random($1, $2 + 1)))")),
    ("choice", Rewritten("$1[to_int(random(0, len($1)))]")),
    ("range arange", Rewritten("0..$1")),
    ("arange", Rewritten("range(to_float($1), to_float($2), to_float($3))")),
    ("arange", Rewritten("$1..$2")),
    ("str String toString repr", Renamed("to_string")),
    ("float", Renamed("to_float")),
    ("parseInt", Renamed("parse_int")),
    ("parseFloat Number", Renamed("parse_float")),
    ("isNaN isnan", Renamed("is_nan")),
    ("type", Renamed("type_of")),
    ("console.log console.info console.error println printf alert", Renamed("print")),
    ("includes", Renamed("contains")),
    ("indexOf index", Renamed("index_of")),
    ("every", Renamed("all")),
    ("extend", Renamed("append")),
    ("upper toUpperCase", Renamed("to_upper")),
    ("lower toLowerCase", Renamed("to_lower")),
    ("startswith startsWith", Renamed("starts_with")),
    ("endswith endsWith", Renamed("ends_with")),
    ("slice", Rewritten("$1.extract($2..$3)")),
    ("average", Renamed("mean")),
    ("stdev", Renamed("deviation")),
    ("gauss normalvariate np.random.normal", Renamed("random_normal")),
    ("read_csv loadtxt genfromtxt", Renamed("table")),
    ("hist", Renamed("histogram")),
    ("curve_fit least_squares polyfit", Advice("`fit(|p| residuals, #{ a: 1 })` finds the parameters of a model")),
    ("max", Rewritten("max(max($1, $2), $3)")),
    ("min", Rewritten("min(min($1, $2), $3)")),
    ("max", Rewritten("$1.reduce(|most, item| max(most, item), -INF)")),
    ("min", Rewritten("$1.reduce(|least, item| min(least, item), INF)")),
    ("list", Rewritten("[]")),
    ("dict", Rewritten("#{}")),
    ("sorted", Advice("`list.sort();` sorts an array in place")),
    ("reversed", Advice("`list.reverse();` reverses an array in place, and `range(9, -1, -1)` counts down")),
    ("enumerate", Advice("`for (item, i) in list { … }` gives each item with its index")),
    ("forEach", Advice("write `for item in list { … }`")),
    ("items entries", Advice("write `for key in map.keys() { print(map[key]); }`")),
    ("copy clone deepcopy", Advice("`let b = a;` already copies an array, a map or a vector")),
    ("format join", Advice("values go into a text between backticks: `v = ${v}`")),
    ("input prompt", Advice("`param(\"name\", 1.0)` reads a value from `--set` or from a slider")),
    (
        "rate requestAnimationFrame setInterval",
        Advice("simrun runs the loop: put the work of one frame in `fn F2() { … }`, and end with `interaction;`"),
    ),
    (
        "graph gcurve gdots",
        Advice("`trace(\"name\", value)` in `fn F3() { … }` records a curve, and `yes plot` draws it"),
    ),
    ("canvas createCanvas", Advice("a scene needs none; `view(…)` sets the camera, and `background(…)` the colour")),
    (
        "slider Slider createSlider",
        Advice("`param(\"name\", 1.0, #{ min: 0, max: 2 })` gives a value that a slider sets"),
    ),
    ("savefig", Renamed("save_plot")),
    (
        "csv to_csv savetxt",
        Advice("`row(\"file.csv\", #{ name: value })` adds a row to a table, and --csv writes the traces"),
    ),
    ("helix", Advice("`spring(a, b)` makes a spring, and draws it")),
    ("attach_trail", Advice("`b.trail = 200;` draws the path of a volume over 200 frames")),
];

const VALUES: &[(&str, &str)] = &[
    ("True TRUE", "true"),
    ("False FALSE", "false"),
    ("None null nil undefined", "()"),
    ("pi Pi", "PI"),
    ("tau TWO_PI", "TAU"),
    ("inf Infinity", "INF"),
    ("math.e Math.E np.e numpy.e", "exp(1)"),
    ("self", "this"),
    ("frameCount", "frame"),
];

const PROPERTIES: &[(&str, &str)] = &[
    ("pos location", "position"),
    ("v vel", "speed"),
    ("a accel", "acc"),
    ("m weight", "mass"),
    ("restitution bounciness", "bounce"),
    ("omega angular_velocity angularVelocity", "speed_rota"),
    ("torque", "force_rota"),
];

fn entries<T: Copy>(table: &'static [(&str, T)], name: &str) -> impl Iterator<Item = T> {
    table.iter().filter(move |(names, _)| names.split(' ').any(|known| known == name)).map(|(_, entry)| *entry)
}

pub fn counterparts(function: &str) -> impl Iterator<Item = Counterpart> {
    entries(FUNCTIONS, function)
}

pub fn own_value_for(name: &str) -> Option<&'static str> {
    entries(VALUES, name).next()
}

pub fn own_property_for(name: &str) -> Option<&'static str> {
    entries(PROPERTIES, name).next()
}

/// Returns the one word that stands for a function, a value or a property of another language, for `help`.
pub fn own_word_for(name: &str) -> Option<&'static str> {
    let function = counterparts(name).find_map(|entry| if let Renamed(own) = entry { Some(own) } else { None });
    function.or(own_value_for(name)).or(own_property_for(name))
}
