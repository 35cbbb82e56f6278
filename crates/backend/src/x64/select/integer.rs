//! 32-bit arithmetic. Every instruction here clears the upper half of its result.

use super::*;

impl Selector<'_> {
    fn two_address(&mut self, op: Alu, a: Value, b: Value) {
        let operands = (self.result_from(a), self.right_operand(S32, b));
        self.emit(operands, move |e, (out, b)| e.arithmetic(op, S32, out, b));
    }

    fn sum(&mut self, base: Value, index: Option<(Value, u8)>, offset: i32) {
        let address =
            Address { base: self.general(base), index: index.map(|(x, scale)| (self.general(x), scale)), offset };
        let out = self.result();
        self.emit((out, address), |e, (out, address)| e.lea(S32, out, address));
    }

    fn scaled(&self, value: Value) -> Option<(Value, u8)> {
        let (input, count) = self.foldable_with_constant(value, MachineOp::Int32Shl)?;
        (1..=3).contains(&count).then(|| (input, 1 << count))
    }

    pub(super) fn add(&mut self, a: Value, b: Value) {
        let (a, b) = self.commute(a, b);
        match (self.int32_constant(b), self.scaled(a), self.scaled(b)) {
            (Some(offset), ..) => self.sum(a, None, offset),
            (_, _, Some(index)) => self.sum(a, Some(index), 0),
            (_, Some(index), _) => self.sum(b, Some(index), 0),
            _ if self.foldable_load(b).is_some() || self.foldable(a).is_some() => self.two_address(Alu::Add, a, b),
            _ => self.sum(a, Some((b, 1)), 0),
        }
    }

    pub(super) fn subtract(&mut self, a: Value, b: Value) {
        match (self.int32_constant(a), self.int32_constant(b)) {
            (_, Some(b)) => self.sum(a, None, b.wrapping_neg()),
            (Some(0), _) => {
                let out = self.result_from(b);
                self.emit(out, |e, out| e.unary(Unary::Neg, S32, out));
            }
            _ => self.two_address(Alu::Sub, a, b),
        }
    }

    pub(super) fn multiply(&mut self, a: Value, b: Value) {
        let (a, b) = self.commute(a, b);
        match self.int32_constant(b) {
            Some(factor @ (2 | 3 | 5 | 9)) => self.sum(a, Some((a, factor as u8 - 1)), 0),
            Some(factor) if factor.count_ones() == 1 => self.shift_by(Shift::Shl, a, factor.trailing_zeros() as u8),
            Some(factor) => {
                let operands = (self.result(), self.anywhere(a));
                self.emit(operands, move |e, (out, a)| e.imul_imm(S32, out, a, factor));
            }
            None => {
                let operands = (self.result_from(a), self.anywhere(b));
                self.emit(operands, |e, (out, b)| e.imul(S32, out, b));
            }
        }
    }

    pub(super) fn and(&mut self, a: Value, b: Value) {
        let (a, b) = self.commute(a, b);
        let size = match self.int32_constant(b) {
            Some(0xff) => S8,
            Some(0xffff) => S16,
            _ => return self.two_address(Alu::And, a, b),
        };
        let operands = (self.result(), self.anywhere(a));
        self.emit(operands, move |e, (out, a)| e.movzx(size, out, a));
    }

    /// The input and count of a rotation to the right whose halves are `left` and `right`.
    fn rotation(&self, left: Value, right: Value) -> Option<(Value, u8)> {
        let (input, up) = self.foldable_with_constant(left, MachineOp::Int32Shl)?;
        let (other, down) = self.foldable_with_constant(right, MachineOp::Int32Shr)?;
        (self.root(input) == self.root(other) && (up & 31) + (down & 31) == 32).then_some((input, down as u8 & 31))
    }

    pub(super) fn combine_bits(&mut self, op: Alu, a: Value, b: Value) {
        if let Some((input, count)) = self.rotation(a, b).or_else(|| self.rotation(b, a)) {
            let operands = (self.result(), self.general(input));
            return self.emit(operands, move |e, (out, input)| e.rorx(S32, out, input, count));
        }
        let (a, b) = self.commute(a, b);
        self.two_address(op, a, b);
    }

    fn shift_by(&mut self, op: Shift, a: Value, count: u8) {
        let out = self.result_from(a);
        self.emit(out, move |e, out| e.shift_imm(op, S32, out, count));
    }

    pub(super) fn shift(&mut self, op: Shift, a: Value, count: Value) {
        if let Some(count) = self.int32_constant(count) {
            return self.shift_by(op, a, count as u8 & 31);
        }
        let operands = (self.result(), self.anywhere(a), self.general(count));
        self.emit(operands, move |e, (out, a, count)| e.shiftx(op, S32, out, a, count));
    }

    pub(super) fn extremum(&mut self, replace_if: Cond, a: Value, b: Value) {
        let (a, b) = self.commute(a, b);
        let operands = (self.result_from(a), self.anywhere(b));
        self.emit(operands, move |e, (out, b)| {
            e.cmp(S32, out, b);
            e.cmov(replace_if, S32, out, b);
        });
    }

    pub(super) fn absolute(&mut self, a: Value) {
        let operands = (self.early_result(), self.general(a));
        self.emit(operands, |e, (out, a)| {
            e.mov(S32, out, a);
            e.unary(Unary::Neg, S32, out);
            e.cmov(Cond::Sign, S32, out, a);
        });
    }

    pub(super) fn leading_zeros(&mut self, a: Value) {
        let operands = (self.result(), self.anywhere(a));
        self.emit(operands, |e, (out, a)| e.bit_count(BitCount::Lzcnt, S32, out, a));
    }

    pub(super) fn clamp(&mut self, a: Value) {
        let out = self.result_from(a);
        self.emit(out, |e, out| {
            // What an input out of range becomes: 0 if it is negative, else 255.
            e.mov(S32, SCRATCH, out);
            e.unary(Unary::Not, S32, SCRATCH);
            e.shift_imm(Shift::Sar, S32, SCRATCH, 31);
            e.movzx(S8, SCRATCH, SCRATCH);
            e.cmp_imm(S32, out, 255);
            e.cmov(Cond::Above, S32, out, SCRATCH);
        });
    }

    /// The exit undoes the operation, so its state may name the overwritten input without a copy being kept.
    pub(super) fn add_with_overflow(&mut self, op: Alu, a: Value, b: Value) {
        let (a, b) = if op == Alu::Add { self.commute(a, b) } else { (a, b) };
        let undo = if op == Alu::Add { Alu::Sub } else { Alu::Add };
        // An input that feeds the other's address would be gone when the exit needs it.
        if self.root(a) == self.root(b) || self.reads_address_from(b, a) {
            let operands =
                (self.early_result(), self.general(a), self.right_operand(S32, b), self.exit(ExitReason::Overflow));
            return self.emit(operands, move |e, (out, a, b, exit)| {
                e.mov(S32, out, a);
                e.arithmetic(op, S32, out, b);
                e.jcc(Cond::Overflow, exit);
            });
        }
        let operands = (self.result_from(a), self.right_operand(S32, b), self.exit(ExitReason::Overflow));
        self.emit(operands, move |e, (out, b, exit)| {
            e.arithmetic(op, S32, out, b);
            let overflow = e.slow_path(exit, move |e| e.arithmetic(undo, S32, out, b));
            e.jcc(Cond::Overflow, overflow);
        });
    }

    fn reads_address_from(&self, load: Value, value: Value) -> bool {
        self.foldable_load(load).is_some_and(|(load, _)| {
            matches!(load.op, Op::LoadElement(_)) && self.root(self.split_index(load.inputs[2]).0) == self.root(value)
        })
    }

    pub(super) fn multiply_with_overflow(&mut self, a: Value, b: Value, check_minus_zero: bool) {
        let (a, b) = self.commute(a, b);
        let operands =
            (self.early_result(), self.general(a), self.right_operand(S32, b), self.exit(ExitReason::Overflow));
        self.emit(operands, move |e, (out, a, b, exit)| {
            match b {
                OrImmediate::Immediate(b) => e.imul_imm(S32, out, a, b),
                OrImmediate::Other(b) => {
                    e.mov(S32, out, a);
                    e.imul(S32, out, b);
                }
            }
            e.jcc(Cond::Overflow, exit);
            if check_minus_zero {
                e.test(S32, out, out);
                e.slow_path_if(Cond::Equal, move |e| {
                    e.mov(S32, SCRATCH, a);
                    e.arithmetic(Alu::Or, S32, SCRATCH, b);
                    e.jcc(Cond::Sign, exit);
                });
            }
        });
    }
}
