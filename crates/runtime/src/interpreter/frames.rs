//! The interpreter's stack. The collector scans it conservatively, so registers need no initialization.

use crate::{Closure, Code, Gc, JsResult, Runtime, Value};
use kickdown_bytecode::{Instruction, Intrinsic, Reg};
use std::alloc::{Layout, alloc, dealloc, handle_alloc_error};
use std::ops::Range;

const STACK_BYTES: usize = 8 << 20;
/// Kept free for the frames that one exit from optimized code rebuilds.
const REBUILD_RESERVE: usize = 1 << 20;
const LAYOUT: Layout = Layout::new::<[u64; STACK_BYTES / 8]>();

/// What becomes of a frame's result.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Continuation {
    /// It goes to a register of the caller.
    Store,
    /// The same, with `this` in place of a result that is no object.
    Construct,
    /// A setter's.
    Discard,
    /// The interpreter returns it to Rust.
    Leave,
}

/// Its registers follow it.
#[repr(C)]
pub(crate) struct Frame {
    pub caller: *mut Frame,
    pub code: Gc<Code>,
    /// The running instruction.
    pub(super) pc: *const u8,
    /// Where the caller goes on.
    pub(super) return_pc: *const u8,
    /// Valid only while the instructions that read them run, which is before any other.
    pub(super) arguments: *const Value,
    pub(super) argument_count: u32,
    pub(super) result: Reg,
    pub(super) continuation: Continuation,
}

impl Frame {
    pub fn offset(&self) -> u32 {
        (self.pc as usize - self.code.linked().code.as_ptr() as usize) as u32
    }

    pub(super) fn jump_to(&mut self, offset: usize) {
        self.pc = self.code.linked().code[offset].as_ptr();
    }

    pub(super) fn instruction(&self) -> Instruction {
        Instruction::decode(&self.code.linked().bytecode.code, self.offset() as usize)
    }

    #[inline(always)]
    pub(super) fn register(frame: *mut Frame, reg: Reg) -> *mut Value {
        frame.wrapping_add(1).cast::<Value>().wrapping_add(reg.index())
    }
}

/// How a new frame's result is delivered.
#[derive(Clone, Copy)]
pub(super) struct Return {
    pub continuation: Continuation,
    pub pc: *const u8,
    pub result: Reg,
}

impl Return {
    pub const LEAVE: Return = Return { continuation: Continuation::Leave, pc: std::ptr::null(), result: Reg(0) };
}

pub(crate) struct Frames {
    /// Null when there is none.
    pub top: *mut Frame,
    /// Past the top frame's registers.
    end: usize,
    limit: usize,
    base: usize,
    /// The rebuilt top frame is to unwind rather than go on.
    pub(super) resumes_throwing: bool,
    /// The top frame is to be unwound without a look at its handlers.
    pub(super) skips_handlers: bool,
}

impl Frames {
    /// It holds at most `limit` bytes of frames.
    pub fn new(limit: usize) -> Frames {
        // SAFETY: the size is not zero. Only the pages that get used take memory.
        let base = unsafe { alloc(LAYOUT) } as usize;
        if base == 0 {
            handle_alloc_error(LAYOUT);
        }
        Frames {
            top: std::ptr::null_mut(),
            end: base,
            limit: base + limit.min(STACK_BYTES - REBUILD_RESERVE),
            base,
            resumes_throwing: false,
            skips_handlers: false,
        }
    }

    pub fn used(&self) -> Range<usize> {
        self.base..self.end
    }

    #[inline]
    pub fn is_full(&self) -> bool {
        self.end > self.limit
    }

    /// # Safety
    /// The code is linked, and its frame fits.
    #[inline(always)]
    unsafe fn push(&mut self, code: Gc<Code>, args: &[Value], to: Return) -> *mut Frame {
        let frame = self.end as *mut Frame;
        // SAFETY: the caller's promise.
        unsafe {
            let linked = code.linked_unchecked();
            frame.write(Frame {
                caller: self.top,
                code,
                pc: linked.code.as_ptr().cast(),
                return_pc: to.pc,
                arguments: args.as_ptr(),
                argument_count: args.len() as u32,
                result: to.result,
                continuation: to.continuation,
            });
            (self.top, self.end) = (frame, Frame::register(frame, Reg(linked.register_count)) as usize);
        }
        frame
    }

    /// # Safety
    /// `frame` is the top frame. It stays readable until the next push.
    #[inline(always)]
    pub(super) unsafe fn pop(&mut self, frame: *mut Frame) {
        // SAFETY: the caller's promise.
        (self.top, self.end) = (unsafe { (*frame).caller }, frame as usize);
    }
}

impl Drop for Frames {
    fn drop(&mut self) {
        // SAFETY: allocated in `new`.
        unsafe { dealloc(self.base as *mut u8, LAYOUT) };
    }
}

/// How a rebuilt frame came to be running.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum FrameEntry {
    /// It is the optimized function, which its caller called in the usual way.
    Called,
    /// It is the interpreter's top frame, which optimized code took over in mid-loop.
    TakenOver,
    /// The running instruction of the frame rebuilt before it called it.
    Inlined,
}

impl Runtime {
    /// Starts a call of a linked closure.
    #[inline(always)]
    pub(super) fn push_frame(
        &mut self,
        closure: Gc<Closure>,
        this: Value,
        args: &[Value],
        to: Return,
    ) -> JsResult<*mut Frame> {
        // SAFETY: the caller linked it. The reserve is larger than any frame, so this one fits.
        unsafe {
            let linked = closure.code.get().linked_unchecked();
            if self.frames.end + usize::from(linked.register_count) * 8 > self.frames.limit {
                return Err(self.stack_overflow());
            }
            let frame = self.frames.push(closure.code, args, to);
            Frame::register(frame, Reg::CALLEE).write(closure.into());
            Frame::register(frame, Reg::CONTEXT).write(closure.context);
            Frame::register(frame, Reg::THIS).write(this);
            let parameters = Frame::register(frame, Reg::FIRST_PARAMETER);
            for index in 0..usize::from(linked.parameter_count) {
                // Volatile, so that these few stores do not become a call of memcpy.
                parameters.add(index).write_volatile(args.get(index).copied().unwrap_or(Value::UNDEFINED));
            }
            Ok(frame)
        }
    }

    /// Makes an interpreter frame that is running the instruction at `pc`. Its other registers become `undefined`.
    ///
    /// # Safety
    /// Optimized code is exiting, and gives its frames outermost first, with every register that is live at `pc`.
    pub unsafe fn rebuild_frame(
        &mut self,
        code: Gc<Code>,
        pc: u32,
        entry: FrameEntry,
        registers: impl Iterator<Item = (Reg, Value)>,
    ) {
        let (top, count) = (self.frames.top, usize::from(code.linked().register_count));
        assert!(self.frames.end + size_of::<Frame>() + count * 8 <= self.frames.base + STACK_BYTES);
        // SAFETY: the frame fits, and there is a top frame for the entries that use it.
        unsafe {
            let frame = match entry {
                FrameEntry::TakenOver => top,
                FrameEntry::Called => self.frames.push(code, &[], Return::LEAVE),
                FrameEntry::Inlined => {
                    let instruction = (*top).instruction();
                    let continuation = match (instruction, instruction.destination()) {
                        (
                            Instruction::Construct { .. }
                            | Instruction::CallIntrinsic { intrinsic: Intrinsic::ConstructSpread, .. },
                            _,
                        ) => Continuation::Construct,
                        (_, Some(_)) => Continuation::Store,
                        (_, None) => Continuation::Discard,
                    };
                    let (pc, result) =
                        ((*top).pc.add(instruction.opcode().size()), instruction.destination().unwrap_or(Reg(0)));
                    self.frames.push(code, &[], Return { continuation, pc, result })
                }
            };
            (*frame).jump_to(pc as usize);
            // A frame that was taken over may have to return `this`, which the code did not touch.
            let first = if entry == FrameEntry::TakenOver { Reg::FIRST_PARAMETER } else { Reg::CALLEE };
            std::slice::from_raw_parts_mut(Frame::register(frame, first), count - first.index()).fill(Value::UNDEFINED);
            registers.for_each(|(reg, value)| Frame::register(frame, reg).write(value));
        }
    }

    /// Finishes the top frame's instruction with the result of the call that optimized code made for it, or with
    /// none unwinds from it.
    ///
    /// # Safety
    /// The frame was just rebuilt.
    pub unsafe fn complete_instruction(&mut self, outcome: Option<Value>) {
        let Some(mut result) = outcome else { return self.frames.resumes_throwing = true };
        // SAFETY: there is a top frame.
        let frame = unsafe { &mut *self.frames.top };
        let (instruction, pc) = (frame.instruction(), frame.offset() as usize);
        if let Instruction::ForInNext { keys, index, .. } = instruction {
            // It has two results, so its call gives the index of the key.
            let found = result.as_int().expect("an index");
            // SAFETY: the registers are the frame's, and the list is live.
            unsafe {
                Frame::register(frame, index).write(Value::int(found + 1));
                result = crate::KeyListLayout::key(Frame::register(frame, keys).read().to().expect("a list"), found);
            }
        }
        let (sense, inverts) = match instruction {
            Instruction::JumpIfLess { sense, .. }
            | Instruction::JumpIfLessEqual { sense, .. }
            | Instruction::JumpIfGreater { sense, .. }
            | Instruction::JumpIfGreaterEqual { sense, .. }
            | Instruction::JumpIfEqual { sense, .. } => (sense, false),
            Instruction::Compare { sense, .. } => (sense, !sense),
            _ => (true, false),
        };
        if let Some(dst) = instruction.destination() {
            let result = if inverts { (result != Value::TRUE).into() } else { result };
            // SAFETY: the register is the frame's.
            unsafe { Frame::register(self.frames.top, dst).write(result) };
        }
        let target = instruction.jump_target(pc).filter(|_| (result == Value::TRUE) == sense);
        frame.jump_to(target.unwrap_or(pc + instruction.opcode().size()));
    }
}
