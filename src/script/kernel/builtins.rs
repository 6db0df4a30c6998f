//! Operators, properties and built-in functions during a trace, each with exactly the meaning that Rhai gives it.

use super::super::lower::{DIVIDE, INTERNAL, written_operator};
use super::super::words;
use super::symbol::{MAX_EXACT, Sort, Symbol};
use super::trace::{Traced, Tracer, untraceable};
use crate::canvas::{Image, Plane, Tap};
use crate::expr::quantity::{Formula, Quantity, combine, negate};
use crate::expr::{Algebra, Binary, Node, Unary};
use crate::world::props::{Holds, TABLE};
use rhai::{Dynamic, Position};

/// Besides operators and formulas, the functions that change nothing, and so can be called once for all pixels.
const PURE: &str =
    "abs sign min max hypot div noise to_int to_float is_nan is_finite len is_empty contains exists vol type_of";
/// A longer array, indexed by the pixel, would make too long a chain of choices.
const MAX_CHOICES: usize = 256;

fn unary_named(name: &str) -> Option<Unary> {
    words::UNARY.iter().find(|(known, _)| *known == name).map(|(_, op)| *op)
}

impl Tracer<'_> {
    pub(super) fn builtin(&mut self, name: &str, arguments: Vec<Symbol>, position: Position) -> Traced {
        let shown = written_operator(name);
        if let Some(name) = shown.strip_prefix(INTERNAL) {
            return self.internal(name, &arguments).ok_or_else(|| untraceable("this phrase", position));
        }
        let is_operator = !shown.starts_with(char::is_alphabetic);
        let formula = words::find(name).and_then(|word| word.formula);
        let is_pure = is_operator
            || formula.is_some()
            || unary_named(name).is_some()
            || PURE.split(' ').any(|pure| pure == name)
            || (arguments.is_empty() && words::bare_word(name).is_some())
            || (arguments.len() == 1 && name == "param");
        let known: Option<Vec<Dynamic>> = arguments.iter().map(|argument| argument.value().cloned()).collect();
        let result = match known {
            _ if !is_pure => None,
            // The warning about a remainder needs the place, which only the interpreter passes on.
            Some(known) if !(name == DIVIDE && known.iter().all(Dynamic::is_int)) => {
                self.caller.call_native(name, known).ok().map(Symbol::known)
            }
            _ if is_operator => self.operator(shown, &arguments),
            _ => match formula {
                Some(formula) => self.formula(formula, &arguments),
                None => self.function_of_numbers(name, &arguments),
            },
        };

        result.ok_or_else(|| {
            untraceable(
                if is_pure { format!("`{shown}` on these values") } else { format!("a call of `{shown}`") },
                position,
            )
        })
    }

    fn numbers(&mut self, symbols: &[Symbol]) -> Option<Vec<(Node, Sort)>> {
        symbols.iter().map(|symbol| symbol.number(&mut self.graph)).collect()
    }

    fn not(&mut self, truth: Node) -> Node {
        self.graph.with(Binary::Equal, truth, 0.0)
    }

    /// A number that may be an integer, which must then be exact. NaN fails too.
    fn checked(&mut self, node: Node, sort: Sort) -> Symbol {
        if sort == Sort::Float {
            return Symbol::Number(node, sort);
        }
        let size = self.graph.unary(Unary::Abs, node);
        let is_exact = self.graph.with(Binary::Less, size, MAX_EXACT);
        self.require(is_exact);
        match (self.graph.value_of(node), sort) {
            (Some(whole), Sort::Int) => Symbol::known((whole as i64).into()),
            // Integers have no −0.
            (_, Sort::Int) => Symbol::Number(self.graph.with(Binary::Add, node, 0.0), sort),
            _ => Symbol::Number(node, sort),
        }
    }

    fn operator(&mut self, symbol: &str, operands: &[Symbol]) -> Option<Symbol> {
        let arithmetic = [
            ("+", Binary::Add),
            ("-", Binary::Sub),
            ("*", Binary::Mul),
            ("/", Binary::Div),
            ("%", Binary::Rem),
            ("**", Binary::Pow),
        ];
        let op = arithmetic.into_iter().find(|(known, _)| *known == symbol).map(|(_, op)| op);
        match (self.numbers(operands).as_deref(), op) {
            (Some(&[(x, sort)]), Some(Binary::Sub)) => {
                let negated = self.graph.unary(Unary::Neg, x);
                return Some(self.checked(negated, sort));
            }
            (Some(&[a, b]), Some(op)) => return self.arithmetic(op, a, b),
            (Some(&[(a, _), (b, _)]), None) => return self.compare(symbol, a, b).map(Symbol::Truth),
            _ => {}
        }
        let truths: Option<Vec<Node>> = operands.iter().map(|operand| operand.truth(&mut self.graph)).collect();
        match (symbol, truths.as_deref()) {
            ("!", Some(&[a])) => return Some(Symbol::Truth(self.not(a))),
            ("&", Some(&[a, b])) => return Some(Symbol::Truth(self.graph.binary(Binary::Min, a, b))),
            ("|", Some(&[a, b])) => return Some(Symbol::Truth(self.graph.binary(Binary::Max, a, b))),
            ("==" | "!=" | "^", Some(&[a, b])) => {
                return self.compare(if symbol == "==" { "==" } else { "!=" }, a, b).map(Symbol::Truth);
            }
            _ => {}
        }
        let quantities: Vec<_> = operands
            .iter()
            .map(|operand| operand.quantity(&mut self.graph).filter(|_| !operand.is_text()))
            .collect::<Option<_>>()?;
        let count =
            |is_of_kind: fn(&Quantity<Node>) -> bool| quantities.iter().filter(|quantity| is_of_kind(quantity)).count();
        // Arrays and numbers alone have Rhai's own meanings, and vectors do not mix with colours.
        if (count(|q| matches!(q, Quantity::Vector(_))) > 0) == (count(|q| matches!(q, Quantity::Color(..))) > 0) {
            return None;
        }
        match (&quantities[..], op?) {
            ([x], Binary::Sub) => negate(&mut self.graph, x),
            ([a, b], op @ (Binary::Add | Binary::Sub | Binary::Mul | Binary::Div)) => {
                combine(&mut self.graph, op, a, b)
            }
            _ => None,
        }
        .map(Symbol::from)
    }

    fn arithmetic(&mut self, op: Binary, (a, sort_a): (Node, Sort), (b, sort_b): (Node, Sort)) -> Option<Symbol> {
        let result = match (op, self.graph.value_of(b)) {
            (Binary::Pow, Some(exponent)) if [3.0, 4.0, 5.0, 6.0, 7.0, 8.0].contains(&exponent) => {
                (1..exponent as u32).fold(a, |power, _| self.graph.binary(Binary::Mul, power, a))
            }
            _ => self.graph.binary(op, a, b),
        };
        let sort = sort_a.with(sort_b);
        match op {
            _ if sort == Sort::Float => {}
            Binary::Div => {
                let remainder = self.graph.binary(Binary::Rem, a, b);
                let is_whole = self.not(remainder);
                self.require(is_whole);
            }
            Binary::Pow if self.graph.value_of(b).is_none_or(|exponent| exponent < 0.0) => return None,
            _ => {}
        }
        Some(self.checked(result, sort))
    }

    fn compare(&mut self, symbol: &str, a: Node, b: Node) -> Option<Node> {
        words::compare(&mut self.graph, symbol, a, b)
    }

    fn formula(&mut self, formula: Formula, arguments: &[Symbol]) -> Option<Symbol> {
        let quantities: Vec<_> =
            arguments.iter().map(|argument| argument.quantity(&mut self.graph)).collect::<Option<_>>()?;
        let result = formula.apply(&mut self.graph, &quantities)?;
        if let (Formula::Clamp, Some(&[(_, sort), (low, sort_low), (high, sort_high)])) =
            (formula, self.numbers(arguments).as_deref())
        {
            let is_ordered = self.graph.binary(Binary::LessOrEqual, low, high);
            self.require(is_ordered);
            return Some(Symbol::Number(result.scalar()?, sort.with(sort_low).with(sort_high)));
        }
        Some(result.into())
    }

    fn function_of_numbers(&mut self, name: &str, arguments: &[Symbol]) -> Option<Symbol> {
        if name == "noise" {
            return self.noise(arguments);
        }
        if let ("len", [Symbol::Array(items)]) = (name, arguments) {
            return Some(Symbol::known((items.len() as i64).into()));
        }
        let numbers = self.numbers(arguments)?;
        let graph = &mut self.graph;
        let (node, sort) = match (name, &numbers[..]) {
            ("abs", &[(x, sort)]) => (graph.unary(Unary::Abs, x), sort),
            ("to_float", &[(x, _)]) => (x, Sort::Float),
            ("to_int", &[(x, _)]) => (graph.unary(Unary::Trunc, x), Sort::Int),
            ("sign", &[(x, _)]) => {
                let size = graph.unary(Unary::Abs, x);
                let ratio = graph.binary(Binary::Div, x, size);
                (graph.select(x, ratio, x), Sort::Int)
            }
            (_, &[(x, _)]) => (graph.unary(unary_named(name)?, x), Sort::Float),
            ("min", &[(a, sort_a), (b, sort_b)]) => (graph.binary(Binary::Min, a, b), sort_a.with(sort_b)),
            ("max", &[(a, sort_a), (b, sort_b)]) => (graph.binary(Binary::Max, a, b), sort_a.with(sort_b)),
            ("hypot", &[(a, _), (b, _)]) => (graph.binary(Binary::Hypot, a, b), Sort::Float),
            ("atan", &[(a, _), (b, _)]) => (graph.binary(Binary::Atan2, a, b), Sort::Float),
            ("div", &[(a, _), (b, _)]) => {
                let quotient = graph.binary(Binary::Div, a, b);
                (graph.unary(Unary::Trunc, quotient), Sort::Int)
            }
            _ => return None,
        };
        Some(self.checked(node, sort))
    }

    fn require_finite(&mut self, nodes: &[Node]) {
        for &node in nodes {
            let size = self.graph.unary(Unary::Abs, node);
            let is_finite = self.graph.with(Binary::Less, size, f64::INFINITY);
            self.require(is_finite);
        }
    }

    /// One vector, or its components side by side.
    fn point(&mut self, arguments: &[Symbol]) -> Option<[Node; 3]> {
        let whole = if let [one] = arguments { one.clone() } else { Symbol::Array(arguments.into()) };
        whole.quantity(&mut self.graph)?.vector(&mut self.graph).inspect(|point| self.require_finite(point))
    }

    fn noise(&mut self, arguments: &[Symbol]) -> Option<Symbol> {
        let padded = [arguments, &[Symbol::known(Dynamic::ZERO)]].concat();
        let at = self.point(arguments).or_else(|| self.point(&padded).filter(|_| arguments.len() == 1))?;
        Some(Symbol::Number(self.graph.opaque(self.session.chance.borrow().noise(), at), Sort::Float))
    }

    pub(super) fn property(&mut self, target: &Symbol, name: &str, position: Position) -> Traced {
        let value = match target {
            Symbol::Known(value) => match value.as_map_ref() {
                Ok(map) => Some(map.get(name).cloned().unwrap_or_default()),
                Err(_) => {
                    let getter = self.caller.call_native(&format!("get${name}"), vec![(**value).clone()]);
                    getter.or_else(|_| self.caller.call_native("index$get$", vec![(**value).clone(), name.into()])).ok()
                }
            }
            .map(Symbol::known),
            _ if ["length", "unit", "len"].contains(&name)
                && !matches!((target, name), (Symbol::Array(_), "length" | "unit")) =>
            {
                return self.builtin(name, vec![target.clone()], position);
            }
            _ => target
                .quantity(&mut self.graph)
                .and_then(|whole| whole.component(&mut self.graph, name))
                .map(|node| Symbol::Number(node, Sort::Float)),
        };
        value.ok_or_else(|| untraceable(format!("the property `{name}`"), position))
    }

    pub(super) fn with_component(&mut self, whole: &Symbol, name: &str, value: &Symbol) -> Option<Symbol> {
        let (number, _) = value.number(&mut self.graph)?;
        let mut whole = whole.quantity(&mut self.graph).filter(|_| !whole.is_text())?;
        match (&mut whole, name) {
            (Quantity::Color(_, alpha), "a") => *alpha = Some(number),
            (Quantity::Color(rgb, _), _) => rgb[["r", "g", "b"].iter().position(|known| *known == name)?] = number,
            (Quantity::Vector(vector), _) => vector[["x", "y", "z"].iter().position(|known| *known == name)?] = number,
            _ => return None,
        }
        Some(whole.into())
    }

    pub(super) fn index(&mut self, target: &Symbol, index: &Symbol) -> Option<Symbol> {
        let (index, Sort::Int) = index.number(&mut self.graph)? else { return None };
        if let Some(index) = self.graph.value_of(index) {
            let at = |count: usize| usize::try_from(index as i64 + if index < 0.0 { count as i64 } else { 0 }).ok();
            return match target {
                Symbol::Array(items) => items.get(at(items.len())?).cloned(),
                _ => target
                    .value()?
                    .as_array_ref()
                    .ok()
                    .and_then(|items| items.get(at(items.len())?).cloned())
                    .map(Symbol::known),
            };
        }
        let mut items = target.items().filter(|items| items.len() <= MAX_CHOICES)?;
        let zero = self.graph.constant(0.0);
        for is_inside in [
            self.graph.binary(Binary::LessOrEqual, zero, index),
            self.graph.with(Binary::Less, index, items.len() as f64),
        ] {
            self.require(is_inside);
        }
        let last = items.pop()?;
        Some(items.iter().enumerate().fold(last, |other, (at, item)| {
            let is_here = self.graph.with(Binary::Equal, index, at as f64);
            Symbol::choose(&mut self.graph, is_here, item, &other)
        }))
    }

    /// What lowering made of a phrase that reads, or of `/=`.
    fn internal(&mut self, name: &str, arguments: &[Symbol]) -> Option<Symbol> {
        let [prop, ids, pixel] = arguments else {
            return match (name, arguments) {
                ("divisor", [value]) => Some(value.clone()),
                ("is_handle", [value]) => {
                    Some(Symbol::known(value.value().and_then(super::super::convert::handle_of).is_some().into()))
                }
                _ => None,
            };
        };
        let prop = TABLE.props.get(prop.value()?.as_int().ok()? as usize).filter(|_| name == "read")?;
        let ids = ids.value()?.as_array_ref().ok()?;
        if let Some(pixel) = pixel.value() {
            let places = words::places(self.session, prop, &ids, &pixel.as_array_ref().ok()?).ok()?;
            return words::read(self.session, prop, &places).ok().map(Symbol::known);
        }
        let (Holds::Pixels(Some(layer)), [id]) = (prop.holds, &ids[..]) else { return None };
        let at = self.point(&pixel.items().filter(|items| items.len() <= 2)?)?;
        let handle = words::object(self.session, prop.kind, id).ok()?;
        let world = self.session.world();
        let image: &Image = world.get(handle).ok()?;
        let factor = image.factor(layer);
        let [r, g, b, a] = [0, 1, 2, 3].map(|channel| {
            let (size, [first, second]) = (image.size(), image.terms(layer, channel).map(Clone::clone));
            if let (Plane::Flat(first), Plane::Flat(second)) = (&first, &second) {
                return self.graph.constant(((first + second) * factor).into());
            }
            let sample = move |[x, y, _]: [f64; 3]| {
                let tap = Tap::new(size, [x as f32, y as f32]);
                f64::from((first.tap(&tap) + second.tap(&tap)) * factor)
            };
            self.graph.opaque(sample, at)
        });
        Some(Symbol::Color([r, g, b], Some(a)))
    }
}
