//! Checks the properties that the crate promises of emitted code.

use crate::instructions::decode_all;
use crate::{Bytecode, Flow, Instruction, Liveness, Reg, Role};

/// Liveness takes a bit for each instruction and register, so it is checked only below this many.
const MAX_LIVENESS_BITS: usize = 1 << 31;

impl Bytecode {
    /// Says which promise the code breaks, if any. Debug builds check every function as it is emitted.
    pub fn verify(&self) -> Result<(), String> {
        let instructions: Vec<_> = decode_all(&self.code).collect();
        if instructions.last().is_none_or(|(_, last)| last.opcode().flow() != Flow::End) {
            return Err("control runs off the end".into());
        }
        let mut loops = Vec::new();
        let mut edges: Vec<_> = self.handlers.iter().map(|h| (h.covers.end as usize - 1, h.target as usize)).collect();
        for &(pc, instruction) in &instructions {
            let mut end = 0;
            instruction.for_each_operand(|_, role, _| match role {
                Role::Def(reg) | Role::Use(reg) | Role::UseDef(reg) => end = end.max(reg.index() + 1),
                Role::Uses(regs) => end = end.max(regs.first.index() + usize::from(regs.count)),
                Role::Jump(_) | Role::Other => {}
            });
            if end > self.register_count.into() {
                return Err(format!("a register at {pc} is outside the frame"));
            }
            match (instruction, instruction.jump_target(pc)) {
                (Instruction::JumpBack { .. }, Some(header)) => loops.push((header, pc)),
                (Instruction::SwitchInt { table, .. }, _) => {
                    edges.extend(self.switch_tables[table as usize].targets.iter().map(|&to| (pc, to as usize)));
                }
                (_, target) => edges.extend(target.map(|to| (pc, to))),
            }
        }
        loops.sort_unstable();
        if loops.windows(2).any(|pair| pair[0].0 == pair[1].0) {
            return Err("two loops share a header".into());
        }
        for &(from, to) in edges.iter().chain(&loops) {
            if to < from || instructions.binary_search_by_key(&to, |&(pc, _)| pc).is_err() {
                return Err(format!("the edge from {from} to {to} is misplaced"));
            }
            let passed = &loops[loops.partition_point(|l| l.0 <= from)..];
            if passed.iter().take_while(|l| l.0 < to).any(|&(_, end)| to <= end) {
                return Err(format!("the edge from {from} to {to} enters a loop past its header"));
            }
        }
        if instructions.len() * usize::from(self.register_count) > MAX_LIVENESS_BITS {
            return Ok(());
        }
        let first_local = Reg(Reg::FIRST_PARAMETER.0 + self.parameter_count);
        match Liveness::compute(self).before(0).iter().find(|&reg| reg >= first_local) {
            Some(reg) => Err(format!("{reg:?} may be read before it is written")),
            None => Ok(()),
        }
    }
}
