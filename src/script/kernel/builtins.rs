//! Traces operators, properties and built-in functions, each with exactly the meaning that it has in the interpreter.
//! The entry points are `Tracer::builtin`, `Tracer::property` and `Tracer::index`. Each takes values that are of one
//! kind at all pixels.

use super::super::convert::handle_of;
use super::super::lower::{DIVIDE, INTERNAL, written_operator};
use super::super::random::{KEY_WIDTH, hash_key};
use super::super::words;
use super::dependencies::{Channel, Dependency, PixelRead, Query, TracedChannel, channels_of, is_self_contained};
use super::fallback::Obstacle;
use super::symbol::{MAX_EXACT_INT, NumberKind, Symbol};
use super::trace::{Traced, Tracer, untraceable};
use crate::expr::quantity::{Formula, Quantity, combine, negate};
use crate::expr::{Algebra, Binary, Node, Unary, opaque_for_points};
use crate::world::props::{Conversion, PROP_TABLE, PerPixel};
use rhai::{Dynamic, Position};
use std::rc::Rc;

/// The functions, besides operators and formulas, that have no side effects. If their arguments are the same for all
/// pixels, one call serves for all.
const PURE: &str =
    "abs sign min max hypot div to_int to_float is_nan is_finite len is_empty contains type_of sum mean deviation";
/// The functions without side effects whose result depends on more than their arguments.
const READING: &str = "noise exists vol level spectrum beat";
/// An index that varies by pixel becomes a chain of selects, one for each item. This limits the length of the array.
const MAX_CHOICES: usize = 256;

fn find_unary(name: &str) -> Option<Unary> {
    words::UNARY.iter().find(|(known, _)| *known == name).map(|(_, op)| *op)
}

impl Tracer<'_> {
    /// Traces a call of a native function or an operator. If all arguments are known, it is evaluated at once.
    pub(super) fn builtin(&mut self, name: &str, arguments: &[Symbol], position: Position) -> Traced {
        self.position = position;
        let written = written_operator(name);
        if let Some(name) = written.strip_prefix(INTERNAL) {
            return self.internal(name, arguments).ok_or_else(|| untraceable(Obstacle::Phrase, position));
        }
        let is_operator = !written.starts_with(char::is_alphabetic);
        let formula = words::find(name).and_then(|word| word.formula);
        let is_reading = READING.split(' ').any(|reading| reading == name)
            || (arguments.is_empty() && words::bare_word(name).is_some())
            || (arguments.len() == 1 && ["param", "random"].contains(&name));
        let is_pure = is_operator
            || formula.is_some()
            || find_unary(name).is_some()
            || PURE.split(' ').any(|pure| pure == name)
            || is_reading;
        let known: Option<Vec<_>> = arguments.iter().map(Symbol::shared_value).collect();
        let result = match known {
            _ if !is_pure => None,
            // A division of integers may have to warn of a lost remainder. Only the interpreter knows the position for
            // that warning, so such a division is traced, and falls back if it has a remainder.
            Some(known) if !(name == DIVIDE && known.iter().all(|value| value.is_int())) => {
                self.call_known(name, known, is_reading)
            }
            // A power is computed in another way if an operand is a constant, and a parameter must act as one would.
            _ if ["**", "pow"].contains(&name) && arguments.iter().any(|argument| self.is_parameter(argument)) => None,
            _ if is_operator => self.operator(written, arguments),
            _ => match formula {
                Some(formula) => self.formula(formula, arguments),
                None => self.numeric_function(name, arguments),
            },
        };

        let obstacle = if is_pure { Obstacle::Operands } else { Obstacle::Call };
        result.ok_or_else(|| untraceable(obstacle(written.into()), position))
    }

    fn call_known(&mut self, name: &str, arguments: Vec<Rc<Dynamic>>, is_reading: bool) -> Option<Symbol> {
        let may_change = is_reading || !arguments.iter().all(|argument| is_self_contained(argument));
        let query = Query::Call(name.into(), arguments);
        if may_change { self.ask(query) } else { query.ask(self.session, self.caller).map(Symbol::known) }
    }

    /// Whether this is a number that is not a constant, and yet the same for all pixels.
    fn is_parameter(&self, symbol: &Symbol) -> bool {
        matches!(*symbol, Symbol::Number(node, _) if self.graph.is_uniform(node) && self.graph.value_of(node).is_none())
    }

    fn numbers(&mut self, symbols: &[Symbol]) -> Option<Vec<(Node, NumberKind)>> {
        symbols.iter().map(|symbol| symbol.number(&mut self.graph)).collect()
    }

    fn not(&mut self, truth: Node) -> Node {
        self.graph.binary_with_constant(Binary::Equal, truth, 0.0)
    }

    /// Requires a condition of the pixels at which a number of this kind is an integer.
    fn require_of_integers(&mut self, kind: NumberKind, condition: Node, obstacle: Obstacle) {
        let (is_int, always) = (kind.is_int(&mut self.graph), self.graph.constant(1.0));
        let holds = self.graph.select(is_int, condition, always);
        self.require(holds, obstacle);
    }

    /// Wraps a node as a number. Where it is an integer, it is required to be small enough for an `f64` to hold
    /// exactly. NaN fails that check too.
    fn require_exact(&mut self, node: Node, kind: NumberKind) -> Symbol {
        if kind == NumberKind::Float {
            return Symbol::Number(node, kind);
        }
        let magnitude = self.graph.unary(Unary::Abs, node);
        let is_exact = self.graph.binary_with_constant(Binary::Less, magnitude, MAX_EXACT_INT);
        self.require_of_integers(kind, is_exact, Obstacle::LargeInteger);
        match (self.graph.value_of(node), kind) {
            (Some(whole), NumberKind::Int) => Symbol::known((whole as i64).into()),
            // Adding 0 turns −0 into 0, since integers have no negative zero.
            (_, NumberKind::Int) => Symbol::Number(self.graph.binary_with_constant(Binary::Add, node, 0.0), kind),
            _ => Symbol::Number(node, kind),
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
            (Some(&[(x, kind)]), Some(Binary::Sub)) => {
                let negated = self.graph.unary(Unary::Neg, x);
                return Some(self.require_exact(negated, kind));
            }
            (Some(&[a, b]), Some(op)) => return self.arithmetic(op, a, b),
            (Some(&[(a, _), (b, _)]), None) => return self.compare(symbol, a, b).map(Symbol::Bool),
            _ => {}
        }
        if let ("==" | "!=", true) = (symbol, operands.iter().any(Symbol::is_unit)) {
            // The other operand varies by pixel, so it is not `()`.
            return Some(Symbol::known((symbol == "!=").into()));
        }
        let truths: Option<Vec<Node>> = operands.iter().map(|operand| operand.boolean(&mut self.graph)).collect();
        match (symbol, truths.as_deref()) {
            ("!", Some(&[a])) => return Some(Symbol::Bool(self.not(a))),
            ("&", Some(&[a, b])) => return Some(Symbol::Bool(self.graph.binary(Binary::Min, a, b))),
            ("|", Some(&[a, b])) => return Some(Symbol::Bool(self.graph.binary(Binary::Max, a, b))),
            ("==" | "!=" | "^", Some(&[a, b])) => {
                return self.compare(if symbol == "==" { "==" } else { "!=" }, a, b).map(Symbol::Bool);
            }
            _ => {}
        }
        let quantities: Vec<_> = operands
            .iter()
            .map(|operand| operand.quantity(&mut self.graph).filter(|_| !operand.is_text()))
            .collect::<Option<_>>()?;
        let count =
            |is_of_kind: fn(&Quantity<Node>) -> bool| quantities.iter().filter(|quantity| is_of_kind(quantity)).count();
        // What remains must involve either vectors or colours. With neither, Rhai's own meaning for arrays applies, and
        // the two do not mix.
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

    fn arithmetic(
        &mut self,
        op: Binary,
        (a, kind_a): (Node, NumberKind),
        (b, kind_b): (Node, NumberKind),
    ) -> Option<Symbol> {
        let result = match (op, self.graph.value_of(b)) {
            (Binary::Pow, Some(exponent)) if [3.0, 4.0, 5.0, 6.0, 7.0, 8.0].contains(&exponent) => {
                (1..exponent as u32).fold(a, |power, _| self.graph.binary(Binary::Mul, power, a))
            }
            _ => self.graph.binary(op, a, b),
        };
        let kind = kind_a.promote(kind_b, &mut self.graph);
        match op {
            _ if kind == NumberKind::Float => {}
            Binary::Div => {
                let remainder = self.graph.binary(Binary::Rem, a, b);
                let is_whole = self.not(remainder);
                self.require_of_integers(kind, is_whole, Obstacle::Remainder);
            }
            Binary::Pow if self.graph.value_of(b).is_none_or(|exponent| exponent < 0.0) => {
                let NumberKind::IntWhere(_) = kind else { return None };
                let never = self.graph.constant(0.0);
                self.require_of_integers(kind, never, Obstacle::Operands("**".into()));
            }
            _ => {}
        }
        Some(self.require_exact(result, kind))
    }

    fn compare(&mut self, symbol: &str, a: Node, b: Node) -> Option<Node> {
        words::compare(&mut self.graph, symbol, a, b)
    }

    fn formula(&mut self, formula: Formula, arguments: &[Symbol]) -> Option<Symbol> {
        let quantities: Vec<_> =
            arguments.iter().map(|argument| argument.quantity(&mut self.graph)).collect::<Option<_>>()?;
        let result = formula.apply(&mut self.graph, &quantities)?;
        if let (Formula::Clamp, Some(&[(_, kind), (low, kind_low), (high, kind_high)])) =
            (formula, self.numbers(arguments).as_deref())
        {
            let is_ordered = self.graph.binary(Binary::LessOrEqual, low, high);
            self.require(is_ordered, Obstacle::ClampOrder);
            let kind = kind.promote(kind_low, &mut self.graph).promote(kind_high, &mut self.graph);
            return Some(Symbol::Number(result.scalar()?, kind));
        }
        Some(result.into())
    }

    fn numeric_function(&mut self, name: &str, arguments: &[Symbol]) -> Option<Symbol> {
        if name == "noise" {
            return self.noise(arguments);
        }
        if let ("random", [key]) = (name, arguments) {
            return self.random(key);
        }
        if let ("len", [Symbol::Array(items)]) = (name, arguments) {
            return Some(Symbol::known((items.len() as i64).into()));
        }
        let numbers = self.numbers(arguments)?;
        let graph = &mut self.graph;
        let (node, kind) = match (name, &numbers[..]) {
            ("abs", &[(x, kind)]) => (graph.unary(Unary::Abs, x), kind),
            ("to_float", &[(x, _)]) => (x, NumberKind::Float),
            ("to_int", &[(x, _)]) => (graph.unary(Unary::Trunc, x), NumberKind::Int),
            ("sign", &[(x, _)]) => {
                let magnitude = graph.unary(Unary::Abs, x);
                let ratio = graph.binary(Binary::Div, x, magnitude);
                (graph.select(x, ratio, x), NumberKind::Int)
            }
            (_, &[(x, _)]) => (graph.unary(find_unary(name)?, x), NumberKind::Float),
            ("min", &[(a, kind_a), (b, kind_b)]) => (graph.binary(Binary::Min, a, b), kind_a.promote(kind_b, graph)),
            ("max", &[(a, kind_a), (b, kind_b)]) => (graph.binary(Binary::Max, a, b), kind_a.promote(kind_b, graph)),
            ("hypot", &[(a, _), (b, _)]) => (graph.binary(Binary::Hypot, a, b), NumberKind::Float),
            ("atan", &[(a, _), (b, _)]) => (graph.binary(Binary::Atan2, a, b), NumberKind::Float),
            ("div", &[(a, _), (b, _)]) => {
                let quotient = graph.binary(Binary::Div, a, b);
                (graph.unary(Unary::Trunc, quotient), NumberKind::Int)
            }
            _ => return None,
        };
        Some(self.require_exact(node, kind))
    }

    fn require_finite(&mut self, nodes: &[Node]) {
        for &node in nodes {
            let magnitude = self.graph.unary(Unary::Abs, node);
            let is_finite = self.graph.binary_with_constant(Binary::Less, magnitude, f64::INFINITY);
            self.require(is_finite, Obstacle::NotFinite);
        }
    }

    /// Reads a point that is given as one vector or as separate components, and requires it to be finite.
    fn point(&mut self, arguments: &[Symbol]) -> Option<[Node; 3]> {
        let whole = if let [one] = arguments { one.clone() } else { Symbol::Array(arguments.into()) };
        whole.quantity(&mut self.graph)?.vector(&mut self.graph).inspect(|point| self.require_finite(point))
    }

    fn noise(&mut self, arguments: &[Symbol]) -> Option<Symbol> {
        let padded = [arguments, &[Symbol::known(Dynamic::ZERO)]].concat();
        let at = self.point(arguments).or_else(|| self.point(&padded).filter(|_| arguments.len() == 1))?;
        self.ask(Query::Seed);
        Some(Symbol::Number(self.graph.noise(self.session.random.borrow().noise(), at), NumberKind::Float))
    }

    /// Traces `random(key)`, in the steps of `RandomSource::at_key`.
    fn random(&mut self, key: &Symbol) -> Option<Symbol> {
        let mut numbers = match key.quantity(&mut self.graph)? {
            Quantity::Scalar(number) => vec![number],
            Quantity::Vector(vector) => vector.into(),
            Quantity::List(numbers) => numbers,
            Quantity::Color(..) => return None,
        };
        self.require_finite(&numbers);
        let seed = self.ask(Query::Seed)?.value()?.as_int().ok()?;
        let (hash, zero) = (opaque_for_points(move |numbers| hash_key(seed, numbers)), self.graph.constant(0.0));
        loop {
            numbers.resize(numbers.len().max(KEY_WIDTH), zero);
            let first = self.graph.opaque(hash.clone(), [numbers[0], numbers[1], numbers[2]]);
            if numbers.len() == KEY_WIDTH {
                return Some(Symbol::Number(first, NumberKind::Float));
            }
            numbers.splice(..KEY_WIDTH, [first]);
        }
    }

    /// Traces `target.name`.
    pub(super) fn property(&mut self, target: &Symbol, name: &str, position: Position) -> Traced {
        let value = match target {
            Symbol::Known(value) => match value.as_map_ref() {
                Ok(map) => Some(Symbol::known(map.get(name).cloned().unwrap_or_default())),
                Err(_) => self
                    .call_known(&format!("get${name}"), vec![value.clone()], false)
                    .or_else(|| self.call_known("index$get$", vec![value.clone(), Rc::new(name.into())], false)),
            },
            Symbol::Map(properties) => properties.iter().find(|it| it.0 == name).map(|it| it.1.clone()),
            _ if ["length", "unit", "len"].contains(&name)
                && !matches!((target, name), (Symbol::Array(_), "length" | "unit")) =>
            {
                return self.builtin(name, std::slice::from_ref(target), position);
            }
            _ => target
                .quantity(&mut self.graph)
                .and_then(|whole| whole.component(&mut self.graph, name))
                .map(|node| Symbol::Number(node, NumberKind::Float)),
        };
        value.ok_or_else(|| untraceable(Obstacle::Property(name.into()), position))
    }

    /// Returns a copy of a vector or colour in which the component `name` is replaced.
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

    /// Traces `target[index]`.
    pub(super) fn index(&mut self, target: &Symbol, index: &Symbol) -> Option<Symbol> {
        let (index, kind) = index.number(&mut self.graph).filter(|(_, kind)| *kind != NumberKind::Float)?;
        let is_int = kind.is_int(&mut self.graph);
        self.require(is_int, Obstacle::Index);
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
            self.graph.binary_with_constant(Binary::Less, index, items.len() as f64),
        ] {
            self.require(is_inside, Obstacle::Index);
        }
        let last = items.pop()?;
        Some(items.iter().enumerate().fold(last, |other, (at, item)| {
            let is_here = self.graph.binary_with_constant(Binary::Equal, index, at as f64);
            Symbol::select(&mut self.graph, is_here, item, &other)
        }))
    }

    /// Traces the internal functions that lowering emits for a phrase that reads a property, and for `/=`.
    fn internal(&mut self, name: &str, arguments: &[Symbol]) -> Option<Symbol> {
        if name == "held" {
            let value = self.internal("read", arguments)?.value()?.clone();
            return Some(Symbol::known(rhai::Map::from([("value".into(), value)]).into()));
        }
        let [prop, ids, pixel] = arguments else {
            return match (name, arguments) {
                ("divisor", [value]) => Some(value.clone()),
                ("is_handle", [value]) => Some(Symbol::known(value.value().and_then(handle_of).is_some().into())),
                _ => None,
            };
        };
        let prop = PROP_TABLE.props.get(prop.value()?.as_int().ok()? as usize).filter(|_| name == "read")?;
        if let Some(known) = arguments.iter().map(Symbol::shared_value).collect() {
            return self.ask(Query::Call(format!("{INTERNAL}read"), known));
        }
        let ids = ids.value()?.as_array_ref().ok()?;
        let (Conversion::Pixels(per_pixel), [id]) = (prop.conversion, &ids[..]) else { return None };
        let at = self.point(&pixel.items().filter(|items| items.len() <= 2)?)?;
        let image = handle_of(self.ask(Query::Object(prop, id.clone()))?.value()?)?;
        let (mut nodes, mut channels) = (Vec::new(), Vec::new());
        for channel in channels_of(self.session, image, per_pixel)? {
            let (node, traced) = match channel {
                Channel::Flat(value) => (self.graph.constant(value), TracedChannel::Flat(value)),
                Channel::Sampled(function) => {
                    let node = self.graph.opaque(function, at);
                    // At a constant place the pixel itself becomes a part of the graph.
                    self.dependencies.take_if(|_| self.graph.value_of(node).is_some());
                    (node, TracedChannel::Sampled(node))
                }
            };
            nodes.push(node);
            channels.push(traced);
        }
        self.depend_on(Dependency::Pixels(PixelRead { image, per_pixel, channels }));
        match (per_pixel, &nodes[..]) {
            (PerPixel::Color(_), &[r, g, b, a]) => Some(Symbol::Color([r, g, b], Some(a))),
            (PerPixel::Vector(_), &[x, y]) => Some(Symbol::Vector([x, y, self.graph.constant(0.0)])),
            _ => Some(Symbol::Number(nodes[0], NumberKind::Float)),
        }
    }
}
