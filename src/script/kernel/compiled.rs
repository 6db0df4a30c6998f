//! `Kernel`, a closure that is ready to run on a tape. The entry point is `compile`, which traces a closure only if
//! something that it depends on has changed since its last trace.

use super::super::caller::Caller;
use super::super::compile::refresh_bare_words;
use super::super::session::Session;
use super::dependencies::Dependency;
use super::fallback::Fallback;
use super::trace::{Traced, Tracer};
use crate::expr::{Node, Tape};
use rhai::{FnPtr, Module};
use std::rc::Rc;
use std::sync::Arc;

/// `T` is whatever else the caller learnt from the trace.
#[derive(Clone)]
pub struct Kernel<T> {
    /// Its outputs are the different nodes that are not constant, and then the code of `Tracer::failed_check`.
    pub tape: Tape,
    pub outputs: Vec<Output>,
    /// The index of the failed check among the tape's outputs.
    pub failed_check: usize,
    pub may_fail: bool,
    fallbacks: Arc<[Fallback]>,
    pub details: T,
}

#[derive(Clone, Copy)]
pub enum Output {
    Constant(f64),
    /// An index among the tape's outputs.
    Varying(usize),
}

/// What the cache keeps. A trace that failed is kept too, since failing can take as long.
struct Trace<T> {
    functions: Rc<Module>,
    module_count: [usize; 2],
    dependencies: Vec<Dependency>,
    /// Its tape holds no pixels, which an image would have to copy before its next change.
    kernel: Traced<Kernel<T>>,
}

impl<T> Kernel<T> {
    pub fn new(tracer: &mut Tracer, outputs: &[Node], details: T) -> Self {
        let (failed_check, mut varying) = (tracer.failed_check(), Vec::new());
        let mut output = |node: &Node| match (tracer.graph.value_of(*node), varying.iter().position(|it| it == node)) {
            (Some(value), _) => Output::Constant(value),
            (_, Some(index)) => Output::Varying(index),
            _ => {
                varying.push(*node);
                Output::Varying(varying.len() - 1)
            }
        };
        let outputs = outputs.iter().map(&mut output).collect();
        Self {
            tape: Tape::new(&tracer.graph, &[&varying[..], &[failed_check]].concat()),
            outputs,
            failed_check: varying.len(),
            may_fail: tracer.graph.value_of(failed_check) != Some(0.0),
            fallbacks: tracer.fallbacks.as_slice().into(),
            details,
        }
    }

    /// Returns the reason that the code of a failed check stands for.
    pub fn fallback_for(&self, code: f64) -> Fallback {
        self.fallbacks[code as usize - 1].clone()
    }
}

fn module_count(session: &Session) -> [usize; 2] {
    let modules = session.modules.borrow();
    [modules.compiled, modules.loaded.len()]
}

impl<T: Clone> Trace<T> {
    /// Returns what tracing would give now, if that is the same as before.
    fn reuse(&self, session: &Session, caller: &Caller) -> Option<Traced<Kernel<T>>> {
        if !Rc::ptr_eq(&self.functions, &session.functions.borrow()) || self.module_count != module_count(session) {
            return None;
        }
        let mut kernel = self.kernel.clone();
        let mut bind = |node, function| {
            if let Ok(kernel) = &mut kernel {
                kernel.tape.set_opaque(node, function);
            }
        };
        self.dependencies.iter().all(|dependency| dependency.holds(session, caller, &mut bind)).then_some(kernel)
    }
}

/// Returns the kernel of a closure. `trace` calls the closure with symbolic arguments, and returns the nodes of the
/// outputs and any details. `purpose` names that way of calling it, and `trace` must depend on nothing but the purpose
/// and the closure.
pub fn compile<T: Clone + 'static, const OUTPUTS: usize>(
    session: &Session,
    caller: &Caller,
    closure: &FnPtr,
    purpose: &'static str,
    trace: impl FnOnce(&mut Tracer) -> Traced<([Node; OUTPUTS], T)>,
) -> Traced<Kernel<T>> {
    refresh_bare_words(session);
    let frame = session.world().settings.frame;
    let known = session.trace_cache.borrow_mut().find(purpose, closure, frame);
    if let Some(kernel) = known.and_then(|known| known.downcast_ref::<Trace<T>>()?.reuse(session, caller)) {
        return kernel;
    }
    let mut tracer = Tracer::new(session, caller);
    let kernel = trace(&mut tracer).map(|(outputs, details)| Kernel::new(&mut tracer, &outputs, details));
    if let Some(dependencies) = tracer.dependencies.take() {
        let mut kept = kernel.clone();
        if let Ok(kept) = &mut kept {
            dependencies.iter().flat_map(Dependency::sampled_nodes).for_each(|node| kept.tape.drop_opaque(node));
        }
        let weight = tracer.graph.node_count() + dependencies.iter().map(Dependency::weight).sum::<usize>();
        let functions = session.functions.borrow().clone();
        let kept = Trace { functions, module_count: module_count(session), dependencies, kernel: kept };
        session.trace_cache.borrow_mut().insert(purpose, closure, frame, weight, Rc::new(kept));
    }
    kernel
}
