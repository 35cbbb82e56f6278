//! Comparisons, and their fusion into the branches, guards and selects that use them.

use super::*;
use kickdown_ir::{Memory, Relation};

/// Where a test jumps when it knows its answer early. A label is made when it is first needed.
#[derive(Default)]
pub struct Outcomes {
    yes: Option<Label>,
    no: Option<Label>,
}

impl Outcomes {
    pub fn label(&mut self, e: &mut Emitter, answer: bool) -> Label {
        *(if answer { &mut self.yes } else { &mut self.no }).get_or_insert_with(|| e.new_label())
    }

    pub fn jump_if(&mut self, e: &mut Emitter, condition: Cond, answer: bool) {
        let label = self.label(e, answer);
        e.jcc(condition, label);
    }

    fn swap(&mut self) {
        std::mem::swap(&mut self.yes, &mut self.no);
    }
}

type EmitTest = dyn FnOnce(&mut Emitter, &mut Outcomes) -> Cond;

/// Part of an instruction: code that jumps to an outcome, or ends with flags under which the answer is yes.
pub struct Test(Box<EmitTest>);

impl Test {
    pub fn new<T: Resolve>(
        operands: T,
        emit: impl FnOnce(&mut Emitter, &mut Outcomes, T::Output) -> Cond + 'static,
    ) -> Test {
        Test(Box::new(move |e, outcomes| {
            let operands = operands.resolve(e);
            emit(e, outcomes, operands)
        }))
    }

    /// A test that only sets the flags.
    pub fn flags<T: Resolve>(operands: T, holds: Cond, emit: impl FnOnce(&mut Emitter, T::Output) + 'static) -> Test {
        Test::new(operands, move |e, _, operands| {
            emit(e, operands);
            holds
        })
    }

    pub fn known(answer: bool) -> Test {
        Test::flags((), if answer { Cond::Equal } else { Cond::NotEqual }, |e, ()| e.cmp(S32, TAG, TAG))
    }

    pub fn negated(self) -> Test {
        Test(Box::new(|e, outcomes| {
            outcomes.swap();
            let holds = self.0(e, outcomes);
            outcomes.swap();
            holds.negate()
        }))
    }

    /// Ends a block.
    pub fn branch(self, e: &mut Emitter, yes: Label, no: Label) {
        let holds = self.0(e, &mut Outcomes { yes: Some(yes), no: Some(no) });
        if e.is_next(yes) {
            e.jcc(holds.negate(), no);
        } else {
            e.jcc(holds, yes);
            e.go_to(no);
        }
    }

    /// Goes on to the next instruction if the answer is yes.
    fn require(self, e: &mut Emitter, otherwise: Label) {
        let mut outcomes = Outcomes { yes: None, no: Some(otherwise) };
        let holds = self.0(e, &mut outcomes);
        e.jcc(holds.negate(), otherwise);
        if let Some(yes) = outcomes.yes {
            e.bind(yes);
        }
    }

    /// Runs `from_flags` if the test ends with flags, and else `early` with its answer.
    fn evaluate(
        self,
        e: &mut Emitter,
        from_flags: impl FnOnce(&mut Emitter, Cond),
        early: impl Fn(&mut Emitter, bool),
    ) {
        let mut outcomes = Outcomes::default();
        let holds = self.0(e, &mut outcomes);
        from_flags(e, holds);
        let done = e.new_label();
        for (label, answer) in [(outcomes.yes, true), (outcomes.no, false)] {
            if let Some(label) = label {
                e.jmp(done);
                e.bind(label);
                early(e, answer);
            }
        }
        e.bind(done);
    }
}

fn integer_condition(relation: Relation, signed: bool) -> Cond {
    let (with_sign, without) = match relation {
        Relation::Less => (Cond::Less, Cond::Below),
        Relation::LessEqual => (Cond::LessOrEqual, Cond::BelowOrEqual),
        Relation::Greater => (Cond::Greater, Cond::Above),
        Relation::GreaterEqual => (Cond::GreaterOrEqual, Cond::AboveOrEqual),
        Relation::Equal => (Cond::Equal, Cond::Equal),
    };
    if signed { with_sign } else { without }
}

impl Selector<'_> {
    /// A test of a `Bool`, which repeats its comparison where that is no dearer than keeping its result.
    pub fn condition(&mut self, mut value: Value) -> Test {
        let mut negated = false;
        while self.graph[self.root(value)].op == Op::Not {
            (value, negated) = (self.graph[self.root(value)].inputs[0], !negated);
        }
        let (root, current) = (self.root(value), self.current.index());
        let node = &self.graph[root];
        let same_block = self.uses.blocks[root.index()] == self.uses.blocks[current];
        let repeat = match node.op {
            Op::HasShape(_) => self.uses.epochs[root.index()] == self.uses.epochs[current],
            Op::StrictEqual | Op::ToBoolean => self.foldable(root).is_some(),
            Op::SameBits | Op::Machine(MachineOp::Int32Compare(_) | MachineOp::Uint32Compare(_)) => {
                same_block || node.inputs.iter().any(|&input| self.constant(input).is_some())
            }
            _ => same_block,
        };
        let test = repeat.then(|| self.comparison(node)).flatten().unwrap_or_else(|| {
            let value = self.general(value);
            Test::flags(value, Cond::NotEqual, |e, value| e.test(S32, value, value))
        });
        if negated { test.negated() } else { test }
    }

    fn comparison(&mut self, node: &Node) -> Option<Test> {
        let (a, b) = (*node.inputs.first()?, *node.inputs.last()?);
        Some(match node.op {
            Op::Machine(MachineOp::Int32Compare(relation)) => {
                self.compare(S32, integer_condition(relation, true), a, b)
            }
            Op::Machine(MachineOp::Uint32Compare(relation)) => {
                self.compare(S32, integer_condition(relation, false), a, b)
            }
            Op::Machine(MachineOp::Float64Compare(relation)) => self.compare_floats(relation, a, b),
            Op::Machine(MachineOp::Float64ToBoolean) => Test::flags(self.float(a), Cond::NotEqual, |e, a| {
                let zero = e.constant(0);
                e.ucomis(F64, a, zero);
            }),
            Op::SameBits => self.compare(S64, Cond::Equal, a, b),
            Op::Threw => Test::flags(self.general(a), Cond::Equal, |e, a| e.test(S64, a, a)),
            Op::Not => self.condition(a).negated(),
            Op::IsBoxedInt32 => Test::flags(self.general(a), Cond::AboveOrEqual, |e, a| e.cmp(S64, a, TAG)),
            Op::IsHoleNan => self.is_hole_nan(a),
            Op::IsKind(kinds) => self.is_kind(a, kinds),
            Op::HasShape(set) => self.has_shape(a, set),
            Op::ToBoolean => self.is_truthy(a),
            Op::StrictEqual => self.strict_equal(a, b),
            _ => return None,
        })
    }

    pub fn compare(&mut self, size: Size, holds: Cond, a: Value, b: Value) -> Test {
        let (left, b) = self.commute(a, b);
        let (a, holds) = if left == a { (a, holds) } else { (left, holds.commute()) };
        let Some(immediate) = self.immediate(size, b) else {
            return Test::flags((self.general(a), self.anywhere(b)), holds, move |e, (a, b)| e.cmp(size, a, b));
        };
        let equality = matches!(holds, Cond::Equal | Cond::NotEqual);
        if let Some(and) = self.foldable(a).filter(|node| node.op == Op::Machine(MachineOp::Int32And))
            && immediate == 0
            && equality
        {
            let (bits, mask) = self.commute(and.inputs[0], and.inputs[1]);
            return match self.int32_constant(mask) {
                Some(mask) => Test::flags(self.anywhere(bits), holds, move |e, bits| e.test_imm(S32, bits, mask)),
                None => Test::flags((self.general(bits), self.anywhere(mask)), holds, |e, (a, b)| e.test(S32, b, a)),
            };
        }
        if let Some((load, Memory::U8)) = self.foldable_load(a)
            && equality
            && (0..=255).contains(&immediate)
        {
            return Test::flags(self.address(load), holds, move |e, a| e.cmp_imm(S8, a, immediate));
        }
        Test::flags(self.anywhere(a), holds, move |e, a| match a {
            RegOrMem::Reg(a) if immediate == 0 => e.test(size, a, a),
            _ => e.cmp_imm(size, a, immediate),
        })
    }

    fn compare_floats(&mut self, relation: Relation, a: Value, b: Value) -> Test {
        let ordered = [a, b].iter().all(|&input| !self.graph[input].ty.may_be(Kinds::NAN));
        // A NaN reads as both "below" and "equal", so the greater input goes first.
        let ((a, b), holds) = match relation {
            _ if ordered => ((a, b), integer_condition(relation, false)),
            Relation::Less => ((b, a), Cond::Above),
            Relation::LessEqual => ((b, a), Cond::AboveOrEqual),
            Relation::Greater => ((a, b), Cond::Above),
            Relation::GreaterEqual => ((a, b), Cond::AboveOrEqual),
            Relation::Equal => (self.commute(a, b), Cond::Equal),
        };
        Test::new((self.float(a), self.float_anywhere(b)), move |e, outcomes, (a, b)| {
            e.ucomis(F64, a, b);
            if holds == Cond::Equal && !ordered {
                outcomes.jump_if(e, Cond::Parity, false);
            }
            holds
        })
    }

    fn is_hole_nan(&mut self, a: Value) -> Test {
        if let Some((load, _)) = self.foldable_load(a) {
            return Test::flags(self.address(load), Cond::Equal, |e, a| e.cmp_imm(S64, a, tagged::HOLE_NAN as i32));
        }
        Test::flags(self.float(a), Cond::Equal, |e, a| {
            e.mov_from_xmm(S64, SCRATCH, a);
            e.cmp_imm(S64, SCRATCH, tagged::HOLE_NAN as i32);
        })
    }

    pub fn guard(&mut self, test: Test, reason: ExitReason) {
        let exit = self.exit(reason);
        self.emit(exit, |e, exit| test.require(e, exit));
    }

    pub fn materialize_condition(&mut self) {
        let test = self.comparison(&self.graph[self.current]).expect("the node is a comparison");
        let out = self.result();
        self.emit(out, |e, out| {
            let from_flags = |e: &mut Emitter, holds| {
                e.setcc(holds, SCRATCH);
                e.movzx(S8, out, SCRATCH);
            };
            test.evaluate(e, from_flags, |e, answer| e.set(out, answer.into()));
        });
    }

    pub fn choose(&mut self, condition: Value, if_true: Value, if_false: Value) {
        let (kept, other) = self.commute(if_false, if_true);
        let out = self.overwriting(kept);
        let test = self.condition(condition);
        let test = if kept == if_false { test } else { test.negated() };
        if self.class(self.current) == RegClass::Float {
            let other = self.float(other);
            return self.emit((Float(out), other), |e, (out, other)| {
                let done = e.new_label();
                test.require(e, done);
                e.mov_xmm(out, other);
                e.bind(done);
            });
        }
        let size = if matches!(self.graph[self.current].rep, Rep::Bool | Rep::I32 | Rep::U32) { S32 } else { S64 };
        let other = self.anywhere(other);
        self.emit((General::Operand(out), other), move |e, (out, other)| {
            let early = |e: &mut Emitter, answer| {
                if answer {
                    e.mov(size, out, other);
                }
            };
            test.evaluate(e, |e, holds| e.cmov(holds, size, out, other), early);
        });
    }
}
