//! Integer division and remainder. A constant divisor becomes a multiplication, after Granlund and Montgomery.

use super::*;

#[derive(Clone, Copy)]
struct Division {
    signed: bool,
    remainder: bool,
}

impl Selector<'_> {
    pub(super) fn divide(&mut self, op: MachineOp, a: Value, b: Value) {
        use MachineOp::*;
        let remainder = matches!(op, Int32Mod | Uint32Mod | Int32ModExact);
        let signed = !(matches!(op, Uint32Div | Uint32Mod) || self.is_natural(a) && self.is_natural(b));
        let division = Division { signed, remainder };
        let divisor = self.int32_constant(b).map(|b| if signed { i64::from(b) } else { i64::from(b as u32) });
        match divisor {
            Some(divisor) if divisor.abs() > 1 => self.divide_by_constant(division, a, divisor),
            _ => self.divide_by_variable(division, a, b),
        }
        if op.is_guard() {
            self.check_exact(remainder, a, b);
        }
    }

    fn divide_by_constant(&mut self, Division { signed, remainder }: Division, a: Value, divisor: i64) {
        let magnitude = divisor.unsigned_abs();
        let bits = magnitude.next_power_of_two().trailing_zeros() as u8;
        if !signed && magnitude.is_power_of_two() {
            let out = self.result_from(a);
            return self.emit(out, move |e, out| match remainder {
                true => e.alu_imm(Alu::And, S32, out, (magnitude - 1) as i32),
                false => e.shift_imm(Shift::Shr, S32, out, bits),
            });
        }
        let natural = self.is_natural(a) && bits < 32;
        let operands = (self.early_result(), self.general(a));
        self.emit(operands, move |e, (out, a)| {
            if magnitude.is_power_of_two() {
                // A negative dividend is biased, so that the shift rounds toward zero.
                e.lea(S32, out, Mem::base(a, (magnitude - 1) as i32));
                e.test(S32, a, a);
                e.cmov(Cond::NoSign, S32, out, a);
                e.shift_imm(Shift::Sar, S32, out, bits);
            } else if natural {
                e.mov_imm(out, (1 << (31 + bits)) / magnitude + 1);
                e.imul(S64, out, a);
                e.shift_imm(Shift::Shr, S64, out, 31 + bits);
            } else if signed {
                e.mov_imm(out, (1 << (31 + bits)) / magnitude + 1);
                e.movsx(S64, S32, SCRATCH, a);
                e.imul(S64, out, SCRATCH);
                e.shift_imm(Shift::Sar, S64, out, 31 + bits);
                e.shift_imm(Shift::Sar, S32, SCRATCH, 31);
                e.alu(Alu::Sub, S32, out, SCRATCH);
            } else {
                e.mov_imm(out, (((1 << bits) - magnitude) << 32) / magnitude + 1);
                e.imul(S64, out, a);
                e.shift_imm(Shift::Shr, S64, out, 32);
                e.alu(Alu::Add, S64, out, a);
                e.shift_imm(Shift::Shr, S64, out, bits);
            }
            if remainder {
                e.imul_imm(S32, out, out, (magnitude as i32).wrapping_neg());
                e.alu(Alu::Add, S32, out, a);
            } else if divisor < 0 {
                e.unary(Unary::Neg, S32, out);
            }
        });
    }

    fn divide_by_variable(&mut self, Division { signed, remainder }: Division, a: Value, b: Value) {
        let (kept, lost) = if remainder { (RDX, RAX) } else { (RAX, RDX) };
        self.operand_for(a, |vreg| Operand::reg_fixed_use(vreg, program::general(RAX)));
        self.operand_for(self.current, |vreg| Operand::reg_fixed_def(vreg, program::general(kept)));
        let b = Anywhere::Operand(self.operand_for(b, Operand::any_use));
        self.emit_as(Kind::Clobbers(lost), b, move |e, b| {
            e.mov(S32, SCRATCH, b);
            // The divisors that would trap, 0 and -1, give the same quotient as a multiplication.
            e.lea(S32, RDX, Mem::base(SCRATCH, signed.into()));
            e.cmp_imm(S32, RDX, signed.into());
            let trapping = |e: &mut Emitter| {
                e.imul(S32, RAX, SCRATCH);
                e.set(RDX, 0);
            };
            e.either(Cond::BelowOrEqual, trapping, |e| {
                if signed {
                    e.cdq();
                } else {
                    e.set(RDX, 0);
                }
                e.unary(if signed { Unary::Idiv } else { Unary::Div }, S32, SCRATCH);
            });
        });
    }

    /// Exits unless the wrapping result is also JavaScript's.
    fn check_exact(&mut self, remainder: bool, a: Value, b: Value) {
        let divisor = self.graph[b].ty;
        let may_be_zero = !self.is_natural(b) && divisor.max >= 0.0 || divisor.min == 0.0;
        // A zero result is -0 if this is negative.
        let sign = Some(if remainder { a } else { b }).filter(|&sign| !self.is_natural(sign));
        if remainder && !may_be_zero && sign.is_none() {
            return;
        }
        let factors = (!remainder).then(|| (self.general(a), self.general(b)));
        let inputs = (may_be_zero.then(|| self.general(b)), sign.map(|sign| self.general(sign)));
        let operands = (self.general(self.current), factors, inputs, self.exit(ExitReason::Overflow));
        self.emit(operands, |e, (result, factors, (divisor, sign), exit)| {
            if let Some(divisor) = divisor {
                e.test(S32, divisor, divisor);
                e.jcc(Cond::Equal, exit);
            }
            if let Some((a, b)) = factors {
                e.mov(S32, SCRATCH, result);
                e.imul(S32, SCRATCH, b);
                e.jcc(Cond::Overflow, exit);
                e.cmp(S32, SCRATCH, a);
                e.jcc(Cond::NotEqual, exit);
            }
            if let Some(sign) = sign {
                e.test(S32, sign, sign);
                e.slow_path_if(Cond::Sign, move |e| {
                    e.test(S32, result, result);
                    e.jcc(Cond::Equal, exit);
                });
            }
        });
    }
}
