//! Conversions to and from tagged values.

use super::*;

impl Emitter {
    /// The bits of a float, with a foreign NaN replaced if there may be one.
    pub(super) fn float_bits(&mut self, out: Gpr, value: Xmm, foreign: bool) {
        self.mov_from_xmm(S64, out, value);
        if foreign {
            self.ucomis(F64, value, value);
            self.slow_path_if(Cond::Parity, move |e| e.mov_imm(out, f64::NAN.to_bits()));
        }
    }

    pub(super) fn box_double(&mut self, out: Gpr, value: Xmm, foreign: bool) {
        self.float_bits(out, value, foreign);
        self.alu(Alu::Sub, S64, out, TAG);
    }

    pub(super) fn box_int32(&mut self, out: Gpr, value: Gpr) {
        self.lea(S64, out, Mem::indexed(TAG, value, 1, 0));
    }

    fn unbox_double(&mut self, out: Xmm, value: Gpr) {
        self.lea(S64, SCRATCH, Mem::indexed(TAG, value, 1, 0));
        self.mov_to_xmm(S64, out, SCRATCH);
    }

    pub(super) fn jump_unless_number(&mut self, value: Gpr, label: Label) {
        self.test(S64, value, TAG);
        self.jcc(Cond::Equal, label);
    }

    /// The encoding that the type makes likelier is in line.
    pub(super) fn unbox_number(&mut self, out: Xmm, value: Gpr, ty: Type, not_number: Option<Label>) {
        let integer = move |e: &mut Emitter| e.convert_integer(S32, out, value);
        let double = move |e: &mut Emitter| {
            if let Some(label) = not_number {
                e.jump_unless_number(value, label);
            }
            e.unbox_double(out, value);
        };
        if !ty.may_be(Kinds::INTEGER) {
            return double(self);
        }
        self.cmp(S64, value, TAG);
        if ty.may_be(Kinds::FRACTION) {
            self.either(Cond::AboveOrEqual, integer, double);
        } else {
            self.either(Cond::Below, double, integer);
        }
    }
}

impl Selector<'_> {
    pub(super) fn is_foreign(&self, value: Value) -> bool {
        self.uses.foreign[value.index()] && self.graph[value].ty.may_be(Kinds::NAN)
    }

    pub(super) fn box_integer(&mut self, op: MachineOp, a: Value) {
        let operands = (self.result(), self.general(a));
        self.emit(operands, move |e, (out, a)| match op {
            MachineOp::BoxBool => e.lea(S32, out, Mem::base(a, tagged::FALSE as i32)),
            MachineOp::BoxInt32 => e.box_int32(out, a),
            _ => {
                e.test(S32, a, a);
                let large = move |e: &mut Emitter| {
                    e.convert_integer(S64, FLOAT_SCRATCH, a);
                    e.box_double(out, FLOAT_SCRATCH, false);
                };
                e.either(Cond::Sign, large, |e| e.box_int32(out, a));
            }
        });
    }

    pub(super) fn box_float(&mut self, a: Value, prefer_int32: bool) {
        let foreign = self.is_foreign(a);
        let operands = (self.result(), self.float(a));
        self.emit(operands, move |e, (out, a)| {
            if prefer_int32 {
                e.try_exact_int32(out, a);
                e.either(Cond::NotEqual, move |e| e.box_double(out, a, foreign), |e| e.box_int32(out, out));
            } else {
                e.box_double(out, a, foreign);
            }
        });
    }

    pub(super) fn unbox_bool(&mut self, a: Value) {
        let operands = (self.result(), self.general(a));
        self.emit(operands, |e, (out, a)| e.lea(S32, out, Mem::base(a, -(tagged::FALSE as i32))));
    }

    pub(super) fn unbox_float(&mut self, a: Value, checked: bool) {
        let ty = self.graph[a].ty;
        let operands = (self.float_result(), self.general(a), checked.then(|| self.exit(ExitReason::WrongType)));
        self.emit(operands, move |e, (out, a, exit)| e.unbox_number(out, a, ty, exit));
    }

    pub(super) fn unbox_truncating(&mut self, a: Value) {
        let operands = (self.result(), self.general(a));
        self.emit(operands, |e, (out, a)| {
            e.cmp(S64, a, TAG);
            let double = move |e: &mut Emitter| {
                e.unbox_double(FLOAT_SCRATCH, a);
                e.truncate_float(out, FLOAT_SCRATCH);
            };
            e.either(Cond::Below, double, |e| e.mov(S32, out, a));
        });
    }

    pub(super) fn oddball_to_number(&mut self, a: Value) {
        let ty = self.graph[a].ty;
        let operands = (self.float_result(), self.general(a));
        self.emit(operands, move |e, (out, a)| {
            let done = e.new_label();
            let oddball = e.slow_path(done, move |e| {
                for (oddball, number) in [(tagged::TRUE, 1.0), (tagged::UNDEFINED, f64::NAN)] {
                    e.set_float(out, f64::to_bits(number));
                    e.cmp_imm(S32, a, oddball as i32);
                    e.jcc(Cond::Equal, done);
                }
                e.set_float(out, 0);
            });
            e.unbox_number(out, a, ty, Some(oddball));
            e.bind(done);
        });
    }

    pub(super) fn check_int32(&mut self, a: Value) {
        match self.graph[a].rep {
            Rep::F64 => {
                let operands = (self.early_result(), self.float(a), self.exit(ExitReason::NotInt32));
                self.emit(operands, |e, (out, a, exit)| {
                    e.try_exact_int32(out, a);
                    e.jcc(Cond::NotEqual, exit);
                });
            }
            Rep::U32 => {
                let operands = (self.result_from(a), self.exit(ExitReason::NotInt32));
                self.emit(operands, |e, (out, exit)| {
                    e.test(S32, out, out);
                    e.jcc(Cond::Sign, exit);
                });
            }
            _ => {
                let operands = (self.result(), self.general(a), self.exit(ExitReason::NotInt32));
                self.emit(operands, |e, (out, a, exit)| {
                    let double = move |e: &mut Emitter| {
                        e.mov(S64, SCRATCH, a);
                        e.call_stub(Stub::DoubleToInt32);
                        e.jcc(Cond::NotEqual, exit);
                        e.mov(S32, out, SCRATCH);
                    };
                    e.cmp(S64, a, TAG);
                    e.either(Cond::Below, double, |e| e.mov(S32, out, a));
                });
            }
        }
    }
}
