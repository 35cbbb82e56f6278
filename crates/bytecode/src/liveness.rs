//! Which registers hold a value that may still be read.

use crate::instructions::decode_all;
use crate::{Bytecode, Effect, Flow, Instruction, Reg, Role};

/// A borrowed set of registers.
#[derive(Clone, Copy)]
pub struct RegisterSet<'a>(&'a [u64]);

impl RegisterSet<'_> {
    pub fn contains(self, reg: Reg) -> bool {
        self.0[reg.index() / 64] >> (reg.0 % 64) & 1 != 0
    }

    pub fn iter(self) -> impl Iterator<Item = Reg> {
        self.0.iter().enumerate().flat_map(|(index, &word)| {
            std::iter::successors(Some(word), |rest| Some(rest & rest.wrapping_sub(1)))
                .take_while(|&rest| rest != 0)
                .map(move |rest| Reg((index * 64) as u16 + rest.trailing_zeros() as u16))
        })
    }
}

/// The registers that are live before each instruction. It takes a bit for each instruction and register.
pub struct Liveness {
    offsets: Vec<u32>,
    words: usize,
    sets: Vec<u64>,
}

impl Liveness {
    pub fn compute(bytecode: &Bytecode) -> Liveness {
        let instructions: Vec<_> = decode_all(&bytecode.code).collect();
        let words = usize::from(bytecode.register_count).div_ceil(64);
        let offsets = instructions.iter().map(|&(pc, _)| pc as u32).collect();
        let mut liveness = Liveness { offsets, words, sets: vec![0; words * instructions.len()] };
        let has_loop = instructions.iter().any(|(_, instruction)| matches!(instruction, Instruction::JumpBack { .. }));
        let mut live = vec![0; words];
        loop {
            let mut changed = false;
            for (index, (pc, instruction)) in instructions.iter().enumerate().rev() {
                liveness.transfer(bytecode, index, *pc, instruction, &mut live);
                let set = &mut liveness.sets[index * words..][..words];
                changed |= *set != *live;
                set.copy_from_slice(&live);
            }
            if !changed || !has_loop && bytecode.resume_points.is_empty() {
                return liveness;
            }
        }
    }

    /// The registers that are live on entry to the instruction at `pc`.
    pub fn before(&self, pc: usize) -> RegisterSet<'_> {
        self.set(self.offsets.partition_point(|&offset| (offset as usize) < pc))
    }

    fn set(&self, index: usize) -> RegisterSet<'_> {
        RegisterSet(&self.sets[index * self.words..][..self.words])
    }

    fn transfer(&self, bytecode: &Bytecode, index: usize, pc: usize, instruction: &Instruction, live: &mut [u64]) {
        let bit = |reg: Reg| (reg.index() / 64, 1u64 << (reg.0 % 64));
        let insert = |live: &mut [u64], reg| live[bit(reg).0] |= bit(reg).1;
        let merge = |live: &mut [u64], other: RegisterSet| live.iter_mut().zip(other.0).for_each(|(a, b)| *a |= b);

        live.fill(0);
        if instruction.opcode().flow() == Flow::Next && index + 1 < self.offsets.len() {
            merge(live, self.set(index + 1));
        }
        if let Some(target) = instruction.jump_target(pc) {
            merge(live, self.before(target));
        }
        match *instruction {
            Instruction::SwitchInt { table, .. } => {
                for &target in &bytecode.switch_tables[table as usize].targets {
                    merge(live, self.before(target as usize));
                }
            }
            Instruction::Suspend { point, .. } => {
                merge(live, self.before(bytecode.resume_points[point as usize].target as usize));
            }
            Instruction::Resume { .. } => live.fill(0),
            _ => {}
        }
        if let Some(reg) = instruction.destination() {
            live[bit(reg).0] &= !bit(reg).1;
        }
        if instruction.opcode().effect() == Effect::Throws
            && let Some(handler) = bytecode.handler_at(pc as u32)
        {
            let (word, mask) = bit(handler.exception);
            let kept = live[word] & mask;
            merge(live, self.before(handler.target as usize));
            live[word] = live[word] & !mask | kept;
        }
        instruction.for_each_operand(|_, role, _| match role {
            Role::Use(reg) | Role::UseDef(reg) => insert(live, reg),
            Role::Uses(regs) => regs.iter().for_each(|reg| insert(live, reg)),
            Role::Def(_) | Role::Jump(_) | Role::Other => {}
        });
    }
}
