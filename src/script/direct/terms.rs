//! Recognises terms and assignments in Rhai's syntax tree. The entry points are `term` and `assignment`.

use super::super::lower::{IN_PLACE, INTERNAL, written_operator};
use super::super::words::bare_word;
use super::assignment::{Assignment, Source};
use super::builtin::{Builtin, Function};
use super::operand::{Comparison, Operand, Operator};
use super::properties::Member;
use super::term::{Phrase, Place, Root, Step, Term, Variable};
use crate::world::props::{PROP_TABLE, Value};
use rhai::{ASTFlags, BinaryExpr, Expr, FnCallExpr, OpAssignment, Position, Stmt};
use std::cell::RefCell;

fn terms(expressions: &[Expr]) -> Option<Vec<Term>> {
    expressions.iter().map(term).collect()
}

pub fn term(expression: &Expr) -> Option<Term> {
    Some(match expression {
        Expr::IntegerConstant(whole, _) => Term::Constant(Operand::Int(*whole)),
        Expr::FloatConstant(number, _) => Term::Constant(Operand::from_float(**number)),
        Expr::BoolConstant(truth, _) => Term::Constant(Operand::from_truth(*truth)),
        Expr::CharConstant(letter, _) => Term::Constant(Operand::Char((*letter).into())),
        Expr::Variable(..) | Expr::ThisPtr(_) | Expr::Dot(..) | Expr::Index(..) => Term::Place(place(expression)?),
        Expr::FnCall(call, position) => return call_term(call, *position),
        Expr::And(operands, _) => Term::ShortCircuit { goes_on_if: true, operands: terms(operands)? },
        Expr::Or(operands, _) => Term::ShortCircuit { goes_on_if: false, operands: terms(operands)? },
        Expr::Stmt(block) => return block_term(block.statements()),
        // This marker matters only to a call that changes its argument.
        Expr::Custom(marker, _) if marker.tokens[0] == IN_PLACE => return term(&marker.inputs[0]),
        _ => return None,
    })
}

fn block_term(statements: &[Stmt]) -> Option<Term> {
    match statements {
        [Stmt::Expr(expression)] => term(expression),
        [Stmt::FnCall(call, position)] => call_term(call, *position),
        [Stmt::Block(block)] => block_term(block.statements()),
        [Stmt::If(flow, _)] => {
            let (yes, no) = (block_term(flow.body.statements())?, block_term(flow.branch.statements())?);
            Some(Term::If(Box::new([term(&flow.expr)?, yes, no])))
        }
        _ => None,
    }
}

/// Returns the operator that lowering has put this call in the place of.
pub fn lowered_operator(call: &FnCallExpr) -> Option<Operator> {
    let symbol = written_operator(&call.name);
    Operator::from_symbol(symbol).filter(|_| symbol != call.name && call.args.len() == 2)
}

fn internal_name(call: &FnCallExpr) -> Option<&str> {
    call.name.strip_prefix(INTERNAL)
}

fn call_term(call: &FnCallExpr, position: Position) -> Option<Term> {
    if !call.namespace.is_empty() || call.capture_parent_scope {
        return None;
    }
    // Rhai's own comparisons and division differ from the lowered ones, and are left to it unless a float is involved.
    let own = Operator::from_symbol(&call.name).filter(|operator| match operator {
        Operator::Compare(_) => false,
        Operator::Div => call.args.iter().any(|operand| matches!(operand, Expr::FloatConstant(..))),
        _ => true,
    });
    Some(match (call.name.as_str(), &call.args[..]) {
        (_, [subject, literal @ (Expr::StringConstant(..) | Expr::Unit(_))]) => {
            let mut place = place(subject)?;
            place.steps.push(if let Expr::StringConstant(text, _) = literal {
                Step::IsText(text.clone())
            } else {
                Step::IsUnit
            });
            match lowered_operator(call)? {
                Operator::Compare(Comparison::Equal) => Term::Place(place),
                Operator::Compare(Comparison::NotEqual) => Term::Not(Box::new(Term::Place(place))),
                _ => return None,
            }
        }
        (_, [a, b]) if let Some(operator) = lowered_operator(call).or(own) => {
            Term::Binary(operator, Box::new([term(a)?, term(b)?]), position)
        }
        ("-", [operand]) => Term::Negate(Box::new(term(operand)?)),
        ("!", [operand]) => Term::Not(Box::new(term(operand)?)),
        (_, arguments) if internal_name(call) == Some("read") => {
            Term::Place(Place { root: phrase(arguments)?, steps: Vec::new() })
        }
        (name, arguments @ ([_] | [_, _] | [_, _, _])) => match (Builtin::find(name)?, arguments) {
            (builtin, [collection]) if builtin.function == Function::Len => {
                let mut place = place(collection)?;
                place.steps.push(Step::Method(builtin, Vec::new()));
                Term::Place(place)
            }
            (builtin, _) => Term::Call(builtin, terms(arguments)?),
        },
        _ => return None,
    })
}

/// Reads the arguments by which a lowered phrase names its property and one target.
fn phrase(arguments: &[Expr]) -> Option<Root> {
    let [Expr::IntegerConstant(prop, _), Expr::Array(ids, _), Expr::Array(part, _)] = arguments else { return None };
    let ([object], prop) = (&ids[..], PROP_TABLE.props.get(*prop as usize)?) else { return None };
    Some(Root::Phrase(Box::new(Phrase { prop, object: term(object)?, part: terms(part)? })))
}

/// Splits the right side of a dot or an index into its first step and the rest, which Rhai nests to the right.
fn split_chain(flags: ASTFlags, right: &Expr) -> (&Expr, Option<&Expr>) {
    match right {
        Expr::Dot(parts, ..) | Expr::Index(parts, ..) if !flags.contains(ASTFlags::BREAK) => (&parts.lhs, Some(right)),
        _ => (right, None),
    }
}

fn place(expression: &Expr) -> Option<Place> {
    let root = match expression {
        Expr::Variable(parts, short_index, _) if parts.2.is_empty() && !parts.1.starts_with(INTERNAL) => {
            let index = short_index.map(|index| index.get().into()).or(parts.0.map(|index| index.get()));
            Root::Variable(Variable {
                name: parts.1.clone(),
                depth: index.map(|index: usize| index - 1),
                is_bare_word: bare_word(&parts.1).is_some(),
                last_index: 0.into(),
            })
        }
        Expr::Variable(..) => return None,
        Expr::ThisPtr(_) => Root::This,
        Expr::Dot(parts, ..) | Expr::Index(parts, ..) => {
            let mut place = place(&parts.lhs)?;
            place.steps.extend(steps(expression)?);
            return Some(place);
        }
        _ => match term(expression)? {
            Term::Place(place) => return Some(place),
            term => Root::Term(Box::new(term)),
        },
    };
    Some(Place { root, steps: Vec::new() })
}

/// Returns the steps of a chain, without what it starts from.
fn steps(chain: &Expr) -> Option<Vec<Step>> {
    let (mut steps, mut next) = (Vec::new(), Some(chain));
    while let Some(accessor @ (Expr::Dot(parts, flags, _) | Expr::Index(parts, flags, _))) = next {
        let step;
        (step, next) = split_chain(*flags, &parts.rhs);
        steps.push(match (accessor, step) {
            (Expr::Index(..), Expr::StringConstant(name, _)) => Step::Key(name.clone()),
            (Expr::Index(..), _) => Step::Index(term(step)?),
            (_, Expr::Property(property, _)) => Step::Member(Box::new(Member::new(&property.2))),
            (_, Expr::MethodCall(call, _)) => Step::Method(Builtin::find(&call.name)?, terms(&call.args)?),
            _ => return None,
        });
    }
    Some(steps)
}

fn operator_of(assignment: &OpAssignment) -> &'static str {
    assignment.get_op_assignment_info().map_or("", |(.., symbol)| symbol)
}

/// Recognises an assignment, in each of the forms that `lower/assignment.rs` gives it.
pub fn assignment(statement: &Stmt) -> Option<Assignment> {
    match statement {
        Stmt::Assignment(parts) => assign(place(&parts.1.lhs)?, operator_of(&parts.0), &parts.1.rhs, false),
        Stmt::FnCall(call, _) => write_phrase(call),
        Stmt::Expr(expression) if let Expr::FnCall(call, _) = &**expression => write_phrase(call),
        Stmt::Expr(expression) if matches!(**expression, Expr::Dot(..) | Expr::Index(..)) => push(place(expression)?),
        Stmt::Block(block) => {
            let [Stmt::Var(stored, ..), choice] = block.statements() else { return None };
            let (place, operator) =
                Some(choice).filter(|_| stored.0.name.starts_with(INTERNAL)).and_then(through_table)?;
            assign(place, operator, &stored.1, true)
        }
        _ => None,
    }
}

fn push(mut place: Place) -> Option<Assignment> {
    let (Step::Method(method, arguments), Root::Variable(_) | Root::This) = (place.steps.pop()?, &place.root) else {
        return None;
    };
    let [item] = <[Term; 1]>::try_from(arguments).ok().filter(|_| method.function == Function::Push)?;
    Some(Assignment { place, operator: None, source: Source::Term(item), uses_table: false, push: Some(method) })
}

fn write_phrase(call: &FnCallExpr) -> Option<Assignment> {
    let [target @ .., Expr::StringConstant(operator, _), value] = &call.args[..] else { return None };
    let root = Some(target).filter(|_| internal_name(call) == Some("write")).and_then(phrase)?;
    assign(Place { root, steps: Vec::new() }, operator, value, true)
}

/// Returns the place and the operator of the statement that follows `Rewriter::store_value`.
fn through_table(statement: &Stmt) -> Option<(Place, &'static str)> {
    match statement {
        Stmt::If(flow, _) if let [Stmt::Assignment(parts)] = flow.branch.statements() => {
            Some((place(&parts.1.lhs)?, operator_of(&parts.0)))
        }
        Stmt::For(header, _)
            if let (Expr::FnCall(places, _), [Stmt::Assignment(parts)]) =
                (&header.2.expr, header.2.body.statements()) =>
        {
            let (operator, BinaryExpr { lhs, .. }) = &**parts;
            // The first step is `.value`.
            let steps = steps(lhs)?.into_iter().skip(1).collect();
            Some((Place { root: phrase(&places.args)?, steps }, operator_of(operator)))
        }
        _ => None,
    }
}

fn assign(place: Place, symbol: &str, value: &Expr, uses_table: bool) -> Option<Assignment> {
    let operator = if symbol.is_empty() { None } else { Some(Operator::from_symbol(symbol)?) };
    let may_be_prop = match (&place.root, place.steps.last()) {
        (Root::Variable(variable), _) if variable.is_bare_word => return None,
        (_, Some(Step::Member(member))) => member.may_be_prop(),
        (root, last) => matches!((root, last), (Root::Phrase(_), None)),
    };
    let source = match value {
        Expr::Array(items, _) if may_be_prop => {
            Source::List(terms(items)?, RefCell::new(Value::List(vec![Value::None; items.len()])))
        }
        Expr::StringConstant(text, _) if operator == Some(Operator::Add) => Source::Text(text.clone()),
        Expr::FnCall(call, _) if internal_name(call) == Some("divisor") => Source::Term(term(call.args.first()?)?),
        _ => Source::Term(term(value)?),
    };
    Some(Assignment { place, operator, source, uses_table, push: None })
}
