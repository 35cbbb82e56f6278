//! Loads, stores, barriers and allocation.

use super::*;
use kickdown_ir::{Allocation, Memory};

fn size_of_memory(memory: Memory) -> Size {
    [S8, S16, S32, S64][memory.size().trailing_zeros() as usize]
}

impl Selector<'_> {
    /// An index as a variable part and a constant.
    pub(super) fn split_index(&self, index: Value) -> (Value, i32) {
        let sum = self.foldable_with_constant(index, MachineOp::Int32Add);
        sum.filter(|&(rest, constant)| self.is_natural(rest) && constant.unsigned_abs() < 1 << 20).unwrap_or((index, 0))
    }

    /// What a load or a store accesses.
    pub(super) fn address(&mut self, node: &Node) -> Address {
        match (node.op, &node.inputs[..]) {
            (Op::Load(field) | Op::Store { field, .. }, &[base, ..]) => {
                Address { base: self.general(base), index: None, offset: field.offset }
            }
            (Op::LoadElement(field) | Op::StoreElement { field, .. }, &[owner, base, index, ..]) => {
                let held = self.constant(owner).is_some() || self.root(owner) == self.root(base);
                if self.options.keep_owners_alive && !held {
                    self.operand_for(owner, Operand::any_use);
                }
                let (base, scale) = (self.general(base), field.memory.size());
                let offset = |elements: i32| elements.checked_mul(scale.into())?.checked_add(field.offset);
                if let Some(offset) = self.int32_constant(index).and_then(offset) {
                    return Address { base, index: None, offset };
                }
                let (rest, constant) = self.split_index(index);
                let (index, offset) = offset(constant).map_or((index, field.offset), |offset| (rest, offset));
                Address { base, index: Some((self.general(index), scale)), offset }
            }
            _ => unreachable!("{:?} has no address", node.op),
        }
    }

    pub(super) fn load(&mut self, node: &Node, memory: Memory) {
        let address = self.address(node);
        if self.class(self.current) == RegClass::Float {
            let (out, widen) = (self.float_result(), node.rep == Rep::F64);
            return self.emit((out, address), move |e, (out, address)| match memory {
                Memory::TaggedDouble => {
                    e.mov(S64, SCRATCH, address);
                    e.alu(Alu::Add, S64, SCRATCH, TAG);
                    e.mov_to_xmm(S64, out, SCRATCH);
                }
                Memory::F32 => {
                    e.load_float(F32, out, address);
                    if widen {
                        e.f32_to_f64(out, out, out);
                    }
                }
                _ => e.load_float(F64, out, address),
            });
        }
        let out = self.result();
        self.emit((out, address), move |e, (out, address)| match memory {
            Memory::I8 | Memory::I16 => e.movsx(S32, size_of_memory(memory), out, address),
            Memory::TaggedInt32 => e.mov(S32, out, address),
            _ => e.movzx(size_of_memory(memory), out, address),
        });
    }

    pub(super) fn store(
        &mut self,
        memory: Memory,
        value: Value,
        barrier: bool,
        address: impl FnOnce(&mut Self) -> Address,
    ) {
        let (size, rep, ty) = (size_of_memory(memory), self.graph[value].rep, self.graph[value].ty);
        let boxed = matches!(memory, Memory::TaggedInt32 | Memory::TaggedDouble | Memory::TaggedNumber);
        let address = address(self);
        if let Some(bits) = self.constant(value) {
            let bits = match rep {
                Rep::F64 if boxed => tagged::from_double(f64::from_bits(bits)),
                Rep::I32 if boxed => tagged::from_int32(bits as i32),
                Rep::F64 if memory == Memory::F32 => (f64::from_bits(bits) as f32).to_bits().into(),
                _ => bits,
            };
            return self.emit((address, address.base), move |e, (address, cell)| {
                e.store_constant(size, address, bits);
                if barrier && ty.may_be(Kinds::CELL) {
                    write_barrier(e, cell, address, None);
                }
            });
        }
        if self.class(value) == RegClass::Float {
            let operands = (address, self.float(value));
            let foreign = self.is_foreign(value);
            return self.emit(operands, move |e, (address, value)| match memory {
                Memory::F32 if rep == Rep::F32 => e.store_float(F32, address, value),
                Memory::F32 => {
                    e.f64_to_f32(FLOAT_SCRATCH, value, value);
                    e.store_float(F32, address, FLOAT_SCRATCH);
                }
                _ if boxed => {
                    e.box_double(SCRATCH, value, foreign);
                    e.store(S64, address, SCRATCH);
                }
                Memory::Double if foreign => {
                    e.float_bits(SCRATCH, value, true);
                    e.store(S64, address, SCRATCH);
                }
                _ => e.store_float(F64, address, value),
            });
        }
        let operands = (address, address.base, self.general(value));
        self.emit(operands, move |e, (address, cell, value)| {
            if boxed && rep != Rep::Tagged {
                e.box_int32(SCRATCH, value);
                return e.store(S64, address, SCRATCH);
            }
            e.store(size, address, value);
            if barrier {
                write_barrier(e, cell, address, (!ty.kinds.is(Kinds::CELL)).then_some(value));
            }
        });
    }

    pub(super) fn allocate(&mut self, allocation: &Allocation, inputs: &[Value]) {
        let Allocation { header, size, filler, .. } = *allocation;
        let cursor = runtime_field(allocation.cursor_offset);
        let mut covered = vec![0; size as usize / 8];
        for field in &allocation.fields {
            covered[field.offset as usize / 8] += field.memory.size();
        }
        let out = self.result();
        self.emit(out, move |e, out| {
            e.mov(S64, out, cursor);
            e.lea(S64, SCRATCH, Mem::base(out, size as i32));
            e.cmp(S64, SCRATCH, cursor.offset(8));
            let refill = move |e: &mut Emitter| {
                e.mov_imm(SCRATCH, size.into());
                e.call_stub(Stub::Allocate);
                e.mov(S64, out, SCRATCH);
            };
            e.either(Cond::Above, refill, |e| e.store(S64, cursor, SCRATCH));
            e.store_constant(S64, Mem::base(out, 0), header);
            let mut unset = (1..covered.len()).filter(|&word| covered[word] < 8).peekable();
            if unset.peek().is_some() {
                e.set(SCRATCH, filler);
            }
            unset.for_each(|word| e.store(S64, Mem::base(out, 8 * word as i32), SCRATCH));
        });
        for (field, &value) in allocation.fields.iter().zip(inputs) {
            self.store(field.memory, value, false, |selector| Address {
                base: selector.general(selector.current),
                index: None,
                offset: field.offset,
            });
        }
    }
}

/// `unknown` is the stored value, unless it is certainly a cell.
fn write_barrier(e: &mut Emitter, cell: Gpr, slot: Mem, unknown: Option<Gpr>) {
    let (state, done) = (Mem::base(cell, e.target.barrier_offset), e.new_label());
    let slow = e.slow_path(done, move |e| {
        if let Some(value) = unknown {
            e.test_cell(value);
            e.jcc(Cond::NotEqual, done);
        }
        e.lea(S64, SCRATCH, slot);
        e.mov_to_xmm(S64, FLOAT_SCRATCH, SCRATCH);
        e.mov(S64, SCRATCH, cell);
        e.call_stub(Stub::Barrier);
    });
    e.cmp_imm(S8, state, 0);
    e.jcc(Cond::NotEqual, slow);
    e.bind(done);
}
