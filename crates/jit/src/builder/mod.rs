//! The graph builder. It walks bytecode once, in order, specializing from feedback and inlining as it goes.
//!
//! Within one instruction, every guard comes before any effect that a script could see. So a guard can always exit
//! through the state before its instruction, and a call through the state after it.

mod allocation;
mod arithmetic;
mod array_builtins;
mod builtins;
mod calls;
mod control;
mod elements;
mod facts;
mod flow;
mod inlining;
mod instructions;
mod intrinsics;
mod iteration;
mod nodes;
mod properties;
mod scopes;
mod states;
mod strings;

use crate::Jit;
use crate::history::{Analysis, FunctionHistory};
use facts::Facts;
use kickdown_bytecode::{Instruction, Reg};
use kickdown_ir::{AliasClass, BlockId, ExitReason, Graph, Origin, Parameter, StateId, Target, Type, Value};
use kickdown_runtime::{
    Assumption, Closure, Code, CompilationId, Gc, Key, Linked, Runtime, Seen, ShapeId, Value as JsValue,
};
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;

#[derive(Clone, Copy)]
pub enum Entry {
    Call(Gc<Closure>),
    /// At the header of the loop with this back edge, from the interpreter's registers.
    Loop {
        back_edge: u32,
        closure: Option<Gc<Closure>>,
    },
}

/// The compiled function, or a call inlined into it.
pub struct SourceFrame {
    pub code: Gc<Code>,
    pub caller: Option<Origin>,
}

/// What the code relies on.
#[derive(Default)]
pub struct Dependencies {
    /// By [`Origin::frame`].
    pub frames: Vec<SourceFrame>,
    pub cells: Vec<JsValue>,
    pub shapes: Vec<ShapeId>,
}

/// Control does not get here.
struct Dead;

type Built<T = Value> = Result<T, Dead>;

/// A block that is still open, and what is known at its end.
#[derive(Clone)]
struct Path {
    block: BlockId,
    facts: Facts,
    /// A state since which nothing observable has happened, so that any guard may exit through it.
    checkpoint: Option<StateId>,
}

/// A jump that has not reached its target yet.
struct Edge {
    path: Path,
    registers: Vec<Value>,
}

struct OpenLoop {
    back_edge: usize,
    header: BlockId,
    phis: Vec<(Reg, Value)>,
}

/// How an inlined function was called.
struct InlinedCall {
    caller_state: StateId,
    arguments: Vec<Value>,
    new_target: Value,
    /// The new object, for a constructor.
    receiver: Option<Value>,
}

/// A function being walked.
struct Frame {
    id: u32,
    code: Gc<Code>,
    analysis: Rc<Analysis>,
    call: Option<InlinedCall>,
    /// How often it runs for each call of the compiled function.
    frequency: f32,
    registers: Vec<Value>,
    pc: usize,
    instruction: Instruction,
    /// Guesses have failed too often at this instruction.
    is_generic: bool,
    pending: BTreeMap<usize, Vec<Edge>>,
    open_loops: Vec<OpenLoop>,
    /// For code entered in mid-loop: the loops around this back edge are not open yet.
    entered_loop: usize,
    returns: Vec<(Path, Value)>,
    /// If its arguments object was left unmade, the `callee` of that, which is `undefined` for an unmapped one.
    unmade_arguments: Option<Value>,
}

struct Builder<'a> {
    rt: &'a mut Runtime,
    id: CompilationId,
    graph: Graph,
    dependencies: Dependencies,
    /// `None` where control does not get.
    path: Option<Path>,
    /// The compiled function, and then the calls being inlined.
    stack: Vec<Frame>,
    parameters: FxHashMap<Parameter, Value>,
    property_classes: FxHashMap<Key, AliasClass>,
    slot_classes: FxHashMap<u32, AliasClass>,
    /// The code and context of each closure that this code makes.
    closures: FxHashMap<Value, (Gc<Code>, Value)>,
    /// For a key of `for…in`, its list and the index of its slot there.
    enumerated_keys: FxHashMap<Value, (Value, Value)>,
    inlined_bytes: usize,
    exits_where_never_run: bool,
}

/// Nothing may collect while this runs.
pub fn build(
    rt: &mut Runtime,
    id: CompilationId,
    target: Arc<Target>,
    code: Gc<Code>,
    entry: Entry,
) -> (Graph, Dependencies) {
    let exits_where_never_run = Jit::of(rt).history.of(code).exits_where_never_run();
    let mut builder = Builder {
        rt,
        id,
        graph: Graph::new(target),
        dependencies: Dependencies::default(),
        path: None,
        stack: Vec::new(),
        parameters: FxHashMap::default(),
        property_classes: FxHashMap::default(),
        slot_classes: FxHashMap::default(),
        closures: FxHashMap::default(),
        enumerated_keys: FxHashMap::default(),
        inlined_bytes: 0,
        exits_where_never_run,
    };
    builder.path = Some(Path { block: builder.new_block(false), facts: Facts::default(), checkpoint: None });
    builder.push_frame(code, None, 1.0);
    builder.enter(entry);
    builder.walk();
    builder.dependencies.shapes.sort_unstable();
    builder.dependencies.shapes.dedup();
    (builder.graph, builder.dependencies)
}

impl Builder<'_> {
    fn push_frame(&mut self, code: Gc<Code>, call: Option<InlinedCall>, frequency: f32) {
        let caller = self.stack.last().map(|_| self.origin());
        self.dependencies.frames.push(SourceFrame { code, caller });
        self.constant(code);
        let registers = vec![self.undefined(); code.linked().register_count.into()];
        self.stack.push(Frame {
            id: self.dependencies.frames.len() as u32 - 1,
            code,
            analysis: Jit::of(self.rt).history.of(code).analysis(&code.linked().bytecode),
            call,
            frequency,
            registers,
            pc: 0,
            instruction: Instruction::decode(&code.linked().bytecode.code, 0),
            is_generic: false,
            pending: BTreeMap::new(),
            open_loops: Vec::new(),
            entered_loop: usize::MAX,
            returns: Vec::new(),
            unmade_arguments: None,
        });
    }

    /// Sets the registers that the compiled function starts with.
    fn enter(&mut self, entry: Entry) {
        let (code, analysis) = (self.code(), self.frame().analysis.clone());
        let closure = match entry {
            Entry::Call(closure) => {
                for reg in analysis.liveness.before(0).iter() {
                    let value = match reg {
                        Reg::CALLEE => self.parameter(Parameter::Callee),
                        Reg::CONTEXT => {
                            let callee = self.parameter(Parameter::Callee);
                            self.load(callee, crate::layout::CLOSURE_CONTEXT, nodes::CONTEXT)
                        }
                        Reg::THIS => self.parameter(Parameter::This),
                        Reg(index) => self.parameter(Parameter::Argument(index - Reg::FIRST_PARAMETER.0)),
                    };
                    self.set(reg, value);
                }
                Some(closure)
            }
            Entry::Loop { back_edge, closure } => {
                let jump = Instruction::decode(&code.linked().bytecode.code, back_edge as usize);
                let header = jump.jump_target(back_edge as usize).expect("a back edge jumps");
                (self.frame_mut().pc, self.frame_mut().entered_loop) = (header, back_edge as usize);
                let registers = self.parameter(Parameter::Callee);
                self.graph[registers].ty = Type::INTERNAL;
                for reg in analysis.liveness.before(header).iter() {
                    let field =
                        crate::layout::field(reg.index() * 8, AliasClass::IMMUTABLE, kickdown_ir::Memory::Tagged);
                    let value = self.load(registers, field, Type::ANY);
                    self.set(reg, value);
                }
                closure
            }
        };
        if let Some(closure) = closure.filter(|_| code.closure_count.get() == 1) {
            self.assume(Assumption::SingleClosure(code));
            let (callee, context) = (self.constant(closure), self.constant(closure.context));
            self.set(Reg::CALLEE, callee);
            self.set(Reg::CONTEXT, context);
        }
    }

    fn frame(&self) -> &Frame {
        self.stack.last().expect("a function is being walked")
    }

    fn frame_mut(&mut self) -> &mut Frame {
        self.stack.last_mut().expect("a function is being walked")
    }

    fn code(&self) -> Gc<Code> {
        self.frame().code
    }

    fn linked<'b>(&self) -> &'b Linked {
        self.code().get().linked()
    }

    fn origin(&self) -> Origin {
        Origin { frame: self.frame().id, pc: self.frame().pc as u32 }
    }

    fn next_pc(&self) -> usize {
        self.frame().pc + self.frame().instruction.opcode().size()
    }

    fn get(&self, reg: Reg) -> Value {
        self.frame().registers[reg.index()]
    }

    fn set(&mut self, reg: Reg, value: Value) {
        self.frame_mut().registers[reg.index()] = value;
    }

    /// The feedback byte of the current instruction.
    fn seen(&self) -> Seen {
        Seen(self.linked().code[self.frame().pc + 1].get())
    }

    fn history(&self) -> &FunctionHistory {
        Jit::of_shared(self.rt).and_then(|jit| jit.history.get(self.code())).expect("made with the frame")
    }

    fn is_generic(&self) -> bool {
        self.frame().is_generic
    }

    /// Whether a guard of the current instruction has ever failed for this reason.
    fn has_failed(&self, reason: ExitReason) -> bool {
        self.history().failures(self.frame().pc as u32, reason) > 0
    }

    /// Exits if the current instruction has no feedback, unless that has gone wrong too often. Gives whether there
    /// is feedback to go by.
    fn speculates(&mut self, has_feedback: bool) -> Built<bool> {
        if !has_feedback && self.exits_where_never_run && !self.is_generic() {
            return Err(self.exit(ExitReason::NeverRan));
        }
        Ok(has_feedback && !self.is_generic())
    }

    fn assume(&mut self, assumption: Assumption) {
        self.dependencies.shapes.extend(assumption.shape());
        self.rt.watch(assumption, self.id);
    }

    /// Relies on a protector, if it is intact.
    fn protects(&mut self, protector: kickdown_runtime::Protector) -> bool {
        let is_intact = self.rt.is_intact(protector);
        if is_intact {
            self.assume(Assumption::Protector(protector));
        }
        is_intact
    }
}
