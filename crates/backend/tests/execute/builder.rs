//! A graph builder for the test language, which speculates on what a training run saw.

use crate::language::{self, ELEMENTS, Instruction::*, PARAMETERS, Program, REGISTERS, Registers};
use crate::runtime::{CELL_SIZE, OBJECT, Runtime, header, poke, routine, target};
use kickdown_backend::Options;
use kickdown_ir::*;
use std::mem::offset_of;

const SLOTS: AliasClass = AliasClass::FIRST_FREE;
const BUFFER: AliasClass = AliasClass(SLOTS.0 + 1);

/// Adds nodes to the end of a block, typing and folding them as a front end does.
pub struct Emitter {
    pub graph: Graph,
    pub block: BlockId,
    pub state: Option<StateId>,
}

impl Emitter {
    pub fn new() -> Emitter {
        let mut graph = Graph::new(target());
        Emitter { block: graph.add_block(), graph, state: None }
    }

    pub fn typed(&mut self, op: Op, inputs: &[Value], ty: Type) -> Value {
        let mut node = Node::new(op, inputs, ty);
        let effects = effects(&self.graph, &node);
        node.state = self.state.filter(|_| effects.exits || effects.writes == Access::All || matches!(op, Op::Exit(_)));
        node.ty = infer_type(&self.graph, &node);
        simplify(&mut self.graph, &node).unwrap_or_else(|| {
            let value = self.graph.add_node(node);
            self.graph[self.block].nodes.push(value);
            value
        })
    }

    pub fn add(&mut self, op: Op, inputs: &[Value]) -> Value {
        self.typed(op, inputs, Type::VALUE)
    }

    pub fn argument(&mut self, index: u16, ty: Type) -> Value {
        self.typed(Op::Parameter(Parameter::Argument(index)), &[], ty)
    }

    pub fn successor(&mut self) -> BlockId {
        let next = self.graph.add_block();
        self.graph.add_edge(self.block, next);
        next
    }

    pub fn phi(&mut self, inputs: &[Value], ty: Type) -> Value {
        let phi = self.graph.add_node(Node::new(Op::Phi, inputs, ty));
        self.graph[self.block].phis.push(phi);
        phi
    }

    pub fn constant(&mut self, bits: u64) -> Value {
        let ty = tagged::as_number(bits).map_or(Type::of(language::kind(bits)), Type::of_number);
        self.graph.constant(bits, Rep::Tagged, ty)
    }

    pub fn shapes(&mut self, shapes: &[u32]) -> ShapeSetId {
        self.graph.shape_set(ShapeSet { shapes: shapes.to_vec(), stable: false })
    }

    pub fn finish(mut self, result: Value) -> Graph {
        self.add(Op::Return, &[result]);
        optimize(&mut self.graph, |_, _| {});
        self.graph
    }
}

#[derive(Clone, Copy)]
struct Feedback {
    ran: bool,
    inputs: [Type; 2],
    result: Type,
    /// A bit for each shape of the first input.
    shapes: u32,
}

type Environment = [Value; REGISTERS];

struct Builder<'a> {
    e: Emitter,
    runtime: &'a Runtime,
    live: Vec<u32>,
    registers: Environment,
    /// The unfinished edges to each instruction.
    arrivals: Vec<Vec<(BlockId, Environment)>>,
    loops: Vec<(usize, BlockId, Environment)>,
}

fn liveness(program: &Program) -> Vec<u32> {
    let mut live = vec![0; program.len() + 1];
    loop {
        let before = live.clone();
        for (pc, instruction) in program.iter().enumerate().rev() {
            let after = match *instruction {
                Jump(target) => live[target],
                JumpUnless(_, target) => live[target] | live[pc + 1],
                Return(_) => 0,
                _ => live[pc + 1] & !instruction.result().map_or(0, |result| 1 << result),
            };
            live[pc] = instruction.inputs().iter().fold(after, |live, input| live | 1 << input);
        }
        if live == before {
            return live;
        }
    }
}

impl Builder<'_> {
    fn state(&mut self, pc: usize, resume: Resume) -> Option<StateId> {
        let result = self.runtime.program[pc].result().map_or(0, |result| 1 << result);
        let live = if resume == Resume::Before { self.live[pc] } else { self.live[pc + 1] & !result };
        let values = (0..REGISTERS).filter(|r| live & 1 << r != 0).map(|r| (r as u16, self.registers[r])).collect();
        let origin = Origin { frame: 0, pc: pc as u32 };
        Some(self.e.graph.add_state(FrameState { parent: None, origin, resume, values }))
    }

    fn leave_for(&mut self, pc: usize) {
        self.arrivals[pc].push((self.e.block, self.registers));
    }

    fn jump(&mut self, from: BlockId, to: BlockId) {
        self.e.block = from;
        self.e.add(Op::Jump, &[]);
        self.e.graph.add_edge(from, to);
        self.e.block = to;
    }

    /// False if nothing arrives.
    fn merge(&mut self, pc: usize) -> bool {
        let arrivals = std::mem::take(&mut self.arrivals[pc]);
        let Some(&(block, registers)) = arrivals.first() else { return false };
        (self.e.block, self.registers) = (block, registers);
        if arrivals.len() > 1 {
            let merge = self.e.graph.add_block();
            arrivals.iter().for_each(|arrival| self.jump(arrival.0, merge));
            for register in (0..REGISTERS).filter(|register| self.live[pc] & 1 << register != 0) {
                let inputs: Vec<_> = arrivals.iter().map(|arrival| arrival.1[register]).collect();
                let ty = infer_type(&self.e.graph, &Node::new(Op::Phi, &inputs, Type::ANY));
                self.registers[register] = self.e.phi(&inputs, ty);
            }
        }
        true
    }

    fn open_loop(&mut self, pc: usize) {
        let entry_state = self.state(pc, Resume::Before).filter(|_| !self.runtime.hoisting_failed);
        let header = self.e.graph.add_block();
        self.jump(self.e.block, header);
        self.e.graph[header].header = Some(LoopHeader { origin: Origin::default(), entry_state });
        self.registers = self.registers.map(|value| self.e.phi(&[value], Type::ANY));
        self.loops.push((pc, header, self.registers));
    }

    fn close_loop(&mut self, pc: usize) {
        let &(_, header, phis) = self.loops.iter().rfind(|open| open.0 == pc).expect("the loop is open");
        self.e.add(Op::Poll, &[]);
        self.jump(self.e.block, header);
        for (register, phi) in phis.into_iter().enumerate() {
            let value = if self.live[pc] & 1 << register != 0 { self.registers[register] } else { phi };
            self.e.graph[phi].inputs.push(value);
        }
    }

    fn number(&mut self, value: Value, seen: Type) -> Value {
        if seen.is(Type::INT32) && !self.e.graph[value].ty.is(Type::UINT32) {
            self.e.add(Op::CheckInt32, &[value])
        } else if seen.is(Type::NUMBER) {
            self.e.add(Op::CheckKind(Kinds::NUMBER), &[value])
        } else {
            let checked = self.e.add(Op::CheckKind(Kinds::NUMBER | Kinds::ODDBALL), &[value]);
            self.e.add(Op::OddballToNumber, &[checked])
        }
    }

    fn calling(
        &mut self,
        pc: usize,
        function: RuntimeFunction,
        op: impl Fn(FunctionId) -> Op,
        inputs: &[Value],
    ) -> Value {
        let (effects, failure) = (CallEffects::Anything, Failure::Throws);
        let function = self.e.graph.function(&RuntimeFunction { takes_runtime: true, effects, failure, ..function });
        self.e.state = self.state(pc, Resume::After);
        let call = self.e.add(op(function), inputs);
        self.e.graph[call].on_throw = if pc.is_multiple_of(2) { OnThrow::Unwind } else { OnThrow::Exit };
        call
    }

    fn generic(&mut self, pc: usize, op: Generic, inputs: &[Value]) -> Option<Value> {
        extern "C" fn generic<const OP: usize>(_: &mut Runtime, a: u64, b: u64) -> u64 {
            match GENERIC[OP] {
                Generic::Binary(op) => language::binary(op, a, b),
                Generic::Compare(relation) => language::compare(relation, a, b),
                _ => unreachable!(),
            }
        }
        const GENERIC: [Generic; 5] = [
            Generic::Binary(NumberOp::Add),
            Generic::Binary(NumberOp::Mul),
            Generic::Binary(NumberOp::Shr),
            Generic::Compare(Relation::Less),
            Generic::Compare(Relation::Equal),
        ];
        let addresses = [generic::<0> as _, generic::<1> as _, generic::<2> as _, generic::<3> as _, generic::<4> as _];
        let address = addresses[GENERIC.iter().position(|&known| known == op)?];
        let function = routine("generic", address, &[Rep::Tagged; 2], Rep::Tagged);
        Some(self.calling(pc, function, |function| Op::Generic(op, function), inputs))
    }

    /// Runs `access` on an object under each shape that was seen.
    fn dispatch(&mut self, object: Value, shapes: u32, access: impl Fn(&mut Emitter, Value, u32) -> Value) -> Value {
        let e = &mut self.e;
        let cell = e.add(Op::CheckKind(Kinds::CELL), &[object]);
        let checked = |e: &mut Emitter, op: fn(ShapeSetId) -> Op, shape| {
            let set = e.shapes(&[shape]);
            let object = e.typed(op(set), &[cell], Type::OBJECT);
            access(e, object, shape)
        };
        if shapes.count_ones() < 2 {
            return checked(e, Op::CheckShape, shapes.max(2).trailing_zeros());
        }
        let first = e.shapes(&[1]);
        let test = e.add(Op::HasShape(first), &[cell]);
        e.add(Op::Branch, &[test]);
        let (arms, merge) = ([e.successor(), e.successor()], e.graph.add_block());
        e.block = arms[0];
        let one = checked(e, |set| Op::Refine(Some(set)), 1);
        e.block = arms[1];
        let two = checked(e, Op::CheckShape, 2);
        arms.into_iter().for_each(|arm| self.jump(arm, merge));
        self.e.phi(&[one, two], Type::VALUE)
    }

    fn element(&mut self, memory: Memory, index: Value) -> (Field, Vec<Value>) {
        let e = &mut self.e;
        let (owner, length) = (e.constant(self.runtime.global), e.graph.number(ELEMENTS as f64));
        let base = e.graph.constant(self.runtime.elements, Rep::Word, Type::INTERNAL);
        let index = e.add(Op::CheckInt32, &[index]);
        (Field { offset: 0, class: BUFFER, memory }, vec![owner, base, e.add(Op::CheckBounds, &[index, length])])
    }

    fn instruction(&mut self, pc: usize, seen: Feedback) -> Value {
        let instruction = self.runtime.program[pc];
        let inputs: Vec<_> = instruction.inputs().into_iter().map(|input| self.registers[input]).collect();
        let numbers = |this: &mut Self| [0, 1].map(|index| this.number(inputs[index], seen.inputs[index]));
        let mixed = !seen.inputs[0].union(seen.inputs[1]).is(Type::NUMBER);
        let slot =
            |shape, slot| Field { offset: language::slot_offset(shape, slot), class: SLOTS, memory: Memory::Tagged };
        match instruction {
            Constant(_, bits) => self.e.constant(bits),
            Move(..) => inputs[0],
            Global(_) => self.e.constant(self.runtime.global),
            Binary(op, ..) => {
                mixed.then(|| self.generic(pc, Generic::Binary(op), &inputs)).flatten().unwrap_or_else(|| {
                    let inputs = numbers(self);
                    let arithmetic = !op.truncates() && !matches!(op, NumberOp::Min | NumberOp::Max);
                    let int32 = inputs.iter().all(|&input| self.e.graph[input].ty.is(Type::INT32))
                        && seen.result.is(Type::INT32);
                    self.e.add(if arithmetic && int32 { Op::SpeculateInt32(op) } else { Op::Number(op) }, &inputs)
                })
            }
            Compare(relation, ..) => {
                mixed.then(|| self.generic(pc, Generic::Compare(relation), &inputs)).flatten().unwrap_or_else(|| {
                    let inputs = numbers(self);
                    self.e.add(Op::NumberCompare(relation), &inputs)
                })
            }
            Unary(op, ..) => {
                let number = self.number(inputs[0], seen.inputs[0]);
                self.e.add(Op::NumberUnary(op), &[number])
            }
            StrictEqual(..) => self.e.add(Op::StrictEqual, &inputs),
            Is(kinds, ..) => self.e.add(Op::IsKind(kinds), &inputs),
            Not(..) => {
                let truth = self.e.add(Op::ToBoolean, &inputs);
                self.e.add(Op::Not, &[truth])
            }
            New(..) => {
                let allocation = self.e.graph.add_allocation(Allocation {
                    header: header(1, OBJECT),
                    size: CELL_SIZE,
                    cursor_offset: offset_of!(Runtime, cursor) as i32,
                    fields: vec![slot(1, 0), slot(1, 1)],
                    filler: tagged::UNDEFINED,
                });
                self.e.typed(Op::Allocate(allocation), &inputs, Type::of(Kinds::OTHER_OBJECT))
            }
            Get(_, _, index) => {
                self.dispatch(inputs[0], seen.shapes, |e, object, shape| e.add(Op::Load(slot(shape, index)), &[object]))
            }
            Set(_, index, _) => self.dispatch(inputs[0], seen.shapes, |e, object, shape| {
                e.add(Op::Store { field: slot(shape, index), barrier: true }, &[object, inputs[1]]);
                inputs[1]
            }),
            Reshape(_) => self.dispatch(inputs[0], seen.shapes, |e, object, shape| {
                e.add(Op::StoreShape(3 - shape), &[object]);
                object
            }),
            GetElement(memory, ..) => {
                let (field, inputs) = self.element(memory, inputs[0]);
                self.e.add(Op::LoadElement(field), &inputs)
            }
            SetElement(memory, ..) => {
                let mut value = self.number(inputs[1], seen.inputs[1]);
                if matches!(memory, Memory::F32 | Memory::F64) {
                    let (is_number, zero) =
                        (self.e.add(Op::NumberCompare(Relation::Equal), &[value; 2]), self.e.graph.number(0.0));
                    value = self.e.add(Op::Select, &[is_number, value, zero]);
                }
                let (field, mut inputs) = self.element(memory, inputs[0]);
                inputs.push(value);
                self.e.add(Op::StoreElement { field, barrier: false }, &inputs)
            }
            Observe(..) => {
                let function = routine("observe", language::observe as _, &[Rep::Tagged], Rep::Tagged);
                self.calling(pc, function, Op::CallRuntime, &inputs)
            }
            JumpUnless(..) | Jump(_) | Return(_) => unreachable!("control flow is built by the caller"),
        }
    }

    fn build(mut self, feedback: &[Feedback]) -> Graph {
        let program = &self.runtime.program;
        let mut is_header = vec![false; program.len()];
        for (pc, instruction) in program.iter().enumerate() {
            if let Jump(target) = *instruction {
                is_header[target] |= target < pc;
            }
        }
        self.leave_for(0);
        for (pc, &instruction) in program.iter().enumerate() {
            if !self.merge(pc) {
                continue;
            }
            if is_header[pc] {
                self.open_loop(pc);
            }
            self.e.state = self.state(pc, Resume::Before);
            match instruction {
                _ if !feedback[pc].ran => _ = self.e.add(Op::Exit(ExitReason::NeverRan), &[]),
                Return(result) => _ = self.e.add(Op::Return, &[self.registers[result]]),
                Jump(target) if target < pc => self.close_loop(target),
                Jump(target) => self.leave_for(target),
                JumpUnless(condition, target) => {
                    let condition = self.e.add(Op::ToBoolean, &[self.registers[condition]]);
                    self.e.add(Op::Branch, &[condition]);
                    for (arm, pc) in [(self.e.successor(), pc + 1), (self.e.successor(), target)] {
                        self.arrivals[pc].push((arm, self.registers));
                    }
                }
                _ => {
                    let value = self.instruction(pc, feedback[pc]);
                    instruction.result().into_iter().for_each(|result| self.registers[result] = value);
                    self.leave_for(pc + 1);
                }
            }
        }
        self.e.graph
    }
}

/// A program, compiled for what some runs of it saw.
pub struct Compiled {
    pub runtime: Box<Runtime>,
    pub graph: Graph,
    entry: usize,
}

/// Stands for the global object among arguments.
pub const GLOBAL: u64 = 0x100;

fn prepare(runtime: &mut Runtime, arguments: &[u64]) -> Registers {
    runtime.log.clear();
    poke(runtime.global, [header(1, OBJECT), tagged::from_int32(0), tagged::from_double(2.5), tagged::NULL]);
    // The last elements are NaNs that would pass for tagged values.
    let elements: [u64; ELEMENTS] =
        std::array::from_fn(|i| if i < 14 { 0x1_0000_0003 * i as u64 } else { !(i as u64) });
    poke(runtime.elements, elements);
    let argument = |index| arguments.get(index).map(|&bits| if bits == GLOBAL { runtime.global } else { bits });
    std::array::from_fn(|index| argument(index).unwrap_or(tagged::UNDEFINED))
}

fn outcome(runtime: &Runtime, result: u64) -> String {
    let elements = crate::runtime::peek::<[u64; ELEMENTS]>(runtime.elements);
    format!("{} {:?} {} {elements:x?}", language::show(result), runtime.log, language::show(runtime.global))
}

pub fn build(runtime: &mut Runtime, training: &[&[u64]]) -> Graph {
    let nothing = Feedback { ran: false, inputs: [Type::NONE; 2], result: Type::NONE, shapes: 0 };
    let mut feedback = vec![nothing; runtime.program.len()];
    let counts: Vec<_> = runtime.program.iter().map(|instruction| instruction.inputs().len()).collect();
    for arguments in training {
        let registers = prepare(runtime, arguments);
        language::interpret(runtime, 0, registers, &mut |pc, values| {
            let seen = &mut feedback[pc];
            seen.ran = true;
            seen.shapes |= values.first().and_then(|&value| language::shape(value)).map_or(0, |shape| 1 << shape);
            for (index, &value) in values.iter().enumerate() {
                let ty = if index < counts[pc] { &mut seen.inputs[index] } else { &mut seen.result };
                *ty = ty.union(tagged::as_number(value).map_or(Type::VALUE, Type::of_number));
            }
        });
    }
    let mut e = Emitter::new();
    let registers = std::array::from_fn(|index| match index {
        ..PARAMETERS => e.argument(index as u16, Type::VALUE),
        _ => e.constant(tagged::UNDEFINED),
    });
    let (live, arrivals) = (liveness(&runtime.program), vec![Vec::new(); runtime.program.len()]);
    Builder { e, runtime, live, registers, arrivals, loops: Vec::new() }.build(&feedback)
}

impl Compiled {
    pub fn new(program: Program, training: &[&[u64]], options: &Options) -> Compiled {
        let mut runtime = Runtime::new();
        runtime.program = program;
        Compiled::in_runtime(runtime, training, options)
    }

    /// As after an exit for the reason `Hoisted`.
    pub fn without_hoisting(mut self, training: &[&[u64]], options: &Options) -> Compiled {
        (self.runtime.hoisting_failed, self.runtime.installed) = (true, None);
        Compiled::in_runtime(self.runtime, training, options)
    }

    fn in_runtime(mut runtime: Box<Runtime>, training: &[&[u64]], options: &Options) -> Compiled {
        let mut graph = build(&mut runtime, training);
        optimize(&mut graph, |_, _| {});
        Compiled { entry: runtime.install(&graph, options), runtime, graph }
    }

    /// Checks that the code does what the interpreter does, and gives the reason if it left.
    pub fn run(&mut self, arguments: &[u64]) -> Option<ExitReason> {
        let runtime = &mut *self.runtime;
        let (registers, installed) = (prepare(runtime, arguments), runtime.installed.take());
        let result = language::interpret(runtime, 0, registers, &mut |_, _| {});
        let expected = outcome(runtime, result);
        runtime.installed = installed;
        let registers = prepare(runtime, arguments);
        let result = runtime.call(self.entry, &registers[..arguments.len()]);
        let listing = || runtime.program.iter().enumerate().map(|(pc, i)| format!("{pc} {i:x?}\n")).collect::<String>();
        let (graph, exits) = (&self.graph, &runtime.exits);
        assert_eq!(
            outcome(runtime, result),
            expected,
            "on {arguments:x?} {exits:?}\n{}{graph}{}",
            listing(),
            runtime.disassembly()
        );
        runtime.exits.pop()
    }

    /// How many lines of the printed graph name an operator, in all and inside loops.
    pub fn count(&self, name: &str) -> (usize, usize) {
        let (mut all, mut inside, mut latches) = (0, 0, Vec::new());
        let (text, mut blocks) = (self.graph.to_string(), self.graph.order.iter());
        let mut block = None;
        for line in text.lines() {
            if line.starts_with('b') {
                latches.pop_if(|latch| Some(*latch) == block);
                block = blocks.next().copied();
                latches.extend(
                    block.map(|block| &self.graph[block]).filter(|b| b.header.is_some()).map(|b| b.predecessors[1]),
                );
            } else if line.contains(name) {
                all += 1;
                inside += usize::from(!latches.is_empty());
            }
        }
        (all, inside)
    }
}
