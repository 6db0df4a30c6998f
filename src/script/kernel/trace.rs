//! Walks a closure's syntax tree, working out at once what is the same for all pixels and recording the rest.
//!
//! Both branches of an `if` on the pixel are traced, and each variable becomes a choice between its two values. Loops
//! are unrolled, and the script's functions are inlined.

use super::super::caller::Caller;
use super::super::compile::{global_value, statements_of, written_name};
use super::super::modules::Loaded;
use super::super::session::Session;
use super::definition;
use super::symbol::{Sort, Symbol};
use crate::expr::{Algebra, Graph, Node};
use rhai::{
    ASTFlags, BinaryExpr, Dynamic, Expr, FlowControl, FnCallExpr, FnPtr, INT, ImmutableString, Position, ScriptFuncDef,
    Stmt,
};
use std::ops::{Range, RangeInclusive};
use std::rc::Rc;

const MAX_NODES: usize = 20_000;
const MAX_STEPS: usize = 200_000;
const MAX_CALL_DEPTH: usize = 32;

/// Why a piece of code gave no value.
pub enum Stop {
    Untraceable(String, Position),
    /// The value is among the frame's `returns`.
    Returned,
    Break,
    Continue,
}

pub type Traced<T = Symbol> = Result<T, Stop>;

pub fn untraceable(what: impl Into<String>, position: Position) -> Stop {
    Stop::Untraceable(what.into(), position)
}

#[derive(Clone)]
struct Local {
    name: ImmutableString,
    value: Symbol,
    /// A change to a captured variable would outlive the pixel.
    is_captured: bool,
}

#[derive(Default)]
struct Frame {
    locals: Vec<Local>,
    /// Each `return` so far, with where it is reached. The earliest that applies wins.
    returns: Vec<(Node, Symbol)>,
    module: Option<Rc<Loaded>>,
}

pub struct Tracer<'a> {
    pub(super) session: &'a Session,
    pub(super) caller: &'a Caller<'a>,
    pub graph: Graph,
    /// True for a pixel at which the interpreter might raise an error, warn, or compute otherwise.
    pub trouble: Node,
    /// True for the pixels that reach the code being traced.
    path: Node,
    frame: Frame,
    steps: usize,
    depth: usize,
}

impl<'a> Tracer<'a> {
    pub fn new(session: &'a Session, caller: &'a Caller<'a>) -> Self {
        let mut graph = Graph::default();
        let (trouble, path) = (graph.constant(0.0), graph.constant(1.0));
        Self { session, caller, graph, trouble, path, frame: Frame::default(), steps: 0, depth: 0 }
    }

    pub fn trace_pixel(&mut self, closure: &FnPtr) -> Traced<[Node; 5]> {
        let coordinates = [0, 1].map(|input| Symbol::Number(self.graph.input(input), Sort::Float));
        let result = self.call_pointer(closure, coordinates.into(), Position::NONE)?;
        result
            .as_pixel(&mut self.graph)
            .ok_or_else(|| untraceable("a result that is not always a colour", Position::NONE))
    }

    /// The inputs are the three components of the place, and those of the speed.
    pub fn trace_force(&mut self, closure: &FnPtr, time: f64) -> Traced<[Node; 3]> {
        let [place, speed] = [0, 3].map(|first| Symbol::Vector([0, 1, 2].map(|axis| self.graph.input(first + axis))));
        let result = self.call_pointer(closure, vec![place, speed, Symbol::known(time.into())], Position::NONE)?;
        result
            .as_vector(&mut self.graph)
            .ok_or_else(|| untraceable("a result that is not always a vector", Position::NONE))
    }

    /// Leaves to the interpreter a picture in which any pixel gets here with `is_fine` false.
    pub(super) fn require(&mut self, is_fine: Node) {
        let (yes, no) = (self.graph.constant(1.0), self.graph.constant(0.0));
        let fails = self.graph.select(is_fine, no, self.path);
        self.trouble = self.graph.select(fails, yes, self.trouble);
    }

    fn call_pointer(&mut self, pointer: &FnPtr, arguments: Vec<Symbol>, position: Position) -> Traced {
        let refusal = || untraceable(format!("a call of `{}` through a pointer", pointer.fn_name()), position);
        if pointer.iter_curry().any(Dynamic::is_locked) {
            return Err(refusal());
        }
        let arguments: Vec<_> = pointer.iter_curry().cloned().map(Symbol::known).chain(arguments).collect();
        let (function, module) = definition(self.session, pointer.fn_name(), arguments.len()).ok_or_else(refusal)?;
        self.inline(&function, module, arguments, if pointer.is_anonymous() { pointer.curry().len() } else { 0 })
    }

    fn inline(
        &mut self,
        function: &Rc<ScriptFuncDef>,
        module: Option<Rc<Loaded>>,
        arguments: Vec<Symbol>,
        captures: usize,
    ) -> Traced {
        if self.depth == MAX_CALL_DEPTH {
            return Err(untraceable("deep recursion", function.body.start_position()));
        }
        let local = |(index, (name, value)): (usize, (&ImmutableString, Symbol))| Local {
            name: name.clone(),
            value,
            is_captured: index < captures,
        };
        let locals = function.params.iter().zip(arguments).enumerate().map(local).collect();
        let outer = std::mem::replace(&mut self.frame, Frame { locals, returns: Vec::new(), module });
        self.depth += 1;
        let last = self.block(&statements_of(function));
        self.depth -= 1;
        let mut returns = std::mem::replace(&mut self.frame, outer).returns;
        let last = last.or_else(|stop| {
            if let Stop::Returned = stop { returns.pop().map(|(_, value)| value).ok_or(stop) } else { Err(stop) }
        })?;
        Ok(returns
            .iter()
            .rfold(last, |later, (reached, value)| Symbol::choose(&mut self.graph, *reached, value, &later)))
    }

    fn block(&mut self, statements: &[Stmt]) -> Traced {
        let declared = self.frame.locals.len();
        let result = statements.iter().try_fold(Symbol::known(Dynamic::UNIT), |_, statement| self.statement(statement));
        self.frame.locals.truncate(declared);
        result
    }

    fn statement(&mut self, statement: &Stmt) -> Traced {
        let position = statement.position();
        self.steps += 1;
        if self.steps > MAX_STEPS || self.graph.node_count() > MAX_NODES {
            return Err(untraceable("a long loop", position));
        }
        match statement {
            Stmt::Noop(_) => {}
            Stmt::Expr(expression) => return self.expression(expression),
            Stmt::FnCall(call, position) => return self.call(call, *position),
            Stmt::Block(block) => return self.block(block.statements()),
            Stmt::If(flow, _) => {
                let condition = self.condition(&flow.expr)?;
                return self.branch(
                    condition,
                    |tracer| tracer.block(flow.body.statements()),
                    |tracer| tracer.block(flow.branch.statements()),
                    position,
                );
            }
            Stmt::Var(declaration, ..) => {
                let value = self.expression(&declaration.1)?;
                self.frame.locals.push(Local { name: declaration.0.name.clone(), value, is_captured: false });
            }
            Stmt::Assignment(assignment) => {
                let (operator, BinaryExpr { lhs, rhs }) = &**assignment;
                let mut value = self.expression(rhs)?;
                if let Some((.., symbol)) = operator.get_op_assignment_info() {
                    let old = self.expression(lhs)?;
                    if old.items().is_some() || old.is_text() {
                        return Err(untraceable("a growing array or text", position));
                    }
                    value = self.builtin(symbol, vec![old, value], position)?;
                }
                self.assign(lhs, value)?;
            }
            Stmt::For(header, _) => {
                self.unroll_for(&header.0.name, header.1.as_ref().map(|counter| &counter.name), &header.2)?
            }
            Stmt::While(flow, _) => {
                while matches!(flow.expr, Expr::Unit(_)) || self.known_condition(&flow.expr)? {
                    if !self.loop_body(&flow.body, position)? {
                        break;
                    }
                }
            }
            Stmt::BreakLoop(None, flags, _) => {
                return Err(if flags.contains(ASTFlags::BREAK) { Stop::Break } else { Stop::Continue });
            }
            Stmt::Return(Some(value), flags, _) if !flags.contains(ASTFlags::BREAK) => {
                let value = self.expression(value)?;
                self.frame.returns.push((self.path, value));
                return Err(Stop::Returned);
            }
            Stmt::Switch(..) => return Err(untraceable("`switch`", position)),
            Stmt::Share(..) => return Err(untraceable("a closure made for each pixel", position)),
            _ => return Err(untraceable("this kind of statement", position)),
        }
        Ok(Symbol::known(Dynamic::UNIT))
    }

    fn condition(&mut self, expression: &Expr) -> Traced<Node> {
        self.expression(expression)?
            .truth(&mut self.graph)
            .ok_or_else(|| untraceable("a condition that is not true or false", expression.position()))
    }

    fn known_condition(&mut self, expression: &Expr) -> Traced<bool> {
        let condition = self.condition(expression)?;
        self.graph
            .value_of(condition)
            .map(|value| value != 0.0)
            .ok_or_else(|| untraceable("a loop whose length depends on the pixel", expression.position()))
    }

    fn branch(
        &mut self,
        condition: Node,
        yes: impl FnOnce(&mut Self) -> Traced,
        no: impl FnOnce(&mut Self) -> Traced,
        position: Position,
    ) -> Traced {
        if let Some(value) = self.graph.value_of(condition) {
            return if value != 0.0 { yes(self) } else { no(self) };
        }
        let (path, before, never) = (self.path, self.frame.locals.clone(), self.graph.constant(0.0));
        self.path = self.graph.select(condition, path, never);
        let yes = yes(self);
        let after_yes = std::mem::replace(&mut self.frame.locals, before);
        self.path = self.graph.select(condition, never, path);
        let no = no(self);
        self.path = path;
        match (yes, no) {
            (Err(stop @ Stop::Untraceable(..)), _) | (_, Err(stop @ Stop::Untraceable(..))) => Err(stop),
            (Err(Stop::Break | Stop::Continue), _) | (_, Err(Stop::Break | Stop::Continue)) => {
                Err(untraceable("a loop whose length depends on the pixel", position))
            }
            (Err(Stop::Returned), no) => no,
            (yes, Err(Stop::Returned)) => {
                self.frame.locals = after_yes;
                yes
            }
            (Ok(yes), Ok(no)) => {
                for (local, if_yes) in self.frame.locals.iter_mut().zip(&after_yes) {
                    local.value = Symbol::choose(&mut self.graph, condition, &if_yes.value, &local.value);
                }
                Ok(Symbol::choose(&mut self.graph, condition, &yes, &no))
            }
        }
    }

    /// Returns whether the loop goes on.
    fn loop_body(&mut self, body: &rhai::StmtBlock, position: Position) -> Traced<bool> {
        self.statement(&Stmt::Noop(position))?;
        match self.block(body.statements()) {
            Ok(_) | Err(Stop::Continue) => Ok(true),
            Err(Stop::Break) => Ok(false),
            Err(stop) => Err(stop),
        }
    }

    fn unroll_for(
        &mut self,
        name: &ImmutableString,
        counter: Option<&ImmutableString>,
        flow: &FlowControl,
    ) -> Traced<()> {
        let (over, position) = (self.expression(&flow.expr)?, flow.expr.position());
        let range = over.value().and_then(|value| {
            value
                .read_lock::<Range<INT>>()
                .map(|range| range.start..=range.end.saturating_sub(1))
                .or_else(|| value.read_lock::<RangeInclusive<INT>>().map(|range| range.clone()))
        });
        let items: Box<dyn Iterator<Item = Symbol>> = match range {
            Some(range) => Box::new(range.map(|number| Symbol::known(number.into()))),
            None => Box::new(
                over.items()
                    .ok_or_else(|| untraceable("a loop over something other than a range or an array", position))?
                    .into_iter(),
            ),
        };
        let declared = self.frame.locals.len();
        for (index, value) in items.enumerate() {
            let count = counter.map(|counter| (counter.clone(), Symbol::known((index as INT).into())));
            self.frame.locals.extend(count.into_iter().chain([(name.clone(), value)]).map(|(name, value)| Local {
                name,
                value,
                is_captured: false,
            }));
            let goes_on = self.loop_body(&flow.body, position);
            self.frame.locals.truncate(declared);
            if !goes_on? {
                break;
            }
        }
        Ok(())
    }

    fn assign(&mut self, target: &Expr, value: Symbol) -> Traced<()> {
        let refusal = || untraceable("a change to something other than a local variable", target.position());
        match target {
            Expr::Variable(variable, ..) => {
                let local = self
                    .frame
                    .locals
                    .iter_mut()
                    .rfind(|local| local.name == variable.1)
                    .filter(|local| !local.is_captured);
                local.ok_or_else(refusal)?.value = value;
                Ok(())
            }
            Expr::Dot(parts, ..) if let Expr::Property(property, _) = &parts.rhs => {
                let whole = self.expression(&parts.lhs)?;
                let changed = self.with_component(&whole, &property.2, &value).ok_or_else(refusal)?;
                self.assign(&parts.lhs, changed)
            }
            _ => Err(refusal()),
        }
    }

    fn expressions<'e>(&mut self, expressions: impl IntoIterator<Item = &'e Expr>) -> Traced<Vec<Symbol>> {
        expressions.into_iter().map(|expression| self.expression(expression)).collect()
    }

    fn expression(&mut self, expression: &Expr) -> Traced {
        let position = expression.position();
        match expression {
            Expr::DynamicConstant(value, _) => Ok(Symbol::known((**value).clone())),
            Expr::BoolConstant(value, _) => Ok(Symbol::known((*value).into())),
            Expr::IntegerConstant(value, _) => Ok(Symbol::known((*value).into())),
            Expr::FloatConstant(value, _) => Ok(Symbol::known((**value).into())),
            Expr::StringConstant(value, _) => Ok(Symbol::known(value.clone().into())),
            Expr::Unit(_) => Ok(Symbol::known(Dynamic::UNIT)),
            Expr::Array(items, _) => {
                let items = self.expressions(items)?;
                let known: Option<rhai::Array> = items.iter().map(|item| item.value().cloned()).collect();
                Ok(known.map_or(Symbol::Array(items), |array| Symbol::known(array.into())))
            }
            Expr::Variable(variable, ..) => {
                let (_, name, namespace, _) = &**variable;
                if let Some(local) =
                    self.frame.locals.iter().rfind(|local| local.name == *name).filter(|_| namespace.is_empty())
                {
                    return Ok(local.value.clone());
                }
                let value = if namespace.is_empty() {
                    global_value(self.session, name).ok().flatten()
                } else {
                    self.module(namespace).and_then(|module| module.exported.get_var(name))
                };
                value
                    .map(Symbol::known)
                    .ok_or_else(|| untraceable(format!("the name `{}`", written_name(name)), position))
            }
            Expr::Stmt(block) => self.block(block.statements()),
            Expr::FnCall(call, _) => self.call(call, position),
            Expr::And(operands, _) => self.logic(operands, true),
            Expr::Or(operands, _) => self.logic(operands, false),
            Expr::Dot(parts, ..) | Expr::Index(parts, ..) => {
                let target = self.expression(&parts.lhs)?;
                self.follow(target, expression, &parts.rhs)
            }
            _ => Err(untraceable("this kind of expression", position)),
        }
    }

    /// `&&` goes on while its operands are true, and `||` while they are false.
    fn logic(&mut self, operands: &[Expr], goes_on_if: bool) -> Traced {
        let Some((first, rest)) = operands.split_first() else { return Ok(Symbol::known(goes_on_if.into())) };
        let condition = self.condition(first)?;
        let arm = |value: bool| {
            move |tracer: &mut Self| {
                if value == goes_on_if { tracer.logic(rest, goes_on_if) } else { Ok(Symbol::known(value.into())) }
            }
        };
        self.branch(condition, arm(true), arm(false), first.position())
    }

    /// Applies the `.name`, `.method()` or `[index]` that `link` joins to `target`. Rhai nests a chain to the right.
    fn follow(&mut self, target: Symbol, link: &Expr, rest: &Expr) -> Traced {
        let (Expr::Dot(_, flags, _) | Expr::Index(_, flags, _)) = link else { return Ok(target) };
        let (step, next) = match rest {
            Expr::Dot(parts, ..) | Expr::Index(parts, ..) if !flags.contains(ASTFlags::BREAK) => {
                (&parts.lhs, Some(&parts.rhs))
            }
            _ => (rest, None),
        };
        let position = step.position();
        let value = match (link, step) {
            (Expr::Index(..), _) => {
                let index = self.expression(step)?;
                self.index(&target, &index).ok_or_else(|| untraceable("this index", position))?
            }
            (_, Expr::Property(property, _)) => self.property(&target, &property.2, position)?,
            (_, Expr::MethodCall(call, _))
                if target.value().is_none_or(|value| !value.is_map())
                    && self.function(&call.name, call.args.len()).is_none() =>
            {
                let arguments = self.expressions(&call.args)?;
                self.call_native(&call.name, [vec![target], arguments].concat(), position)?
            }
            _ => return Err(untraceable("a method of the script's own", position)),
        };
        next.map_or(Ok(value.clone()), |next| self.follow(value, rest, next))
    }

    fn module(&self, namespace: &rhai::Namespace) -> Option<Rc<Loaded>> {
        let alias = Some(namespace.root()).filter(|_| namespace.path.len() == 1)?;
        let inner = self.frame.module.as_ref().and_then(|module| {
            module.exported.iter_sub_modules().find(|(name, _)| *name == alias).map(|(_, module)| module.clone())
        });
        let exported = inner.or_else(|| self.caller.import(alias))?;
        self.session.modules.borrow().loaded.iter().find(|module| Rc::ptr_eq(&module.exported, &exported)).cloned()
    }

    fn function(&self, name: &str, arity: usize) -> Option<(Rc<ScriptFuncDef>, Option<Rc<Loaded>>)> {
        let in_module = self
            .frame
            .module
            .as_ref()
            .and_then(|module| Some((module.functions.get_script_fn(name, arity)?.clone(), Some(module.clone()))));
        in_module.or_else(|| definition(self.session, name, arity))
    }

    fn call(&mut self, call: &FnCallExpr, position: Position) -> Traced {
        let arguments = self.expressions(&call.args)?;
        let refusal = || untraceable(format!("a call of `{}`", call.name), position);
        if !call.namespace.is_empty() {
            let module = self.module(&call.namespace).ok_or_else(refusal)?;
            let function = module.exported.get_script_fn(&call.name, arguments.len()).ok_or_else(refusal)?.clone();
            return self.inline(&function, Some(module), arguments, 0);
        }
        match self.function(&call.name, arguments.len()) {
            _ if call.capture_parent_scope => Err(refusal()),
            Some((function, module)) => self.inline(&function, module, arguments, 0),
            None => self.call_native(&call.name, arguments, position),
        }
    }

    fn call_native(&mut self, name: &str, mut arguments: Vec<Symbol>, position: Position) -> Traced {
        match arguments.first().and_then(|first| first.value()?.read_lock::<FnPtr>().map(|pointer| pointer.clone())) {
            Some(pointer) if name == "call" => self.call_pointer(&pointer, arguments.split_off(1), position),
            _ => self.builtin(name, arguments, position),
        }
    }
}
