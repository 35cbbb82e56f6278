//! Tests of tagged values. Each leaves out the cases that its inputs' types exclude.

use super::conditions::{Outcomes, Test};
use super::*;
use kickdown_ir::ShapeSetId;

/// One comparison that picks out some kinds.
#[derive(Clone, Copy)]
enum Probe {
    Number,
    NotCell,
    /// Either of two oddballs, which differ in one bit or not at all.
    Oddballs(u64, u64),
    /// A cell whose kind byte is in this range.
    Cells(u8, u8),
}

impl Probe {
    fn emit(self, e: &mut Emitter, value: Gpr) -> Cond {
        match self {
            Probe::Number => {
                e.test(S64, value, TAG);
                Cond::NotEqual
            }
            Probe::NotCell => {
                e.test_cell(value);
                Cond::NotEqual
            }
            Probe::Oddballs(one, other) if one == other => {
                e.cmp_imm(S64, value, one as i32);
                Cond::Equal
            }
            Probe::Oddballs(one, other) => {
                e.mov(S64, SCRATCH, value);
                e.alu_imm(Alu::Or, S64, SCRATCH, (one ^ other) as i32);
                e.cmp_imm(S64, SCRATCH, (one | other) as i32);
                Cond::Equal
            }
            Probe::Cells(first, last) if first == last || last == *e.target.object_kinds.end() => {
                e.compare_kind(value, first);
                if first == last { Cond::Equal } else { Cond::AboveOrEqual }
            }
            Probe::Cells(first, last) => {
                let kind = Mem::base(value, e.target.kind_offset);
                e.movzx(S8, SCRATCH, kind);
                e.alu_imm(Alu::Sub, S32, SCRATCH, first.into());
                e.cmp_imm(S32, SCRATCH, (last - first).into());
                Cond::BelowOrEqual
            }
        }
    }
}

/// Probes for the kinds in `wanted` that are not cells.
fn immediate_probes(mut wanted: Kinds) -> Vec<Probe> {
    use tagged::{FALSE, HOLE, NULL, TRUE, UNDEFINED};
    let mut probes = Vec::from_iter(wanted.overlaps(Kinds::NUMBER).then_some(Probe::Number));
    for (kinds, one, other) in [
        (Kinds::NULLISH, NULL, UNDEFINED),
        (Kinds::BOOLEAN, FALSE, TRUE),
        (Kinds::UNDEFINED, UNDEFINED, UNDEFINED),
        (Kinds::NULL, NULL, NULL),
        (Kinds::FALSE, FALSE, FALSE),
        (Kinds::TRUE, TRUE, TRUE),
        (Kinds::HOLE, HOLE, HOLE),
    ] {
        if kinds.is(wanted) {
            probes.push(Probe::Oddballs(one, other));
            wanted = wanted.without(kinds);
        }
    }
    probes
}

/// Takes the answer of the first probe that matches, or else the opposite of the last one's.
fn first_match<P>(
    e: &mut Emitter,
    outcomes: &mut Outcomes,
    mut steps: Vec<(P, bool)>,
    emit: impl Fn(&mut Emitter, P) -> Cond,
) -> Cond {
    let (last, answer) = steps.pop().expect("there is something to tell apart");
    for (probe, answer) in steps {
        let matched = emit(e, probe);
        outcomes.jump_if(e, matched, answer);
    }
    let matched = emit(e, last);
    if answer { matched } else { matched.negate() }
}

impl Selector<'_> {
    pub(super) fn is_kind(&mut self, value: Value, kinds: Kinds) -> Test {
        let possible = self.graph[value].ty.kinds;
        let side = |answer: bool| if answer { possible.and(kinds) } else { possible.without(kinds) };
        if let Some(answer) = [false, true].into_iter().find(|&answer| side(!answer) == Kinds::NONE) {
            return Test::known(answer);
        }
        let mut steps = Vec::new();
        let mut add = |probes: &[Probe], answer| steps.extend(probes.iter().map(|&probe| (probe, answer)));
        let immediates = |answer| immediate_probes(side(answer));
        let without_cells = [true, false].into_iter().filter(|&answer| !side(answer).overlaps(Kinds::CELL));
        if let Some(answer) = without_cells.min_by_key(|&answer| immediates(answer).len()) {
            let probes = immediates(answer);
            add(if probes.len() > 1 && side(!answer).is(Kinds::CELL) { &[Probe::NotCell] } else { &probes }, answer);
        } else {
            if !side(false).is(Kinds::CELL) {
                add(&immediates(true), true);
                add(&[Probe::NotCell], false);
            } else if !side(true).is(Kinds::CELL) {
                add(&[Probe::NotCell], true);
            }
            // Internal cells have no kind to probe for, so the other side is the one that is listed.
            let answer = !side(true).overlaps(Kinds::INTERNAL);
            let (listed, target) = (side(answer), &self.graph.target);
            let range = |kinds: &std::ops::RangeInclusive<u8>| [Probe::Cells(*kinds.start(), *kinds.end())];
            for (kinds, kind) in [
                (Kinds::STRING, target.string_kind),
                (Kinds::SYMBOL, target.symbol_kind),
                (Kinds::BIGINT, target.bigint_kind),
            ] {
                if listed.overlaps(kinds) {
                    add(&[Probe::Cells(kind, kind)], answer);
                }
            }
            if listed.overlaps(Kinds::OTHER_OBJECT) {
                if side(!answer).overlaps(Kinds::CALLABLE) {
                    add(&range(&target.callable_kinds), !answer);
                }
                add(&range(&target.object_kinds), answer);
            } else if listed.overlaps(Kinds::CALLABLE) {
                add(&range(&target.callable_kinds), answer);
            }
        }
        Test::new(self.general(value), |e, outcomes, value| {
            first_match(e, outcomes, steps, |e, probe| probe.emit(e, value))
        })
    }

    pub(super) fn has_shape(&mut self, cell: Value, set: ShapeSetId) -> Test {
        let steps: Vec<_> = self.graph[set].shapes.iter().map(|&shape| (shape as i32, true)).collect();
        if steps.is_empty() {
            return Test::known(false);
        }
        Test::new(self.general(cell), |e, outcomes, cell| {
            let mut actual = GprOrMem::Mem(Mem::base(cell, 0));
            if steps.len() > 1 {
                e.mov(S32, SCRATCH, actual);
                actual = SCRATCH.into();
            }
            first_match(e, outcomes, steps, |e, shape| {
                e.cmp_imm(S32, actual, shape);
                Cond::Equal
            })
        })
    }

    pub(super) fn is_truthy(&mut self, value: Value) -> Test {
        let kinds = self.graph[value].ty.kinds;
        let may_be = move |some| kinds.overlaps(some);
        Test::new(self.general(value), move |e, outcomes, value| {
            if may_be(Kinds::TRUE) {
                e.cmp_imm(S64, value, tagged::TRUE as i32);
                outcomes.jump_if(e, Cond::Equal, true);
            }
            let varies = may_be(Kinds::NUMBER | Kinds::STRING | Kinds::BIGINT);
            if may_be(Kinds::ODDBALL | Kinds::HOLE) || !varies {
                e.cmp_imm(S64, value, tagged::HOLE as i32);
                if !varies {
                    return Cond::Above;
                }
                outcomes.jump_if(e, Cond::BelowOrEqual, false);
            }
            if may_be(Kinds::NUMBER) {
                let (yes, no) = (outcomes.label(e, true), outcomes.label(e, false));
                let double = e.slow_path(no, move |e| {
                    e.unbox_number(FLOAT_SCRATCH, value, Type::of(Kinds::FRACTION), None);
                    let zero = e.constant(0);
                    e.ucomis(F64, FLOAT_SCRATCH, zero);
                    e.jcc(Cond::NotEqual, yes);
                });
                // The tag alone is the int32 zero.
                e.cmp(S64, value, TAG);
                if !may_be(Kinds::CELL) {
                    e.jcc(Cond::Below, double);
                    return Cond::Above;
                }
                e.jcc(Cond::Above, yes);
                e.jcc(Cond::Equal, no);
                e.test(S64, value, TAG);
                e.jcc(Cond::NotEqual, double);
            }
            if may_be(Kinds::BIGINT) {
                let (yes, no) = (outcomes.label(e, true), outcomes.label(e, false));
                let bigint = e.slow_path(no, move |e| {
                    e.mov(S64, SCRATCH, value);
                    e.call_stub(Stub::ToBoolean);
                    e.test(S32, SCRATCH, SCRATCH);
                    e.jcc(Cond::NotEqual, yes);
                });
                e.compare_kind(value, e.target.bigint_kind);
                e.jcc(Cond::Equal, bigint);
            }
            if may_be(Kinds::CELL.without(Kinds::STRING)) {
                e.compare_kind(value, e.target.string_kind);
                outcomes.jump_if(e, Cond::NotEqual, true);
            }
            let length = Mem::base(value, e.target.string_length_offset);
            e.cmp_imm(S32, length, 0);
            Cond::NotEqual
        })
    }

    pub(super) fn strict_equal(&mut self, a: Value, b: Value) -> Test {
        let types = [a, b].map(|input| self.graph[input].ty);
        let both = move |kinds| types.iter().all(|ty| ty.may_be(kinds));
        let spare = both(Kinds::NUMBER).then(|| Float(self.temporary(RegClass::Float)));
        Test::new((self.general(a), self.general(b), spare), move |e, outcomes, (a, b, spare)| {
            let (yes, no) = (outcomes.label(e, true), outcomes.label(e, false));
            let by_contents = both(Kinds::STRING) || both(Kinds::BIGINT);
            let by_bits = e.new_label();
            if let Some(spare) = spare {
                let not_number = e.new_label();
                let doubles = e.slow_path(no, move |e| {
                    e.unbox_number(spare, a, Type::NUMBER, None);
                    e.unbox_number(FLOAT_SCRATCH, b, Type::NUMBER, Some(no));
                    e.ucomis(F64, spare, FLOAT_SCRATCH);
                    e.jcc(Cond::Parity, no);
                    e.jcc(Cond::Equal, yes);
                });
                e.mov(S64, SCRATCH, a);
                e.alu(Alu::And, S64, SCRATCH, b);
                e.cmp(S64, SCRATCH, TAG);
                e.jcc(Cond::AboveOrEqual, by_bits);
                e.jump_unless_number(a, not_number);
                e.test(S64, b, TAG);
                e.jcc(Cond::NotEqual, doubles);
                e.bind(not_number);
            }
            if by_contents {
                e.cmp(S64, a, b);
                e.jcc(Cond::Equal, yes);
                compare_contents(e, [(a, types[0].kinds), (b, types[1].kinds)], yes, no);
            }
            e.bind(by_bits);
            e.cmp(S64, a, b);
            Cond::Equal
        })
    }
}

/// For values with different bits. Two interned strings fall through.
fn compare_contents(e: &mut Emitter, inputs: [(Gpr, Kinds); 2], yes: Label, no: Label) {
    let [(a, _), (b, _)] = inputs;
    let target = e.target.clone();
    let call = e.slow_path(no, move |e| {
        e.mov(S64, SCRATCH, a);
        e.mov_to_xmm(S64, FLOAT_SCRATCH, b);
        e.call_stub(Stub::StrictEqual);
        e.test(S32, SCRATCH, SCRATCH);
        e.jcc(Cond::NotEqual, yes);
    });
    for (value, _) in inputs.into_iter().filter(|input| !input.1.is(Kinds::CELL)) {
        e.test_cell(value);
        e.jcc(Cond::NotEqual, no);
    }
    if inputs.iter().all(|input| input.1.overlaps(Kinds::BIGINT)) {
        let bigint = e.slow_path(no, move |e| {
            e.compare_kind(b, e.target.bigint_kind);
            e.jcc(Cond::Equal, call);
        });
        e.compare_kind(a, target.bigint_kind);
        e.jcc(Cond::Equal, bigint);
    }
    for (value, _) in inputs.into_iter().filter(|input| input.1.and(Kinds::CELL) != Kinds::STRING) {
        e.compare_kind(value, target.string_kind);
        e.jcc(Cond::NotEqual, no);
    }
    e.mov(S32, SCRATCH, Mem::base(a, target.string_length_offset));
    e.cmp(S32, SCRATCH, Mem::base(b, target.string_length_offset));
    e.jcc(Cond::NotEqual, no);
    e.movzx(S8, SCRATCH, Mem::base(a, target.flags_offset));
    e.alu(Alu::And, S8, SCRATCH, Mem::base(b, target.flags_offset));
    e.test_imm(S8, SCRATCH, target.interned_flag.into());
    e.jcc(Cond::Equal, call);
}
