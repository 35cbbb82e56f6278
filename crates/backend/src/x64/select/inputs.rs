//! Asking for operands. Unless it is called early, a result may share a register with any input.

use super::*;
use kickdown_ir::Memory;

/// Keeps the operand count of one instruction within the allocator's limit.
const MAX_STATE_VALUES: usize = 60_000;

impl<'a> Selector<'a> {
    pub(super) fn root(&self, value: Value) -> Value {
        self.uses.roots[value.index()]
    }

    pub(super) fn constant(&self, value: Value) -> Option<u64> {
        if let Op::Constant(bits) = self.graph[self.root(value)].op { Some(bits) } else { None }
    }

    pub(super) fn int32_constant(&self, value: Value) -> Option<i32> {
        self.constant(value).map(|bits| bits as i32)
    }

    /// Whether a 32-bit value is the same with and without sign.
    pub(super) fn is_natural(&self, value: Value) -> bool {
        self.graph[value].ty.is(Type::NATURAL)
    }

    /// The node behind `value`, if only the current node needs it and it can be computed here instead.
    pub(super) fn foldable(&self, value: Value) -> Option<&'a Node> {
        let (root, epochs) = (self.root(value), &self.uses.epochs);
        let near = epochs[root.index()] == epochs[self.current.index()];
        (near && self.uses.counts[root.index()] == 1).then(|| &self.graph[root])
    }

    /// The input and constant of a foldable operator.
    pub(super) fn foldable_with_constant(&self, value: Value, op: MachineOp) -> Option<(Value, i32)> {
        let node = self.foldable(value).filter(|node| node.op == Op::Machine(op))?;
        Some((node.inputs[0], self.int32_constant(node.inputs[1])?))
    }

    pub(super) fn foldable_load(&self, value: Value) -> Option<(&'a Node, Memory)> {
        let node = self.foldable(value)?;
        if let Op::Load(field) | Op::LoadElement(field) = node.op { Some((node, field.memory)) } else { None }
    }

    /// A foldable load whose memory holds the value just as a register would.
    fn plain_load(&self, value: Value) -> Option<&'a Node> {
        use Memory::*;
        let (node, memory) = self.foldable_load(value)?;
        matches!(memory, Tagged | TaggedInt32 | TaggedNumber | Double | I32 | U32 | F64 | Word).then_some(node)
    }

    /// Orders the inputs of a commutative operator so that the second is the one that needs no register.
    pub(super) fn commute(&self, a: Value, b: Value) -> (Value, Value) {
        let rank = |value| match self.constant(value) {
            Some(_) => 3,
            None if self.plain_load(value).is_some() => 2,
            // The first is overwritten, so it had better die here.
            None => u32::from(self.uses.counts[self.root(value).index()] > 1),
        };
        if rank(a) > rank(b) { (b, a) } else { (a, b) }
    }

    pub(super) fn new_vreg(&mut self, class: RegClass) -> VReg {
        self.too_large |= self.program.vreg_count == VReg::MAX - 1;
        self.program.vreg_count += usize::from(!self.too_large);
        VReg::new(self.program.vreg_count - 1, class)
    }

    pub(super) fn class(&self, value: Value) -> RegClass {
        if matches!(self.graph[value].rep, Rep::F32 | Rep::F64) { RegClass::Float } else { RegClass::Int }
    }

    /// A constant gets a new register each time.
    pub(super) fn vreg(&mut self, value: Value) -> VReg {
        let root = self.root(value);
        match self.graph[root].op {
            Op::Constant(_) | Op::Runtime => return self.remake(root),
            Op::Parameter(parameter) => {
                if let Some(register) = calls::parameter_register(parameter) {
                    return self.incoming(register);
                }
            }
            _ => {}
        }
        let vreg = self.vregs[root.index()].unwrap_or_else(|| self.new_vreg(self.class(root)));
        *self.vregs[root.index()].insert(vreg)
    }

    pub(super) fn incoming(&mut self, register: Gpr) -> VReg {
        let vreg = self.incoming[usize::from(register.0)].unwrap_or_else(|| self.new_vreg(RegClass::Int));
        *self.incoming[usize::from(register.0)].insert(vreg)
    }

    fn remake(&mut self, value: Value) -> VReg {
        let vreg = self.new_vreg(self.class(value));
        let interrupted = std::mem::take(&mut self.pending);
        match (self.constant(value), vreg.class()) {
            (None, _) => {
                let out = General::Operand(self.operand(Operand::reg_def(vreg)));
                self.emit(out, |e, out| e.mov(S64, out, RUNTIME));
            }
            (Some(bits), RegClass::Int) => {
                let out = Anywhere::Operand(self.operand(Operand::any_def(vreg)));
                self.emit(out, move |e, out| match out {
                    RegOrMem::Reg(register) => e.set(register, bits),
                    RegOrMem::Mem(slot) => e.store_constant(S64, slot, bits),
                });
            }
            (Some(bits), _) => {
                let out = Float(self.operand(Operand::reg_def(vreg)));
                self.emit(out, move |e, out| e.set_float(out, bits));
            }
        }
        self.pending = interrupted;
        vreg
    }

    pub(super) fn operand(&mut self, operand: Operand) -> u32 {
        self.pending.push(operand);
        self.pending.len() as u32 - 1
    }

    pub(super) fn operand_for(&mut self, value: Value, constraint: impl FnOnce(VReg) -> Operand) -> u32 {
        let vreg = self.vreg(value);
        self.operand(constraint(vreg))
    }

    pub(super) fn general(&mut self, value: Value) -> General {
        match self.graph[self.root(value)].op {
            Op::Runtime => General::Runtime,
            _ => General::Operand(self.operand_for(value, Operand::reg_use)),
        }
    }

    pub(super) fn float(&mut self, value: Value) -> Float {
        Float(self.operand_for(value, Operand::reg_use))
    }

    pub(super) fn anywhere(&mut self, value: Value) -> Anywhere {
        match (self.constant(value), self.plain_load(value)) {
            (Some(bits), _) => Anywhere::Constant(bits),
            (_, Some(load)) => Anywhere::Memory(self.address(load)),
            _ => Anywhere::Operand(self.operand_for(value, Operand::any_use)),
        }
    }

    pub(super) fn float_anywhere(&mut self, value: Value) -> FloatAnywhere {
        FloatAnywhere(self.anywhere(value))
    }

    pub(super) fn immediate(&self, size: Size, value: Value) -> Option<i32> {
        let bits = self.constant(value)?;
        if size == S64 { i32::try_from(bits as i64).ok() } else { Some(bits as i32) }
    }

    pub(super) fn right_operand(&mut self, size: Size, value: Value) -> OrImmediate<Anywhere> {
        match self.immediate(size, value) {
            Some(immediate) => OrImmediate::Immediate(immediate),
            None => OrImmediate::Other(self.anywhere(value)),
        }
    }

    pub(super) fn result(&mut self) -> General {
        General::Operand(self.operand_for(self.current, Operand::reg_def))
    }

    /// A result that may be written before the inputs are read, or before an exit.
    pub(super) fn early_result(&mut self) -> General {
        General::Operand(self.operand_for(self.current, Operand::reg_def_at_start))
    }

    /// The operand of a result that starts out as `input`. It must be asked for before other operands.
    pub(super) fn overwriting(&mut self, input: Value) -> u32 {
        let reused = self.operand_for(input, Operand::reg_use);
        self.operand_for(self.current, |vreg| Operand::reg_reuse_def(vreg, reused as usize))
    }

    pub(super) fn result_from(&mut self, input: Value) -> General {
        General::Operand(self.overwriting(input))
    }

    pub(super) fn float_result(&mut self) -> Float {
        Float(self.operand_for(self.current, Operand::reg_def))
    }

    pub(super) fn temporary(&mut self, class: RegClass) -> u32 {
        let vreg = self.new_vreg(class);
        self.operand(Operand::reg_temp(vreg))
    }

    /// An exit through the current node's state.
    pub(super) fn exit(&mut self, reason: ExitReason) -> ExitOperands {
        let node = &self.graph[self.current];
        let state = node.state.expect("a node that exits has a state");
        let layout = self.layouts.layout(self.graph, &self.uses.roots, state);
        let (first, count) = (self.pending.len() as u32, self.layouts.operands(layout).len());
        self.too_large |= count > MAX_STATE_VALUES;
        for index in 0..count {
            self.operand_for(self.layouts.operands(layout)[index], Operand::any_use);
        }
        let reason = if node.hoisted { ExitReason::Hoisted } else { reason };
        ExitOperands { first, count: count as u32, layout, reason, origin: node.origin, forced: false }
    }
}
