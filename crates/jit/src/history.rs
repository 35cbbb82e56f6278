//! What the compiler remembers of each function: its code, and which guesses have failed.

use kickdown_bytecode::instructions::decode_all;
use kickdown_bytecode::{Bytecode, Instruction, Liveness, Reg, Role};
use kickdown_ir::ExitReason;
use kickdown_runtime::{Code, CompilationId, Gc};
use rustc_hash::FxHashMap;
use std::rc::Rc;

/// After this many compilations have been discarded, code that never ran is compiled rather than left to an exit.
const MAX_OPTIMISTIC_COMPILATIONS: u32 = 5;

#[derive(Default)]
pub struct FunctionHistory {
    /// The installed code for calls.
    pub main: Option<CompilationId>,
    /// The installed code for entering each loop, by the offset of its back edge.
    pub loops: Vec<(u32, CompilationId)>,
    pub is_compiling: bool,
    pub is_uncompilable: bool,
    /// How many compilations have been discarded.
    pub discards: u32,
    /// For each instruction, how many compilations have failed there, and why.
    failures: FxHashMap<(u32, ExitReason), u8>,
    /// Some array had another elements kind than the most general one that its site had seen.
    pub mixes_elements_kinds: bool,
    analysis: Option<Rc<Analysis>>,
}

impl FunctionHistory {
    pub fn record_failure(&mut self, pc: u32, reason: ExitReason) {
        let count = self.failures.entry((pc, reason)).or_default();
        *count = count.saturating_add(1);
        self.mixes_elements_kinds |= matches!(reason, ExitReason::WrongElementsKind | ExitReason::Hoisted);
    }

    pub fn failures(&self, pc: u32, reason: ExitReason) -> u8 {
        self.failures.get(&(pc, reason)).copied().unwrap_or(0)
    }

    /// Whether an instruction must be compiled with no guess at all. An exit teaches the interpreter's feedback
    /// something new, so a site gets as many tries as its feedback can take steps.
    pub fn has_given_up(&self, pc: u32) -> bool {
        use ExitReason::*;
        const TRIES: [(ExitReason, u8); 10] = [
            (NeverRan, 3),
            (WrongType, 3),
            (NotInt32, 3),
            (Overflow, 2),
            (WrongShape, 5),
            (WrongElementsKind, 4),
            (WrongValue, 2),
            (WrongCallee, 3),
            (OutOfBounds, 2),
            (Hole, 2),
        ];
        !self.failures.is_empty() && TRIES.iter().any(|&(reason, tries)| self.failures(pc, reason) >= tries)
    }

    pub fn exits_where_never_run(&self) -> bool {
        self.discards < MAX_OPTIMISTIC_COMPILATIONS
    }

    pub fn analysis(&mut self, bytecode: &Bytecode) -> Rc<Analysis> {
        self.analysis.get_or_insert_with(|| Rc::new(Analysis::of(bytecode))).clone()
    }
}

#[derive(Default)]
pub struct History(FxHashMap<Gc<Code>, FunctionHistory>);

impl History {
    pub fn of(&mut self, code: Gc<Code>) -> &mut FunctionHistory {
        self.0.entry(code).or_default()
    }

    pub fn get(&self, code: Gc<Code>) -> Option<&FunctionHistory> {
        self.0.get(&code)
    }

    /// After a full collection's marking. Analyses go too, since they are large and quick to make again.
    pub fn sweep(&mut self) {
        self.0.retain(|code, history| {
            history.analysis = None;
            code.is_marked()
        });
    }
}

pub struct Loop {
    pub back_edge: u32,
    /// Sorted.
    pub assigned: Vec<Reg>,
}

/// What the graph builder needs to know of a function's bytecode before it walks it.
pub struct Analysis {
    pub liveness: Liveness,
    /// By the offset of the header. Loops that share one come outermost first.
    pub loops: FxHashMap<u32, Vec<Loop>>,
    /// The offset of each `CallApply`.
    pub applies: Vec<u32>,
}

impl Analysis {
    fn of(bytecode: &Bytecode) -> Analysis {
        let mut analysis =
            Analysis { liveness: Liveness::compute(bytecode), loops: FxHashMap::default(), applies: Vec::new() };
        let mut last_write = vec![None; bytecode.register_count.into()];
        for (pc, instruction) in decode_all(&bytecode.code) {
            instruction.for_each_operand(|_, role, _| {
                if let Role::Def(reg) | Role::UseDef(reg) = role {
                    last_write[reg.index()] = Some(pc);
                }
            });
            match (instruction, instruction.jump_target(pc)) {
                (Instruction::JumpBack { .. }, Some(header)) => {
                    let assigned =
                        (0..bytecode.register_count).map(Reg).filter(|reg| last_write[reg.index()] >= Some(header));
                    analysis
                        .loops
                        .entry(header as u32)
                        .or_default()
                        .insert(0, Loop { back_edge: pc as u32, assigned: assigned.collect() });
                }
                (Instruction::CallApply { .. }, _) => analysis.applies.push(pc as u32),
                _ => {}
            }
        }
        analysis
    }
}
