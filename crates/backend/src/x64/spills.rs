//! Removes spills and reloads between a register and a slot that already hold the same value.
//!
//! The allocator does this only within a block, so a loop that reloads a value around a call also stores it again.

use super::program::Program;
use regalloc2::{Allocation, Block, Edit, Function, InstOrEdit, OperandKind, Output, PReg, RegClass};

/// For each register, a slot that holds what it holds.
#[derive(Clone, Copy, PartialEq)]
struct Mirrors([Option<u16>; 32]);

impl Mirrors {
    const NONE: Mirrors = Mirrors([None; 32]);

    fn of(&mut self, register: PReg) -> &mut Option<u16> {
        &mut self.0[register.hw_enc() + if register.class() == RegClass::Int { 0 } else { 16 }]
    }

    fn overwrite(&mut self, place: Allocation) {
        match place.as_reg() {
            Some(register) => *self.of(register) = None,
            None => self.0.iter_mut().for_each(|slot| _ = slot.take_if(|slot| usize::from(*slot) == place.index())),
        }
    }

    /// Whether the move changes anything.
    fn apply(&mut self, from: Allocation, to: Allocation) -> bool {
        let (register, slot) = match (from.as_reg(), to.as_reg()) {
            (Some(from), Some(to)) => {
                *self.of(to) = *self.of(from);
                return true;
            }
            (Some(register), None) => (register, to),
            (None, Some(register)) => (register, from),
            (None, None) => unreachable!("the allocator moves between slots through a register"),
        };
        let slot = Some(slot.index() as u16);
        let changes = *self.of(register) != slot;
        if changes {
            self.overwrite(to);
            *self.of(register) = slot;
        }
        changes
    }

    fn meet(mut self, other: Mirrors) -> Mirrors {
        self.0.iter_mut().zip(other.0).for_each(|(slot, other)| *slot = slot.filter(|_| *slot == other));
        self
    }
}

pub fn remove_redundant(program: &Program, output: &mut Output) {
    if output.num_spillslots == 0 {
        return;
    }
    // A block that was not reached yet agrees with everything, which lets facts hold around loops.
    let mut ends: Vec<Option<Mirrors>> = vec![None; program.blocks.len()];
    let mut starts = ends.clone();
    let mut needed = vec![true; output.edits.len()];
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for (index, block) in program.blocks.iter().enumerate() {
            let incoming = block.predecessors.iter().filter_map(|from| ends[from.index()]).chain(starts[index]);
            let start = incoming.reduce(Mirrors::meet).unwrap_or(Mirrors::NONE);
            if starts[index].replace(start) != Some(start) {
                ends[index] = Some(follow(program, output, Block::new(index), start, &mut needed));
                changed = true;
            }
        }
    }
    let mut needed = needed.into_iter();
    output.edits.retain(|_| needed.next() == Some(true));
}

fn follow(program: &Program, output: &Output, block: Block, mut mirrors: Mirrors, needed: &mut [bool]) -> Mirrors {
    let first = program.block_insns(block).first();
    let mut edit = output.edits.partition_point(|edit| edit.0.inst() < first);
    for step in output.block_insts_and_edits(program, block) {
        match step {
            InstOrEdit::Edit(&Edit::Move { from, to }) => {
                needed[edit] = mirrors.apply(from, to);
                edit += 1;
            }
            InstOrEdit::Inst(instruction) => {
                let lost = program.inst_clobbers(instruction).into_iter().chain(super::program::scratch_registers());
                lost.for_each(|register| *mirrors.of(register) = None);
                for (operand, &place) in program.inst_operands(instruction).iter().zip(output.inst_allocs(instruction))
                {
                    if operand.kind() == OperandKind::Def {
                        mirrors.overwrite(place);
                    }
                }
            }
        }
    }
    mirrors
}
