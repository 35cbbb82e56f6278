//! Floating-point arithmetic and conversions.

use super::*;

impl Emitter {
    /// Clears the register first, so that the result does not wait for its old value.
    pub(super) fn convert_integer(&mut self, size: Size, out: Xmm, integer: impl Into<GprOrMem>) {
        self.set_float(out, 0);
        self.int_to_float(F64, size, out, out, integer);
    }

    /// ToInt32.
    pub(super) fn truncate_float(&mut self, out: Gpr, value: Xmm) {
        self.truncate_to_int(S64, F64, out, value);
        // Only the smallest integer, which stands for "out of range", overflows here.
        self.cmp_imm(S64, out, 1);
        self.slow_path_if(Cond::Overflow, move |e| {
            e.mov_xmm(FLOAT_SCRATCH, value);
            e.call_stub(Stub::ToInt32);
            e.mov(S32, out, SCRATCH);
        });
        self.mov(S32, out, out);
    }

    /// `Equal` if `out` is exactly the value. Comparing bits also rejects -0 and NaN. Uses both scratch registers.
    pub(super) fn try_exact_int32(&mut self, out: Gpr, value: Xmm) {
        self.truncate_to_int(S32, F64, out, value);
        self.convert_integer(S32, FLOAT_SCRATCH, out);
        self.float_logic(FloatLogic::Xor, FLOAT_SCRATCH, FLOAT_SCRATCH, value);
        self.mov_from_xmm(S64, SCRATCH, FLOAT_SCRATCH);
        self.test(S64, SCRATCH, SCRATCH);
    }
}

impl Selector<'_> {
    pub(super) fn float_arithmetic(&mut self, op: FloatOp, a: Value, b: Value) {
        let (a, b) = if matches!(op, FloatOp::Add | FloatOp::Mul) { self.commute(a, b) } else { (a, b) };
        let operands = (self.float_result(), self.float(a), self.float_anywhere(b));
        self.emit(operands, move |e, (out, a, b)| e.float_op(op, F64, out, a, b));
    }

    pub(super) fn float_unary(&mut self, a: Value, emit: impl FnOnce(&mut Emitter, Xmm, Xmm) + 'static) {
        let operands = (self.float_result(), self.float(a));
        self.emit(operands, |e, (out, a)| emit(e, out, a));
    }

    pub(super) fn change_sign(&mut self, op: FloatLogic, mask: u64, a: Value) {
        self.float_unary(a, move |e, out, a| {
            let mask = e.constant(mask);
            e.float_logic(op, out, a, mask);
        });
    }

    /// `zeros` combines equal inputs, which may differ in the sign of zero.
    pub(super) fn float_extremum(&mut self, op: FloatOp, zeros: FloatLogic, a: Value, b: Value) {
        let (a, b) = self.commute(a, b);
        let differ_in_sign = [a, b].iter().any(|&input| self.graph[input].ty.may_be(Kinds::MINUS_ZERO));
        // The instruction gives its right operand for a NaN, and for two zeros.
        let suffices = |left: Value| {
            let ty = self.graph[left].ty;
            !(ty.may_be(Kinds::NAN)
                || differ_in_sign && (ty.may_be(Kinds::MINUS_ZERO) || ty.min <= 0.0 && ty.max >= 0.0))
        };
        if suffices(a) {
            return self.float_arithmetic(op, a, b);
        } else if suffices(b) {
            return self.float_arithmetic(op, b, a);
        }
        let operands = (self.float_result(), self.float(a), self.float(b));
        self.emit(operands, move |e, (out, a, b)| {
            e.ucomis(F64, a, b);
            let equal_or_nan = move |e: &mut Emitter| {
                let nan = move |e: &mut Emitter| e.float_op(FloatOp::Add, F64, out, a, b);
                e.either(Cond::Parity, nan, |e| e.float_logic(zeros, out, a, b));
            };
            e.either(Cond::Equal, equal_or_nan, |e| e.float_op(op, F64, out, a, b));
        });
    }

    /// Rounds up, then takes one back if that added more than a half.
    pub(super) fn round_half_up(&mut self, a: Value) {
        const COMPARE: Vex = Vex::new(Prefix::PF2, Map::M0F, 0xc2);
        const LESS: u8 = 1;
        let operands = (Float(self.operand_for(self.current, Operand::reg_def_at_start)), self.float(a));
        self.emit(operands, |e, (out, a)| {
            let (half, one) = (e.float_constant(0.5), e.float_constant(1.0));
            e.round(Rounding::Up, F64, out, a, a);
            e.float_op(FloatOp::Sub, F64, FLOAT_SCRATCH, out, half);
            e.vex(COMPARE, FLOAT_SCRATCH.0, a.0, FLOAT_SCRATCH, Some(LESS));
            e.float_logic(FloatLogic::And, FLOAT_SCRATCH, FLOAT_SCRATCH, one);
            e.float_op(FloatOp::Sub, F64, out, out, FLOAT_SCRATCH);
        });
    }

    pub(super) fn float_clamp(&mut self, a: Value) {
        let operands = (self.result(), self.float(a));
        self.emit(operands, |e, (out, a)| {
            let (least, most) = (e.float_constant(0.0), e.float_constant(255.0));
            e.float_op(FloatOp::Max, F64, FLOAT_SCRATCH, a, least);
            e.float_op(FloatOp::Min, F64, FLOAT_SCRATCH, FLOAT_SCRATCH, most);
            e.round_to_int(S32, F64, out, FLOAT_SCRATCH);
        });
    }

    pub(super) fn integer_to_float(&mut self, size: Size, a: Value) {
        // Memory holds only 32 bits of an unsigned value.
        let a = if size == S32 { self.anywhere(a) } else { Anywhere::Operand(self.operand_for(a, Operand::any_use)) };
        let out = self.float_result();
        self.emit((out, a), move |e, (out, a)| e.convert_integer(size, out, a));
    }

    pub(super) fn truncate(&mut self, a: Value) {
        let fits = self.graph[a].ty.is(Type { kinds: Kinds::NUMBER.without(Kinds::NAN), ..Type::INT32 });
        let operands = (self.result(), self.float(a));
        self.emit(operands, move |e, (out, a)| match fits {
            true => e.truncate_to_int(S32, F64, out, a),
            false => e.truncate_float(out, a),
        });
    }
}
