//! Walks a closure's syntax tree, working out at once what is the same for all pixels and recording the rest.
//! The script's functions are inlined.

use super::super::caller::Caller;
use super::super::compile::{global_value, refresh_bare_words, statements_of, written_name};
use super::super::modules::Loaded;
use super::super::session::Session;
use super::definition;
use super::flow::Exit;
use super::symbol::{Sort, Symbol};
use crate::expr::{Algebra, Graph, Node};
use rhai::{ASTFlags, BinaryExpr, Dynamic, Expr, FnCallExpr, FnPtr, ImmutableString, Position, ScriptFuncDef, Stmt};
use std::rc::Rc;

const MAX_NODES: usize = 20_000;
const MAX_STEPS: usize = 200_000;
const MAX_CALL_DEPTH: usize = 32;

/// Why a piece of code gave no value.
pub enum Stop {
    Untraceable(String, Position),
    /// All pixels that got here have left by `return`, `break` or `continue`, as the frame records.
    Left,
}

pub type Traced<T = Symbol> = Result<T, Stop>;

pub fn untraceable(what: impl Into<String>, position: Position) -> Stop {
    Stop::Untraceable(what.into(), position)
}

#[derive(Clone)]
pub struct Local {
    pub name: ImmutableString,
    pub value: Symbol,
    /// A change to a captured variable would outlive the pixel.
    pub is_captured: bool,
}

#[derive(Default)]
pub struct Frame {
    pub locals: Vec<Local>,
    pub breaks: Vec<Exit>,
    pub continues: Vec<Exit>,
    /// Each `return` so far, with where it is reached. The earliest that applies wins.
    pub returns: Vec<(Node, Symbol)>,
    module: Option<Rc<Loaded>>,
}

pub struct Tracer<'a> {
    pub(super) session: &'a Session,
    pub(super) caller: &'a Caller<'a>,
    pub graph: Graph,
    /// True for a pixel at which the interpreter might raise an error, warn, or compute otherwise.
    pub trouble: Node,
    /// True for the pixels that reach the code being traced.
    pub(super) path: Node,
    pub(super) frame: Frame,
    steps: usize,
    depth: usize,
}

impl<'a> Tracer<'a> {
    pub fn new(session: &'a Session, caller: &'a Caller<'a>) -> Self {
        refresh_bare_words(session);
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

    pub(super) fn call_pointer(&mut self, pointer: &FnPtr, arguments: Vec<Symbol>, position: Position) -> Traced {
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
        let outer = std::mem::replace(&mut self.frame, Frame { locals, module, ..Frame::default() });
        let path = self.path;
        self.depth += 1;
        let last = self.block(&statements_of(function));
        (self.depth, self.path) = (self.depth - 1, path);
        let mut returns = std::mem::replace(&mut self.frame, outer).returns;
        let last = last.or_else(|stop| {
            if let Stop::Left = stop { returns.pop().map(|(_, value)| value).ok_or(stop) } else { Err(stop) }
        })?;
        Ok(returns
            .iter()
            .rfold(last, |later, (reached, value)| Symbol::choose(&mut self.graph, *reached, value, &later)))
    }

    pub(super) fn block(&mut self, statements: &[Stmt]) -> Traced {
        let declared = self.frame.locals.len();
        let result = statements.iter().try_fold(Symbol::known(Dynamic::UNIT), |_, statement| self.statement(statement));
        self.frame.locals.truncate(declared);
        result
    }

    pub(super) fn statement(&mut self, statement: &Stmt) -> Traced {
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
            Stmt::While(flow, _) => self.unroll_while(flow, position)?,
            Stmt::BreakLoop(None, flags, _) => return self.leave_loop(flags.contains(ASTFlags::BREAK)),
            Stmt::Return(Some(value), flags, _) if !flags.contains(ASTFlags::BREAK) => {
                let value = self.expression(value)?;
                self.frame.returns.push((self.path, value));
                return Err(Stop::Left);
            }
            Stmt::Switch(..) => return Err(untraceable("`switch`", position)),
            Stmt::Share(..) => return Err(untraceable("a closure made for each pixel", position)),
            _ => return Err(untraceable("this kind of statement", position)),
        }
        Ok(Symbol::known(Dynamic::UNIT))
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

    pub(super) fn expression(&mut self, expression: &Expr) -> Traced {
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
        self.branch(condition, arm(true), arm(false))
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
