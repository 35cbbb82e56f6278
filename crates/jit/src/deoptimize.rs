//! Leaving optimized code: rebuilding the interpreter's frames from an exit's description.

use crate::{Jit, compilation};
use kickdown_backend::{Exit, Exits, Location, SavedRegisters, Source};
use kickdown_bytecode::Reg;
use kickdown_heap::CellPointer;
use kickdown_ir::{Allocation, ExitReason, Field, Memory, Rep, Resume};
use kickdown_runtime::{FrameEntry, HOLE_NAN, Runtime, ShapeId, Value, number_to_int32};
use rustc_hash::FxHashMap;

/// Numbers for what a frame state holds besides registers.
pub mod extra {
    /// The new object of a `Construct` whose callee was not inlined.
    pub const RECEIVER: u16 = 0x8000;
    /// The rest describe an arguments object that was never made, and that stands in registers as
    /// [`super::UNMADE_ARGUMENTS`]. This is `undefined` unless it is a mapped one.
    pub const CALLEE: u16 = 0x8001;
    pub const ARGUMENT_COUNT: u16 = 0x8002;
    pub const ARGUMENTS_ADDRESS: u16 = 0x8003;
    /// In an inlined frame, the arguments themselves take the place of their count and address.
    pub const FIRST_ARGUMENT: u16 = 0x8004;
}

/// An oddball that is no value.
pub const UNMADE_ARGUMENTS: u64 = 0x22;

struct Reader<'a> {
    rt: &'a mut Runtime,
    exits: &'a Exits,
    exit: &'a Exit,
    registers: &'a SavedRegisters,
    frame_pointer: *const u8,
    cells: FxHashMap<u32, CellPointer>,
    /// Cells whose fields are still to be written. A list, since cells may nest deeply.
    unfilled: Vec<(CellPointer, &'a Allocation, &'a [Source])>,
}

impl Reader<'_> {
    /// The bits of a value, as `Tagged` unless it is a word or a hole among doubles.
    fn bits(&mut self, source: Source) -> u64 {
        match self.exits.locate(self.exit, source) {
            Location::Real(place, rep) => {
                // SAFETY: the frame is standing.
                let bits = unsafe { place.read(self.registers, self.frame_pointer) };
                let value: Value = match rep {
                    Rep::Bool => (bits as u32 != 0).into(),
                    Rep::I32 => (bits as i32).into(),
                    Rep::U32 => (bits as u32).into(),
                    Rep::F32 => f64::from(f32::from_bits(bits as u32)).into(),
                    Rep::F64 if !matches!(place, kickdown_backend::Place::Constant(HOLE_NAN)) => {
                        f64::from_bits(bits).into()
                    }
                    Rep::F64 | Rep::Tagged | Rep::Word | Rep::I64 | Rep::None => return bits,
                };
                value.bits()
            }
            Location::Number { op, left, right } => {
                let [a, b] = [left, right].map(|operand| self.value(operand).as_number().expect("a number"));
                Value::from(op.evaluate(a, b).expect("an exact operation")).bits()
            }
            Location::Cell { identity, allocation, fields } => {
                let cell = *self.cells.entry(identity).or_insert_with(|| {
                    let cell = self.rt.allocate_slow(allocation.size as usize, 0, ShapeId::NONE);
                    self.unfilled.push((cell, allocation, fields));
                    cell
                });
                cell.as_ptr() as u64
            }
        }
    }

    fn value(&mut self, source: Source) -> Value {
        // SAFETY: compiled code holds a value there.
        unsafe { Value::from_bits(self.bits(source)) }
    }

    fn fill_cells(&mut self) {
        while let Some((cell, allocation, sources)) = self.unfilled.pop() {
            // SAFETY: the cell has the allocation's size, and its fields lie within it.
            unsafe {
                let words = std::slice::from_raw_parts_mut(cell.cast::<u64>().as_ptr(), allocation.size as usize / 8);
                words.fill(allocation.filler);
                words[0] = allocation.header;
                for (field, &source) in allocation.fields.iter().zip(sources) {
                    let bytes = encode(*field, self.bits(source)).to_le_bytes();
                    let address = cell.cast::<u8>().offset(field.offset as isize);
                    address.as_ptr().copy_from_nonoverlapping(bytes.as_ptr(), field.memory.size().into());
                }
            }
        }
    }
}

/// The bits that a field holds for a value.
fn encode(field: Field, bits: u64) -> u64 {
    let number = || kickdown_ir::tagged::as_number(bits).expect("the field holds numbers");
    match field.memory {
        Memory::Tagged | Memory::TaggedNumber | Memory::Word => bits,
        Memory::Double if bits == HOLE_NAN => bits,
        Memory::TaggedInt32 => Value::int(number() as i32).bits(),
        Memory::TaggedDouble => Value::double(number()).bits(),
        Memory::Double | Memory::F64 => number().to_bits(),
        Memory::F32 => (number() as f32).to_bits().into(),
        Memory::I8 | Memory::U8 | Memory::I16 | Memory::U16 | Memory::I32 | Memory::U32 => {
            number_to_int32(number()) as u64
        }
    }
}

/// Makes the arguments object that a frame's extra values describe.
fn make_arguments(rt: &mut Runtime, values: &[(u16, u64)]) -> Value {
    let find = |wanted| values.iter().find(|&&(register, _)| register == wanted).map(|&(_, bits)| bits);
    // SAFETY: these are values, and the address is that of the caller's arguments, which are still in place.
    let (callee, arguments) = unsafe {
        let listed = values.iter().filter(|&&(register, _)| register >= extra::FIRST_ARGUMENT);
        let arguments: Vec<_> = match find(extra::ARGUMENTS_ADDRESS).zip(find(extra::ARGUMENT_COUNT)) {
            Some((address, count)) => {
                std::slice::from_raw_parts(address as *const Value, count as u32 as usize).to_vec()
            }
            None => listed.map(|&(_, bits)| Value::from_bits(bits)).collect(),
        };
        (find(extra::CALLEE).map(|bits| Value::from_bits(bits)), arguments)
    };
    rt.new_arguments(&arguments, callee.filter(|callee| !callee.is_undefined())).into()
}

/// The exit stub calls this while the optimized frame still stands.
pub extern "C" fn deoptimize(
    rt: &mut Runtime,
    registers: &SavedRegisters,
    return_address: usize,
    frame_pointer: *const u8,
) {
    let jit = Jit::of(rt);
    let (compilation, offset) = jit.compilations.returning_to(return_address).expect("an exit is in compiled code");
    let compilation = compilation.clone();
    let exits = &compilation.installed.get().expect("it is running").1.exits;
    let exit = exits.at(offset).expect("the code has an exit there");
    jit.resumes_in_caller = compilation.back_edge.is_some();
    if exit.forced {
        rt.exit_countdown = next_countdown(jit);
    } else {
        *jit.stats.exits.entry(exit.reason).or_default() += 1;
        if exit.reason != ExitReason::Invalidated {
            compilation::count_exit(jit, &compilation, exit.origin, exit.reason);
        }
    }

    rt.without_collecting(|rt| {
        let mut reader =
            Reader { rt, exits, exit, registers, frame_pointer, cells: FxHashMap::default(), unfilled: Vec::new() };
        let mut entry = if compilation.back_edge.is_some() { FrameEntry::TakenOver } else { FrameEntry::Called };
        let frames = exits.frames(exit);
        for (index, frame) in frames.iter().enumerate() {
            let values: Vec<_> =
                frame.values.iter().map(|&(register, source)| (register, reader.bits(source))).collect();
            reader.fill_cells();
            let arguments =
                values.iter().any(|&(_, bits)| bits == UNMADE_ARGUMENTS).then(|| make_arguments(reader.rt, &values));
            let value_of = |bits| match arguments {
                Some(arguments) if bits == UNMADE_ARGUMENTS => arguments,
                // SAFETY: what is not the marker is a value.
                _ => unsafe { Value::from_bits(bits) },
            };
            let live = values
                .iter()
                .filter(|&&(register, _)| register < extra::RECEIVER)
                .map(|&(register, bits)| (Reg(register), value_of(bits)));
            let code = compilation.dependencies.frames[frame.origin.frame as usize].code;
            // SAFETY: the frames come outermost first, and a state holds every live register.
            unsafe { reader.rt.rebuild_frame(code, frame.origin.pc, entry, live) };
            entry = FrameEntry::Inlined;

            if index == frames.len() - 1 && frame.resume == Resume::After {
                let receiver =
                    values.iter().find(|&&(register, _)| register == extra::RECEIVER).map(|&(_, bits)| value_of(bits));
                let result =
                    (registers.general[0] != kickdown_ir::tagged::EXCEPTION).then(|| value_of(registers.general[0]));
                let result = result.map(|result| receiver.filter(|_| !result.is_object()).unwrap_or(result));
                // SAFETY: the frame was just rebuilt.
                unsafe { reader.rt.complete_instruction(result) };
            }
        }
    });
}

/// How many guards pass before the next forced exit. The range grows, so that a long run still gets its work done.
fn next_countdown(jit: &mut Jit) -> u32 {
    jit.stats.forced_exits += 1;
    jit.random = jit.random.wrapping_mul(0x5851_f42d_4c95_7f2d).wrapping_add(0x1405_7b7e_f767_814f);
    let range = (16 + jit.stats.forced_exits / 16).min(1 << 20);
    1 + ((jit.random >> 33) % range) as u32
}

/// Entered in place of the frame that left.
pub extern "C" fn resume(rt: &mut Runtime) -> Option<Value> {
    if Jit::of(rt).resumes_in_caller {
        // The interpreter that entered the loop goes on, so cycles of entry and exit take no stack.
        return Some(Value::HOLE);
    }
    // SAFETY: the outermost frame was rebuilt as called.
    unsafe { rt.run_frames() }.ok()
}
