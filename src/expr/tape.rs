//! A graph flattened to a list of steps, each applied to a whole block of inputs at once.

use super::graph::{Graph, Node, Op, Opaque};
use super::ops::{Binary, Unary};
use crate::simd::vectorised;

/// Inputs per block: enough to hide the cost of decoding a step, few enough to stay in the cache.
pub const LANES: usize = 128;
type Lanes = [f64; LANES];

struct Step {
    op: Op,
    /// One bit for each input that the step depends on.
    inputs: u32,
}

pub struct Tape {
    steps: Vec<Step>,
    opaques: Vec<Opaque>,
    outputs: Vec<usize>,
}

/// One thread's working memory for a tape. It recomputes only the steps whose inputs changed, so that in a sweep
/// over a picture `cos(x)` is computed once per column.
pub struct Evaluator<'a> {
    tape: &'a Tape,
    registers: Vec<Lanes>,
    changed: u32,
    /// The inputs that differ from lane to lane. A step that depends on none of them is computed for one lane.
    varying: u32,
}

impl Tape {
    /// Keeps only the nodes that `outputs` need.
    pub fn new(graph: &Graph, outputs: &[Node]) -> Self {
        let mut ops = graph.ops.clone();
        let mut needed = vec![false; ops.len()];
        outputs.iter().for_each(|node| needed[node.0] = true);
        for (index, op) in ops.iter_mut().enumerate().rev() {
            if needed[index] {
                op.operands_mut().into_iter().for_each(|node| needed[node.0] = true);
            }
        }
        let mut register_of = vec![0; ops.len()];
        let mut steps: Vec<Step> = Vec::new();
        for (index, mut op) in ops.into_iter().enumerate().filter(|(index, _)| needed[*index]) {
            let mut inputs = if let Op::Input(input) = op { 1 << input } else { 0 };
            for operand in op.operands_mut() {
                operand.0 = register_of[operand.0];
                inputs |= steps[operand.0].inputs;
            }
            register_of[index] = steps.len();
            steps.push(Step { op, inputs });
        }
        let outputs = outputs.iter().map(|node| register_of[node.0]).collect();
        Self { steps, opaques: graph.opaques.clone(), outputs }
    }

    pub fn evaluator(&self) -> Evaluator<'_> {
        let initial = |step: &Step| if let Op::Constant(bits) = step.op { f64::from_bits(bits) } else { 0.0 };
        let registers = self.steps.iter().map(|step| [initial(step); LANES]).collect();
        Evaluator { tape: self, registers, changed: u32::MAX, varying: 0 }
    }
}

impl Evaluator<'_> {
    pub fn set_lanes(&mut self, input: usize, values: Lanes) {
        if let Some(register) = self.tape.steps.iter().position(|step| step.op == Op::Input(input)) {
            self.registers[register] = values;
        }
        self.changed |= 1 << input;
        self.varying |= 1 << input;
    }

    pub fn set_uniform(&mut self, input: usize, value: f64) {
        self.set_lanes(input, [value; LANES]);
        self.varying &= !(1 << input);
    }

    pub fn evaluate(&mut self) {
        vectorised(
            #[inline(always)]
            || {
                for (index, step) in self.tape.steps.iter().enumerate() {
                    if step.inputs & self.changed == 0 {
                        continue;
                    }
                    let (operands, rest) = self.registers.split_at_mut(index);
                    let out = &mut rest[0];
                    let lanes = if step.inputs & self.varying == 0 { 1 } else { LANES };
                    apply(step.op, operands, &self.tape.opaques, &mut out[..lanes]);
                    if lanes == 1 {
                        *out = [out[0]; LANES];
                    }
                }
            },
        );
        self.changed = 0;
    }

    pub fn output(&self, index: usize) -> &Lanes {
        &self.registers[self.tape.outputs[index]]
    }
}

#[inline(always)]
fn apply(op: Op, registers: &[Lanes], opaques: &[Opaque], out: &mut [f64]) {
    // Naming the cheap operations one by one gives each a loop of its own, which the compiler vectorises.
    macro_rules! per_op {
        ($op:ident in $kind:ident [$($cheap:ident)*] $body:expr) => {
            match $op {
                $($kind::$cheap => { let $op = $kind::$cheap; $body })*
                _ => $body,
            }
        };
    }
    match op {
        Op::Constant(_) | Op::Input(_) => {}
        Op::Unary(op, x) => per_op!(op in Unary [Neg Abs Sqrt Floor Ceil Trunc] {
            for (out, x) in out.iter_mut().zip(&registers[x.0]) {
                *out = op.apply(*x);
            }
        }),
        Op::Binary(op, a, b) => per_op!(op in Binary [Add Sub Mul Div Min Max Less LessOrEqual Equal] {
            for ((out, a), b) in out.iter_mut().zip(&registers[a.0]).zip(&registers[b.0]) {
                *out = op.apply(*a, *b);
            }
        }),
        Op::Select(condition, yes, no) => {
            let choices = registers[yes.0].iter().zip(&registers[no.0]);
            for ((out, condition), (&yes, &no)) in out.iter_mut().zip(&registers[condition.0]).zip(choices) {
                *out = if *condition != 0.0 { yes } else { no };
            }
        }
        Op::Opaque(function, arguments) => opaques[function](arguments.map(|node| &registers[node.0][..]), out),
    }
}
