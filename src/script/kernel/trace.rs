//! `Tracer`, which walks a closure's syntax tree and records its arithmetic in an expression graph.
//!
//! Whatever is the same for all pixels is evaluated during the walk, and calls of the script's functions are inlined.
//! The entry points are `trace_pixel`, `trace_force` and `call_pointer`. `flow.rs` adds branches and loops,
//! `switch.rs` adds `switch`, `builtins.rs` adds operators and native functions, and `cases.rs` adds values whose kind varies.

use super::super::caller::Caller;
use super::super::compile::{refresh_bare_words, statements_of};
use super::super::direct::as_written;
use super::super::globals::written_name;
use super::super::module_cache::LoadedModule;
use super::super::session::Session;
use super::dependencies::{Dependency, Query};
use super::fallback::{Fallback, Obstacle};
use super::symbol::{NumberKind, PixelType, Symbol};
use crate::canvas::Picture;
use crate::expr::{Algebra, Graph, Node};
use rhai::{ASTFlags, BinaryExpr, Dynamic, Expr, FnCallExpr, FnPtr, ImmutableString, Position, ScriptFuncDef, Stmt};
use std::collections::BTreeMap;
use std::rc::Rc;

const MAX_NODES: usize = 20_000;
const MAX_STEPS: usize = 200_000;
/// Checking more than this would hardly be quicker than tracing anew.
const MAX_DEPENDENCIES: usize = 4096;
const MAX_CALL_DEPTH: usize = 32;

/// The reason why tracing a piece of code produced no value.
#[derive(Clone)]
pub enum Stop {
    Untraceable(Fallback),
    /// Every pixel that reached this code has left by `return`, `break` or `continue`. The `CallFrame` records which.
    Exited,
}

pub type Traced<T = Symbol> = Result<T, Stop>;

pub fn untraceable(obstacle: Obstacle, position: Position) -> Stop {
    Stop::Untraceable(Fallback { obstacle, position })
}

#[derive(Clone)]
pub struct Local {
    pub name: ImmutableString,
    pub value: Symbol,
    /// Assigning to a captured variable cannot be traced, because the next pixel would see the change.
    pub is_captured: bool,
}

/// A `break` or a `continue`: the pixels that take it, and their variables.
pub struct LoopExit {
    pub mask: Node,
    pub locals: Vec<Local>,
}

/// The state of one inlined function call.
#[derive(Default)]
pub struct CallFrame {
    pub locals: Vec<Local>,
    pub breaks: Vec<LoopExit>,
    pub continues: Vec<LoopExit>,
    /// The mask and the value of each `return` so far. A pixel gets the value of the earliest one whose mask holds.
    pub returns: Vec<(Node, Symbol)>,
    module: Option<Rc<LoadedModule>>,
}

/// Finds a function of the script, or a closure of a module together with that module.
pub fn find_script_fn(
    session: &Session,
    name: &str,
    arity: usize,
) -> Option<(Rc<ScriptFuncDef>, Option<Rc<LoadedModule>>)> {
    let own = session.functions.borrow().get_script_fn(name, arity).map(|function| (function.clone(), None));
    own.or_else(|| {
        let module = session.modules.borrow().owner_of(name, arity).filter(|_| name.contains('$'))?;
        Some((module.functions.get_script_fn(name, arity)?.clone(), Some(module)))
    })
}

/// Returns where the body of a closure with `arity` parameters is, or `Position::NONE`.
pub fn position_of(session: &Session, closure: &FnPtr, arity: usize) -> Position {
    let found = find_script_fn(session, closure.fn_name(), closure.curry().len() + arity);
    found.map_or(Position::NONE, |(function, _)| as_written(&function).body.start_position())
}

/// A test for pixels at which the interpreter might raise an error, warn, or compute a different value.
struct Check {
    fails: Node,
    /// An index into `Tracer::fallbacks`.
    fallback: usize,
}

pub struct Tracer<'a> {
    pub(super) session: &'a Session,
    pub(super) caller: &'a Caller<'a>,
    pub graph: Graph,
    checks: Vec<Check>,
    pub(super) fallbacks: Vec<Fallback>,
    /// What the trace has read so far, or `None` if it must not be kept.
    pub(super) dependencies: Option<Vec<Dependency>>,
    /// The answer to each `Query::Global` so far.
    globals: BTreeMap<ImmutableString, Option<Symbol>>,
    /// The position of the operation being traced.
    pub(super) position: Position,
    /// True for the pixels that reach the code being traced.
    pub(super) mask: Node,
    pub(super) frame: CallFrame,
    steps: usize,
    depth: usize,
}

impl<'a> Tracer<'a> {
    pub fn new(session: &'a Session, caller: &'a Caller<'a>) -> Self {
        refresh_bare_words(session);
        let mut graph = Graph::default();
        Self {
            session,
            caller,
            mask: graph.constant(1.0),
            graph,
            checks: Vec::new(),
            fallbacks: Vec::new(),
            dependencies: Some(Vec::new()),
            globals: BTreeMap::new(),
            position: Position::NONE,
            frame: CallFrame::default(),
            steps: 0,
            depth: 0,
        }
    }

    /// Traces a closure `|x, y|`. The graph's inputs are x and y, and the outputs are those of `Symbol::as_pixel`.
    pub fn trace_pixel(&mut self, closure: &FnPtr, result_type: PixelType) -> Traced<[Node; 5]> {
        let coordinates = [0, 1].map(|input| Symbol::Number(self.graph.input(input), NumberKind::Float));
        let result = self.call_pointer(closure, coordinates.into(), Position::NONE)?;
        let convert = if result_type == PixelType::Vector { Symbol::as_vector_pixel } else { Symbol::as_pixel };
        self.outputs_of(result, result_type.description(), convert)
    }

    /// Traces a field's closure. The graph's inputs are the three components of the position, then those of the
    /// velocity.
    pub fn trace_force(&mut self, closure: &FnPtr, time: Symbol) -> Traced<[Node; 3]> {
        let [position, velocity] =
            [0, 3].map(|first| Symbol::Vector([0, 1, 2].map(|axis| self.graph.input(first + axis))));
        let result = self.call_pointer(closure, vec![position, velocity, time], Position::NONE)?;
        self.outputs_of(result, "a vector", Symbol::as_vector)
    }

    /// Makes the whole evaluation fall back to the interpreter if any pixel reaches this point with `condition` false.
    pub(super) fn require(&mut self, condition: Node, obstacle: Obstacle) {
        let never = self.graph.constant(0.0);
        let fails = self.graph.select(condition, never, self.mask);
        self.fall_back_where(fails, Fallback { obstacle, position: self.position });
    }

    /// Makes the whole evaluation fall back to the interpreter if `fails` is true for any pixel.
    pub(super) fn fall_back_where(&mut self, fails: Node, fallback: Fallback) {
        if self.graph.value_of(fails) == Some(0.0) {
            return;
        }
        let index = self.fallbacks.iter().position(|known| *known == fallback).unwrap_or(self.fallbacks.len());
        if index == self.fallbacks.len() {
            self.fallbacks.push(fallback);
        }
        self.checks.push(Check { fails, fallback: index });
    }

    /// Returns a node that is 0 for a pixel that passes all checks, and otherwise a code for the first that it fails.
    pub fn failed_check(&mut self) -> Node {
        let passed = self.graph.constant(0.0);
        self.checks.iter().rfold(passed, |later, check| {
            let code = self.graph.constant((check.fallback + 1) as f64);
            self.graph.select(check.fails, code, later)
        })
    }

    pub(super) fn depend_on(&mut self, dependency: Dependency) {
        self.dependencies.take_if(|dependencies| dependencies.len() == MAX_DEPENDENCIES);
        self.dependencies.iter_mut().zip([dependency]).for_each(|(dependencies, new)| dependencies.push(new));
    }

    /// Reads something that may change. All such reads must come through here, or a stale trace would be used again.
    pub(super) fn ask(&mut self, query: Query) -> Option<Symbol> {
        let answer = query.ask(self.session, self.caller).map(|value| Rc::new(value.flatten()));
        // An image would have to copy its pixels before its next change, if a kept trace shared them.
        if matches!(query, Query::Call(..)) && answer.as_ref().is_some_and(|it| it.is::<Picture>()) {
            self.dependencies = None;
        }
        self.depend_on(Dependency::Answer(query, answer.clone()));
        answer.map(Symbol::Known)
    }

    /// Reads a value that may be a variable which closures share.
    fn read_cell(&mut self, value: &Dynamic) -> Option<Symbol> {
        if value.is_shared() { self.ask(Query::Cell(value.clone())) } else { Some(Symbol::known(value.clone())) }
    }

    fn global(&mut self, name: &ImmutableString) -> Option<Symbol> {
        if !self.globals.contains_key(name) {
            let value = self.ask(Query::Global(name.clone()));
            self.globals.insert(name.clone(), value);
        }
        self.globals[name].clone()
    }

    /// Stops a trace that has grown too long.
    pub(super) fn count_step(&mut self, position: Position) -> Traced<()> {
        self.steps += 1;
        if self.steps > MAX_STEPS || self.graph.node_count() > MAX_NODES {
            return Err(untraceable(Obstacle::LongLoop, position));
        }
        Ok(())
    }

    /// Traces a call of a closure or a function pointer.
    pub(super) fn call_pointer(&mut self, pointer: &FnPtr, arguments: Vec<Symbol>, position: Position) -> Traced {
        let unsupported = || untraceable(Obstacle::PointerCall(pointer.fn_name().into()), position);
        // The cache itself compares what the outermost closure captured, since its cells may be new in each frame.
        let capture = |value: &Dynamic| match self.depth {
            0 => (!value.is_locked()).then(|| Symbol::known(value.clone())),
            _ => self.read_cell(value),
        };
        let captures: Vec<_> = pointer.iter_curry().map(capture).collect::<Option<_>>().ok_or_else(unsupported)?;
        let arguments = [captures, arguments].concat();
        let (function, module) =
            find_script_fn(self.session, pointer.fn_name(), arguments.len()).ok_or_else(unsupported)?;
        self.inline(&function, module, arguments, if pointer.is_anonymous() { pointer.curry().len() } else { 0 })
    }

    /// Traces a function's body. The first `captures` arguments are the variables that a closure captured.
    fn inline(
        &mut self,
        function: &Rc<ScriptFuncDef>,
        module: Option<Rc<LoadedModule>>,
        arguments: Vec<Symbol>,
        captures: usize,
    ) -> Traced {
        let function = &as_written(function);
        if self.depth == MAX_CALL_DEPTH {
            return Err(untraceable(Obstacle::DeepRecursion, function.body.start_position()));
        }
        let local = |(index, (name, value)): (usize, (&ImmutableString, Symbol))| Local {
            name: name.clone(),
            value,
            is_captured: index < captures,
        };
        let locals = function.params.iter().zip(arguments).enumerate().map(local).collect();
        let outer = std::mem::replace(&mut self.frame, CallFrame { locals, module, ..CallFrame::default() });
        let mask = self.mask;
        self.depth += 1;
        let last = self.block(&statements_of(function));
        (self.depth, self.mask) = (self.depth - 1, mask);
        let mut returns = std::mem::replace(&mut self.frame, outer).returns;
        let last = last.or_else(|stop| {
            if let Stop::Exited = stop { returns.pop().map(|(_, value)| value).ok_or(stop) } else { Err(stop) }
        })?;
        Ok(returns
            .iter()
            .rfold(last, |later, (reached, value)| Symbol::select(&mut self.graph, *reached, value, &later)))
    }

    pub(super) fn block(&mut self, statements: &[Stmt]) -> Traced {
        let declared = self.frame.locals.len();
        let result = statements.iter().try_fold(Symbol::known(Dynamic::UNIT), |_, statement| self.statement(statement));
        self.frame.locals.truncate(declared);
        result
    }

    pub(super) fn statement(&mut self, statement: &Stmt) -> Traced {
        let position = statement.position();
        self.count_step(position)?;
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
                    value = self.for_each_case(&[old, value], &mut |tracer, operands| {
                        if operands[0].items().is_some() || operands[0].is_text() {
                            return Err(untraceable(Obstacle::Growth, position));
                        }
                        tracer.builtin(symbol, operands, position)
                    })?;
                }
                self.assign(lhs, value)?;
            }
            Stmt::For(header, _) => {
                self.unroll_for(&header.0.name, header.1.as_ref().map(|counter| &counter.name), &header.2)?
            }
            Stmt::While(flow, _) => self.unroll_while(flow, position)?,
            Stmt::BreakLoop(None, flags, _) => return self.leave_loop(flags.contains(ASTFlags::BREAK)),
            Stmt::Return(Some(value), flags, _) if !flags.contains(ASTFlags::BREAK) => {
                let value = self.expression(value)?;
                self.frame.returns.push((self.mask, value));
                return Err(Stop::Exited);
            }
            Stmt::Switch(parts, _) => return self.switch(&parts.0, &parts.1, position),
            Stmt::Share(..) => return Err(untraceable(Obstacle::InnerClosure, position)),
            _ => return Err(untraceable(Obstacle::Statement, position)),
        }
        Ok(Symbol::known(Dynamic::UNIT))
    }

    fn assign(&mut self, target: &Expr, value: Symbol) -> Traced<()> {
        let unsupported = || untraceable(Obstacle::Assignment, target.position());
        match target {
            Expr::Variable(variable, ..) => {
                let local = self
                    .frame
                    .locals
                    .iter_mut()
                    .rfind(|local| local.name == variable.1)
                    .filter(|local| !local.is_captured);
                local.ok_or_else(unsupported)?.value = value;
                Ok(())
            }
            Expr::Dot(parts, ..) if let Expr::Property(property, _) = &parts.rhs => {
                let whole = self.expression(&parts.lhs)?;
                let changed = self.for_each_case(&[whole, value], &mut |tracer, case| {
                    tracer.with_component(&case[0], &property.2, &case[1]).ok_or_else(unsupported)
                })?;
                self.assign(&parts.lhs, changed)
            }
            _ => Err(unsupported()),
        }
    }

    fn expressions<'e>(&mut self, expressions: impl IntoIterator<Item = &'e Expr>) -> Traced<Vec<Symbol>> {
        expressions.into_iter().map(|expression| self.expression(expression)).collect()
    }

    pub(super) fn expression(&mut self, expression: &Expr) -> Traced {
        let position = expression.position();
        match expression {
            Expr::DynamicConstant(value, _) => Ok(Symbol::known((**value).clone())),
            Expr::BoolConstant(value, _) => Ok(Symbol::known((*value).into())),
            Expr::IntegerConstant(value, _) => Ok(Symbol::known((*value).into())),
            Expr::FloatConstant(value, _) => Ok(Symbol::known((**value).into())),
            Expr::CharConstant(value, _) => Ok(Symbol::known((*value).into())),
            Expr::StringConstant(value, _) => Ok(Symbol::known(value.clone().into())),
            Expr::Unit(_) => Ok(Symbol::known(Dynamic::UNIT)),
            Expr::Array(items, _) => self.expressions(items).map(Symbol::array),
            Expr::Variable(variable, ..) => {
                let (_, name, namespace, _) = &**variable;
                if let Some(local) =
                    self.frame.locals.iter().rfind(|local| local.name == *name).filter(|_| namespace.is_empty())
                {
                    return Ok(local.value.clone());
                }
                let value = if namespace.is_empty() {
                    self.global(name)
                } else {
                    self.module(namespace).and_then(|module| self.read_cell(&module.exported.get_var(name)?))
                };
                value.ok_or_else(|| untraceable(Obstacle::Name(written_name(name).to_string()), position))
            }
            Expr::Stmt(block) => self.block(block.statements()),
            Expr::FnCall(call, _) => self.call(call, position),
            // A marker matters only to a call that changes its argument, which cannot be traced.
            Expr::Custom(marker, _) => self.expression(&marker.inputs[0]),
            Expr::And(operands, _) => self.short_circuit(operands, true),
            Expr::Or(operands, _) => self.short_circuit(operands, false),
            Expr::Coalesce(operands, _) => self.coalesce(operands),
            Expr::Dot(parts, ..) | Expr::Index(parts, ..) => {
                let target = self.expression(&parts.lhs)?;
                self.follow_chain(target, expression, &parts.rhs)
            }
            _ => Err(untraceable(Obstacle::Expression, position)),
        }
    }

    /// Applies a chain of `.name`, `.method()` and `[index]` to `target`. `accessor` is the dot or index expression,
    /// and `rest` is its right side. Rhai nests a chain to the right, so `rest` may hold further steps.
    fn follow_chain(&mut self, target: Symbol, accessor: &Expr, rest: &Expr) -> Traced {
        let (Expr::Dot(_, flags, _) | Expr::Index(_, flags, _)) = accessor else { return Ok(target) };
        let (step, next) = match rest {
            Expr::Dot(parts, ..) | Expr::Index(parts, ..) if !flags.contains(ASTFlags::BREAK) => {
                (&parts.lhs, Some(&parts.rhs))
            }
            _ => (rest, None),
        };
        let position = step.position();
        let value = match (accessor, step) {
            (Expr::Index(..), _) => {
                let index = self.expression(step)?;
                self.for_each_case(&[target, index], &mut |tracer, case| {
                    tracer.position = position;
                    tracer.index(&case[0], &case[1]).ok_or_else(|| untraceable(Obstacle::Index, position))
                })?
            }
            (_, Expr::Property(property, _)) => {
                self.for_each_case(&[target], &mut |tracer, case| tracer.property(&case[0], &property.2, position))?
            }
            (_, Expr::MethodCall(call, _))
                if target.value().is_none_or(|value| !value.is_map())
                    && self.function(&call.name, call.args.len()).is_none() =>
            {
                let arguments = self.expressions(&call.args)?;
                self.call_native(&call.name, &[vec![target], arguments].concat(), position)?
            }
            _ => return Err(untraceable(Obstacle::OwnMethod, position)),
        };
        next.map_or(Ok(value.clone()), |next| self.follow_chain(value, rest, next))
    }

    /// Finds the module that a prefix such as `easing::` names.
    fn module(&mut self, namespace: &rhai::Namespace) -> Option<Rc<LoadedModule>> {
        let alias = Some(namespace.root()).filter(|_| namespace.path.len() == 1)?;
        let inner = self.frame.module.as_ref().and_then(|module| {
            module.exported.iter_sub_modules().find(|(name, _)| *name == alias).map(|(_, module)| module.clone())
        });
        let exported = inner.or_else(|| {
            let imported = self.caller.import(alias);
            self.depend_on(Dependency::Import(alias.into(), imported.clone()));
            imported
        })?;
        self.session.modules.borrow().loaded.iter().find(|module| Rc::ptr_eq(&module.exported, &exported)).cloned()
    }

    /// Finds a script function, looking first in the module whose code is being traced.
    fn function(&self, name: &str, arity: usize) -> Option<(Rc<ScriptFuncDef>, Option<Rc<LoadedModule>>)> {
        let in_module = self
            .frame
            .module
            .as_ref()
            .and_then(|module| Some((module.functions.get_script_fn(name, arity)?.clone(), Some(module.clone()))));
        in_module.or_else(|| find_script_fn(self.session, name, arity))
    }

    fn call(&mut self, call: &FnCallExpr, position: Position) -> Traced {
        let arguments = self.expressions(&call.args)?;
        let unsupported = || untraceable(Obstacle::Call(call.name.to_string()), position);
        if !call.namespace.is_empty() {
            let module = self.module(&call.namespace).ok_or_else(unsupported)?;
            let function = module.exported.get_script_fn(&call.name, arguments.len()).ok_or_else(unsupported)?.clone();
            return self.inline(&function, Some(module), arguments, 0);
        }
        match self.function(&call.name, arguments.len()) {
            _ if call.capture_parent_scope => Err(unsupported()),
            Some((function, module)) => self.inline(&function, module, arguments, 0),
            None => self.call_native(&call.name, &arguments, position),
        }
    }

    fn call_native(&mut self, name: &str, arguments: &[Symbol], position: Position) -> Traced {
        self.position = position;
        if let ("call", [function, arguments @ ..]) = (name, arguments) {
            return self.for_each_case(std::slice::from_ref(function), &mut |tracer, case| {
                let pointer = case[0].value().and_then(|value| value.read_lock::<FnPtr>().map(|found| found.clone()));
                let pointer = pointer.ok_or_else(|| untraceable(Obstacle::Call(name.into()), position))?;
                tracer.call_pointer(&pointer, arguments.into(), position)
            });
        }
        self.for_each_case(arguments, &mut |tracer, arguments| tracer.builtin(name, arguments, position))
    }
}
