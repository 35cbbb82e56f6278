//! Selected instructions, as the register allocator sees them.
//!
//! An instruction is its operands and a closure that emits it once they have registers, so each operator's
//! constraints and code stand side by side. Flags never live from one instruction to the next.

use super::abi::*;
use super::assembler::{Gpr, Xmm};
use super::emit::Emitter;
use crate::exits::FIRST_SLOT;
use crate::{CompileError, Exits, Options};
use regalloc2::checker::Checker;
use regalloc2::*;
use std::ops::Range;

pub type Emit = Box<dyn FnOnce(&mut Emitter)>;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Plain,
    /// These overwrite what their convention lets them, except for the register of their result.
    ScriptCall,
    CCall,
    FloatCCall,
    /// Overwrites a register that is not an operand.
    Clobbers(Gpr),
    /// A jump and nothing else.
    Jump,
    Branch,
    Return,
}

pub struct Instruction {
    pub kind: Kind,
    pub operands: Range<u32>,
    pub emit: Option<Emit>,
}

/// Blocks are numbered by their place in the graph's order.
#[derive(Default)]
pub struct ProgramBlock {
    pub instructions: Range<usize>,
    pub predecessors: Vec<Block>,
    pub successors: Vec<Block>,
    pub parameters: Vec<VReg>,
    /// For the parameters of the only successor.
    pub arguments: Vec<VReg>,
    pub cold: bool,
    pub is_loop_header: bool,
}

/// What the prologue has to provide.
#[derive(Clone, Copy, Default)]
pub struct FrameNeeds {
    pub outgoing_slots: usize,
    pub makes_calls: bool,
    /// How many of the argument registers are read.
    pub register_arguments: usize,
    pub spills_arguments: bool,
}

#[derive(Default)]
pub struct Program {
    pub blocks: Vec<ProgramBlock>,
    pub instructions: Vec<Instruction>,
    pub operands: Vec<Operand>,
    pub vreg_count: usize,
    pub frame: FrameNeeds,
    pub exits: Exits,
}

pub fn general(register: Gpr) -> PReg {
    PReg::new(register.0.into(), RegClass::Int)
}

pub fn float(register: Xmm) -> PReg {
    PReg::new(register.0.into(), RegClass::Float)
}

pub fn scratch_registers() -> [PReg; 2] {
    [general(SCRATCH), float(FLOAT_SCRATCH)]
}

fn set_of(registers: impl IntoIterator<Item = PReg>) -> PRegSet {
    registers.into_iter().fold(PRegSet::empty(), PRegSet::with)
}

impl Program {
    pub fn allocate_registers(&self, options: &Options) -> Result<Output, CompileError> {
        let none = PRegSet::empty();
        let environment = MachineEnv {
            preferred_regs_by_class: [set_of(C_VOLATILE.map(general)), set_of(allocatable_floats().map(float)), none],
            non_preferred_regs_by_class: [set_of(C_PRESERVED.map(general)), none, none],
            scratch_by_class: [Some(general(SCRATCH)), Some(float(FLOAT_SCRATCH)), None],
            fixed_stack_slots: Vec::new(),
        };
        let settings = RegallocOptions { validate_ssa: options.check_allocation, ..RegallocOptions::default() };
        let mut output =
            run(self, &environment, &settings).map_err(|error| CompileError::RegisterAllocation(error.to_string()))?;
        if output.num_spillslots > usize::from(u16::MAX - FIRST_SLOT) {
            return Err(CompileError::TooLarge);
        }
        super::spills::remove_redundant(self, &mut output);
        if options.check_allocation {
            let mut checker = Checker::new(self, &environment);
            checker.prepare(&output);
            checker.run().map_err(|errors| CompileError::RegisterAllocation(format!("{errors:?}")))?;
        }
        Ok(output)
    }
}

impl Function for Program {
    fn num_insts(&self) -> usize {
        self.instructions.len()
    }

    fn num_blocks(&self) -> usize {
        self.blocks.len()
    }

    fn entry_block(&self) -> Block {
        Block::new(0)
    }

    fn block_insns(&self, block: Block) -> InstRange {
        let range = &self.blocks[block.index()].instructions;
        InstRange::new(Inst::new(range.start), Inst::new(range.end))
    }

    fn block_succs(&self, block: Block) -> &[Block] {
        &self.blocks[block.index()].successors
    }

    fn block_preds(&self, block: Block) -> &[Block] {
        &self.blocks[block.index()].predecessors
    }

    fn block_params(&self, block: Block) -> &[VReg] {
        &self.blocks[block.index()].parameters
    }

    fn is_ret(&self, instruction: Inst) -> bool {
        self.instructions[instruction.index()].kind == Kind::Return
    }

    fn is_branch(&self, instruction: Inst) -> bool {
        matches!(self.instructions[instruction.index()].kind, Kind::Jump | Kind::Branch)
    }

    fn branch_blockparams(&self, block: Block, _: Inst, _: usize) -> &[VReg] {
        &self.blocks[block.index()].arguments
    }

    fn inst_operands(&self, instruction: Inst) -> &[Operand] {
        let range = &self.instructions[instruction.index()].operands;
        &self.operands[range.start as usize..range.end as usize]
    }

    fn inst_clobbers(&self, instruction: Inst) -> PRegSet {
        let kind = self.instructions[instruction.index()].kind;
        match kind {
            Kind::Plain | Kind::Jump | Kind::Branch | Kind::Return => PRegSet::empty(),
            Kind::Clobbers(register) => set_of([general(register)]),
            Kind::ScriptCall | Kind::CCall | Kind::FloatCCall => {
                let mut set = set_of(C_VOLATILE.map(general).into_iter().chain(allocatable_floats().map(float)));
                if kind == Kind::ScriptCall {
                    set.union_from(set_of(C_PRESERVED.map(general)));
                }
                set.remove(if kind == Kind::FloatCCall { float(Xmm(0)) } else { general(super::assembler::RAX) });
                set
            }
        }
    }

    fn num_vregs(&self) -> usize {
        self.vreg_count
    }

    fn spillslot_size(&self, _: RegClass) -> usize {
        1
    }

    fn is_block_cold(&self, block: Block) -> bool {
        self.blocks[block.index()].cold
    }
}
