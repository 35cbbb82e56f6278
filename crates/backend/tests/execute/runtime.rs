//! The mock runtime: a heap that never frees, the hooks, and a deoptimizer.

use crate::language::{self, Program};
use kickdown_backend::memory::{CodeBlock, CodeMemory};
use kickdown_backend::x64::Enter;
use kickdown_backend::*;
use kickdown_ir::*;
use std::collections::HashMap;
use std::mem::offset_of;
use std::sync::Arc;

/// A cell is a shape, a kind, a barrier byte, flags, and three words.
pub const CELL_SIZE: u32 = 32;
pub const STRING: u8 = 1;
pub const SYMBOL: u8 = 2;
pub const BIGINT: u8 = 3;
pub const OBJECT: u8 = 8;
pub const CLOSURE: u8 = 9;
pub const LAST_OBJECT: u8 = 11;
pub const INTERNED: u8 = 4;
pub const CARDED: u8 = 2;

pub const fn header(shape: u32, kind: u8) -> u64 {
    shape as u64 | (kind as u64) << 32
}

pub fn peek<T: Copy>(address: u64) -> T {
    // SAFETY: tests only pass addresses in the mock heap, or of arguments on the stack.
    unsafe { (address as *const T).read_unaligned() }
}

pub fn poke<T>(address: u64, value: T) {
    // SAFETY: as for `peek`.
    unsafe { (address as *mut T).write_unaligned(value) }
}

#[repr(C)]
#[derive(Default)]
pub struct Runtime {
    pub stack_limit: usize,
    pub exit_stack: u64,
    stubs: [usize; STUB_SLOTS],
    pub countdown: u32,
    pub cursor: [u64; 2],
    heap: Vec<Vec<u64>>,
    memory: CodeMemory,
    enter: usize,
    pub call_stub: usize,
    pub installed: Option<(CompiledCode, CodeBlock)>,
    pub program: Program,
    /// Where the interpreter takes over, and with what.
    resumption: Option<(usize, language::Registers)>,
    pub exits: Vec<ExitReason>,
    pub log: Vec<String>,
    pub barriers: Vec<(u64, u64)>,
    pub interrupts_throw: bool,
    pub hoisting_failed: bool,
    pub elements: u64,
    pub global: u64,
}

/// Overwrites what a C function may, so that code which relies on those registers fails.
pub fn clobber_volatile_registers() {
    // SAFETY: it only writes registers that it declares clobbered.
    unsafe {
        std::arch::asm!(
            "vzeroall",
            "mov rcx, -1",
            "mov rdx, -1",
            "mov rsi, -1",
            "mov rdi, -1",
            "mov r8, -1",
            "mov r9, -1",
            "mov r10, -1",
            "mov r11, -1",
            clobber_abi("C")
        );
    }
}

extern "C" fn allocate(runtime: &mut Runtime, size: u32) -> u64 {
    let run = runtime.reserve(3 * size as usize / 8);
    runtime.cursor = [run + u64::from(size), run + 3 * u64::from(size)];
    clobber_volatile_registers();
    run
}

extern "C" fn barrier(runtime: &mut Runtime, cell: u64, slot: u64) {
    runtime.barriers.push((cell, slot));
    clobber_volatile_registers();
}

extern "C" fn interrupt(runtime: &mut Runtime, _: usize) -> u64 {
    runtime.log.push("interrupt".into());
    runtime.stack_limit = 0;
    clobber_volatile_registers();
    (!runtime.interrupts_throw).into()
}

/// A mock string or BigInt has its contents in its second word.
extern "C" fn strict_equal(_: &mut Runtime, a: u64, b: u64) -> u32 {
    (peek::<u64>(a + 16) == peek(b + 16)).into()
}

extern "C" fn to_boolean(bigint: u64) -> u32 {
    (peek::<u64>(bigint + 16) != 0).into()
}

extern "C" fn truncate(value: f64) -> i32 {
    clobber_volatile_registers();
    to_int32(value)
}

/// Logs a script call, and returns its argument count. A null callee throws.
extern "C" fn call(runtime: &mut Runtime, callee: u64, this: u64, arguments: u64, count: usize) -> u64 {
    assert_eq!(runtime.exit_stack, arguments);
    let arguments = (0..count as u64).map(|index| language::show(peek(arguments + 8 * index)));
    runtime.log.push([language::show(this)].into_iter().chain(arguments).collect::<Vec<_>>().join(" "));
    if callee == tagged::NULL { tagged::EXCEPTION } else { tagged::from_int32(count as i32) }
}

extern "C" fn deoptimize(runtime: &mut Runtime, saved: &SavedRegisters, return_address: usize, frame: *const u8) {
    let (code, block) = runtime.installed.take().expect("only installed code exits");
    let exit = code.exits.at((return_address - block.address()) as u32).expect("the address is an exit's");
    let [state] = code.exits.frames(exit) else { panic!("nothing is inlined") };
    let mut reader = Reader { runtime, exits: &code.exits, exit, saved, frame, cells: HashMap::new() };
    let mut registers = [tagged::UNDEFINED; language::REGISTERS];
    state.values.iter().for_each(|&(register, source)| registers[usize::from(register)] = reader.read(source));
    let pc = state.origin.pc as usize;
    runtime.resumption = match (state.resume, saved.general[0]) {
        (Resume::Before, _) => Some((pc, registers)),
        (Resume::After, tagged::EXCEPTION) => None,
        (Resume::After, result) => {
            registers[runtime.program[pc].result().expect("a call has a result")] = result;
            Some((pc + 1, registers))
        }
    };
    runtime.exits.push(exit.reason);
    runtime.installed = Some((code, block));
}

extern "C" fn resume(runtime: &mut Runtime) -> u64 {
    let Some((pc, registers)) = runtime.resumption.take() else { return tagged::EXCEPTION };
    language::interpret(runtime, pc, registers, &mut |_, _| {})
}

struct Reader<'a> {
    runtime: &'a mut Runtime,
    exits: &'a Exits,
    exit: &'a Exit,
    saved: &'a SavedRegisters,
    frame: *const u8,
    cells: HashMap<u32, u64>,
}

impl Reader<'_> {
    fn read(&mut self, source: Source) -> u64 {
        match self.exits.locate(self.exit, source) {
            Location::Real(place, rep) => {
                // SAFETY: the frame stands while the hook runs.
                let bits = unsafe { place.read(self.saved, self.frame) };
                assert!(!matches!(rep, Rep::I32 | Rep::U32 | Rep::Bool) || bits >> 32 == 0, "not zero-extended");
                match rep {
                    Rep::Bool => tagged::FALSE + bits,
                    Rep::I32 => tagged::from_int32(bits as i32),
                    Rep::U32 => tagged::from_number(bits as f64),
                    Rep::F64 => tagged::from_double(f64::from_bits(bits)),
                    _ => bits,
                }
            }
            Location::Number { op, left, right } => {
                let [a, b] = [left, right].map(|source| language::to_number(self.read(source)));
                tagged::from_number(op.evaluate(a, b).expect("it is arithmetic"))
            }
            Location::Cell { identity, allocation, fields } => {
                if let Some(&cell) = self.cells.get(&identity) {
                    return cell;
                }
                let cell = self.runtime.cell(allocation.header, [allocation.filler; 3]);
                self.cells.insert(identity, cell);
                for (field, &source) in allocation.fields.iter().zip(fields) {
                    poke(cell + field.offset as u64, self.read(source));
                }
                cell
            }
        }
    }
}

pub fn routine(name: &'static str, address: *const (), parameters: &'static [Rep], result: Rep) -> RuntimeFunction {
    let (effects, failure) = (CallEffects::Pure, Failure::Never);
    let address = address as usize;
    RuntimeFunction { name, address, takes_runtime: false, parameters, variadic: false, result, effects, failure }
}

pub fn target() -> Arc<Target> {
    extern "C" fn float_mod(a: f64, b: f64) -> f64 {
        clobber_volatile_registers();
        a % b
    }
    extern "C" fn to_number(value: u64) -> f64 {
        language::to_number(value)
    }
    let unused = |name, parameters, result| routine(name, std::ptr::null(), parameters, result);
    let address = |hook: *const ()| hook as usize;
    Arc::new(Target {
        kind_offset: 4,
        string_kind: STRING,
        symbol_kind: SYMBOL,
        bigint_kind: BIGINT,
        object_kinds: OBJECT..=LAST_OBJECT,
        callable_kinds: CLOSURE..=CLOSURE + 1,
        closure_kind: CLOSURE,
        closure_code_offset: 8,
        code_entry_offset: 16,
        barrier_offset: 5,
        barrier_carded: CARDED,
        card_shift: 4,
        string_length_offset: 8,
        interned_flag: INTERNED,
        flags_offset: 6,
        stack_limit_offset: offset_of!(Runtime, stack_limit) as i32,
        exit_stack_offset: offset_of!(Runtime, exit_stack) as i32,
        stubs_offset: offset_of!(Runtime, stubs) as i32,
        forced_exit_offset: offset_of!(Runtime, countdown) as i32,
        routines: Routines {
            float_mod: routine("float_mod", float_mod as _, &[Rep::F64; 2], Rep::F64),
            float_pow: unused("float_pow", &[Rep::F64; 2], Rep::F64),
            string_concat: RuntimeFunction {
                failure: Failure::Throws,
                ..unused("string_concat", &[Rep::Tagged; 2], Rep::Tagged)
            },
            string_compare: unused("string_compare", &[Rep::Tagged; 2], Rep::I32),
            primitive_to_string: unused("primitive_to_string", &[Rep::Tagged], Rep::Tagged),
            primitive_to_number: routine("primitive_to_number", to_number as _, &[Rep::Tagged], Rep::F64),
        },
        hooks: Hooks {
            allocate: address(allocate as _),
            barrier: address(barrier as _),
            interrupt: address(interrupt as _),
            strict_equal: address(strict_equal as _),
            to_boolean: address(to_boolean as _),
            to_int32: address(truncate as _),
            call: address(call as _),
            deoptimize: address(deoptimize as _),
            resume: address(resume as _),
        },
    })
}

impl Runtime {
    pub fn new() -> Box<Runtime> {
        let (mut runtime, stubs) = (Box::<Runtime>::default(), stubs(&target()));
        let start = runtime.memory.install(&stubs.bytes).expect("there is executable memory").address();
        runtime.stubs = stubs.table.map(|offset| start + offset);
        (runtime.enter, runtime.call_stub) = (start + stubs.enter, start + stubs.call);
        runtime.elements = runtime.reserve(language::ELEMENTS);
        runtime.global = runtime.cell(0, [0; 3]);
        runtime
    }

    pub fn reserve(&mut self, words: usize) -> u64 {
        self.heap.push(vec![0; words]);
        self.heap.last_mut().expect("it was just pushed").as_mut_ptr() as u64
    }

    pub fn cell(&mut self, header: u64, words: [u64; 3]) -> u64 {
        let cell = self.reserve(4);
        poke(cell, header);
        poke(cell + 8, words);
        cell
    }

    /// Gives the address of the checked entry.
    pub fn install(&mut self, graph: &Graph, options: &Options) -> usize {
        let options = Options { check_allocation: true, ..options.clone() };
        let code = compile(graph, &options).unwrap_or_else(|error| panic!("{error}\n{graph}"));
        let block = self.memory.install(&code.bytes).expect("there is executable memory");
        self.installed.insert((code, block)).1.address()
    }

    pub fn disassembly(&self) -> String {
        let code = &self.installed.as_ref().expect("code is installed").0;
        x64::disassemble(&code.bytes[..code.instructions_end as usize], 0)
    }

    pub fn invalidate(&mut self) {
        let Some((code, block)) = &self.installed else { return };
        for patch in &code.invalidation_patches {
            assert!(self.memory.patch(block, patch.offset as usize, &patch.bytes));
        }
    }

    pub fn call(&mut self, entry: usize, arguments: &[u64]) -> u64 {
        // SAFETY: the stub has this type, and the code was compiled for this runtime's layout.
        unsafe {
            let enter = std::mem::transmute::<usize, Enter>(self.enter);
            let runtime = std::ptr::from_mut(self).cast();
            enter(runtime, entry, tagged::UNDEFINED, tagged::TRUE, arguments.as_ptr(), arguments.len())
        }
    }
}
