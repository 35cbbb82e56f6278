//! The interpreter. It gathers feedback as it runs, and its calls to interpreted code do not recurse in Rust.
//!
//! It trusts the emitter: registers, jump targets and table indices are not checked again.

mod arithmetic;
mod calls;
mod control;
mod frames;
mod objects;
mod scopes;

pub use frames::FrameEntry;
pub(crate) use frames::{Frame, Frames};

use crate::{Arithmetic, Closure, Code, Gc, JsResult, Linked, Runtime, Seen, Throw, Unary, Value};
use frames::Return;
use kickdown_bytecode::instructions::layout;
use kickdown_bytecode::{Comparison, Opcode, Reg, Uses};

/// Every method is inlined into the dispatch loop, so that these fields stay in machine registers.
struct Interpreter<'a> {
    rt: &'a mut Runtime,
    frame: *mut Frame,
    /// Already past the running instruction, whose start the frame holds.
    next: *const u8,
}

type Step = JsResult<()>;

impl Interpreter<'_> {
    /// Reads the running instruction, which is a `T`, and moves past it.
    #[inline(always)]
    fn fetch<T: Copy>(&mut self) -> T {
        // SAFETY: the opcode says that it is a `T`.
        unsafe {
            let instruction = self.next.cast::<T>().read_unaligned();
            self.next = self.next.add(size_of::<T>());
            instruction
        }
    }

    #[inline(always)]
    fn pc(&self) -> *const u8 {
        // SAFETY: the frame is the top one.
        unsafe { (*self.frame).pc }
    }

    #[inline(always)]
    fn code(&self) -> Gc<Code> {
        // SAFETY: the frame is the top one.
        unsafe { (*self.frame).code }
    }

    #[inline(always)]
    fn linked<'a>(&self) -> &'a Linked {
        // SAFETY: running code is linked.
        unsafe { self.code().get().linked_unchecked() }
    }

    #[inline(always)]
    fn get(&self, reg: Reg) -> Value {
        // SAFETY: the register is the frame's, and has been written.
        unsafe { Frame::register(self.frame, reg).read() }
    }

    #[inline(always)]
    fn set(&mut self, reg: Reg, value: impl Into<Value>) -> Step {
        // SAFETY: the register is the frame's.
        unsafe { Frame::register(self.frame, reg).write(value.into()) };
        Ok(())
    }

    /// The registers do not change while a callee runs.
    #[inline(always)]
    fn range<'a>(&self, regs: Uses) -> &'a [Value] {
        // SAFETY: the registers are the frame's, and have been written.
        unsafe { std::slice::from_raw_parts(Frame::register(self.frame, regs.first), regs.count.into()) }
    }

    #[inline(always)]
    fn note(&mut self, seen: Seen) {
        // SAFETY: the feedback byte follows the opcode, in code made of cells.
        unsafe { *self.pc().add(1).cast_mut() |= seen.0 };
    }

    #[inline(always)]
    fn jump_if(&mut self, condition: bool, distance: i32) -> Step {
        if condition {
            self.next = self.pc().wrapping_offset(distance as isize);
            // Keeps this a branch: as a conditional move, the next dispatch would wait for the test.
            std::hint::black_box(());
        }
        Ok(())
    }

    /// Goes on with the top frame, from the instruction that it holds.
    #[inline(always)]
    fn reload(&mut self) -> Step {
        self.frame = self.rt.frames.top;
        self.next = self.pc();
        if std::mem::take(&mut self.rt.frames.resumes_throwing) { Err(Throw(())) } else { Ok(()) }
    }

    /// Runs one instruction. Gives a result when the frame that Rust entered returns.
    #[inline(always)]
    fn step(&mut self) -> JsResult<Option<Value>> {
        macro_rules! dispatch {
            ($($name:ident($instruction:pat) => $action:expr,)*) => {
                // SAFETY: `next` is at an instruction, and the frame is the top one.
                match unsafe {
                    (*self.frame).pc = self.next;
                    self.next.cast::<Opcode>().read()
                } {
                    $(Opcode::$name => {
                        let $instruction = self.fetch::<layout::$name>();
                        $action
                    })*
                }
            };
        }
        use Arithmetic::*;
        dispatch! {
            Move(i) => self.set(i.dst, self.get(i.src)),
            LoadUndefined(i) => self.set(i.dst, Value::UNDEFINED),
            LoadNull(i) => self.set(i.dst, Value::NULL),
            LoadBoolean(i) => self.set(i.dst, i.value),
            LoadHole(i) => self.set(i.dst, Value::HOLE),
            LoadInt(i) => self.set(i.dst, i.value),
            LoadConstant(i) => self.set(i.dst, self.constant(i.constant)),
            LoadNewTarget(i) => self.load_new_target(i.dst),
            CoerceThis(i) => self.coerce_this(i),

            Add(i) => self.binary(Add, i.dst, self.get(i.lhs), self.get(i.rhs)),
            Sub(i) => self.binary(Sub, i.dst, self.get(i.lhs), self.get(i.rhs)),
            Mul(i) => self.binary(Mul, i.dst, self.get(i.lhs), self.get(i.rhs)),
            Div(i) => self.binary(Div, i.dst, self.get(i.lhs), self.get(i.rhs)),
            Mod(i) => self.binary(Mod, i.dst, self.get(i.lhs), self.get(i.rhs)),
            Pow(i) => self.binary(Pow, i.dst, self.get(i.lhs), self.get(i.rhs)),
            BitAnd(i) => self.binary(BitAnd, i.dst, self.get(i.lhs), self.get(i.rhs)),
            BitOr(i) => self.binary(BitOr, i.dst, self.get(i.lhs), self.get(i.rhs)),
            BitXor(i) => self.binary(BitXor, i.dst, self.get(i.lhs), self.get(i.rhs)),
            Shl(i) => self.binary(Shl, i.dst, self.get(i.lhs), self.get(i.rhs)),
            Sar(i) => self.binary(Sar, i.dst, self.get(i.lhs), self.get(i.rhs)),
            Shr(i) => self.binary(Shr, i.dst, self.get(i.lhs), self.get(i.rhs)),
            AddInt(i) => self.binary(Add, i.dst, self.get(i.lhs), Value::int(i.rhs)),
            SubInt(i) => self.binary(Sub, i.dst, self.get(i.lhs), Value::int(i.rhs)),
            MulInt(i) => self.binary(Mul, i.dst, self.get(i.lhs), Value::int(i.rhs)),
            BitAndInt(i) => self.binary(BitAnd, i.dst, self.get(i.lhs), Value::int(i.rhs)),
            BitOrInt(i) => self.binary(BitOr, i.dst, self.get(i.lhs), Value::int(i.rhs)),
            ShlInt(i) => self.binary(Shl, i.dst, self.get(i.lhs), Value::int(i.rhs)),
            SarInt(i) => self.binary(Sar, i.dst, self.get(i.lhs), Value::int(i.rhs)),
            ShrInt(i) => self.binary(Shr, i.dst, self.get(i.lhs), Value::int(i.rhs)),
            Negate(i) => self.unary(Unary::Negate, i.dst, i.src),
            BitNot(i) => self.unary(Unary::BitNot, i.dst, i.src),
            Increment(i) => self.unary(Unary::Increment, i.dst, i.src),
            Decrement(i) => self.unary(Unary::Decrement, i.dst, i.src),
            ToNumber(i) => self.unary(Unary::ToNumber, i.dst, i.src),
            ToNumeric(i) => self.unary(Unary::ToNumeric, i.dst, i.src),
            ToString(i) => self.convert(i.dst, i.src, |rt, value| rt.to_string(value).map(Value::from)),
            ToPropertyKey(i) => self.convert_key(i),
            Not(i) => self.set(i.dst, !self.get(i.src).is_truthy()),
            TypeOf(i) => self.set(i.dst, Value::of_type_name(self.get(i.src).type_name())),
            Compare(i) => self.compare(i.op, i.lhs, i.rhs).and_then(|holds| self.set(i.dst, holds == i.sense)),
            InstanceOf(i) => self.instance_of(i),

            Jump(i) => self.jump_if(true, i.target),
            JumpBack(i) => return self.jump_back(i),
            JumpIfTruthy(i) => self.jump_if_truthy(i),
            JumpIfUndefined(i) => self.jump_if(self.get(i.src).is_undefined() == i.sense, i.target),
            JumpIfNull(i) => self.jump_if(self.get(i.src).is_null() == i.sense, i.target),
            JumpIfNullish(i) => self.jump_if(self.get(i.src).is_nullish() == i.sense, i.target),
            JumpIfHole(i) => self.jump_if(self.get(i.src).is_hole() == i.sense, i.target),
            JumpIfObject(i) => self.jump_if(self.get(i.src).is_object() == i.sense, i.target),
            JumpIfTypeOf(i) => self.jump_if((self.get(i.src).type_name() == i.name) == i.sense, i.target),
            JumpIfLess(i) => self.branch(Comparison::Less, i.lhs, i.rhs, i.sense, i.target),
            JumpIfLessEqual(i) => self.branch(Comparison::LessEqual, i.lhs, i.rhs, i.sense, i.target),
            JumpIfGreater(i) => self.branch(Comparison::Greater, i.lhs, i.rhs, i.sense, i.target),
            JumpIfGreaterEqual(i) => self.branch(Comparison::GreaterEqual, i.lhs, i.rhs, i.sense, i.target),
            JumpIfEqual(i) => self.branch(Comparison::Equal, i.lhs, i.rhs, i.sense, i.target),
            JumpIfStrictEqual(i) => self.branch(Comparison::StrictEqual, i.lhs, i.rhs, i.sense, i.target),
            SwitchInt(i) => self.switch(i),
            Return(i) => return Ok(self.finish_frame(self.get(i.src))),
            Throw(i) => Err(self.rt.throw(self.get(i.src))),
            Rethrow(i) => Err(self.rt.rethrow(self.get(i.src))),
            CheckInitialized(i) => self.check_initialized(i),
            CheckCoercible(i) => self.check_coercible(i),

            NewContext(i) => self.new_context(i),
            CopyContext(i) => self.copy_context(i),
            LoadSlot(i) => self.set(i.dst, self.context(i.context, i.depth).slot(i.slot)),
            InitSlot(i) => self.init_slot(i),
            StoreSlot(i) => self.store_slot(i),
            LoadGlobal(i) => self.load_global(i),
            StoreGlobal(i) => self.store_global(i),
            NewClosure(i) => self.new_closure(i),
            CreateArguments(i) => self.create_arguments(i),
            CreateRest(i) => self.create_rest(i),

            GetNamed(i) => self.get_named(i),
            SetNamed(i) => self.set_named(i),
            DefineNamed(i) => self.define_named(i),
            GetKeyed(i) => self.get_keyed(i),
            SetKeyed(i) => self.set_keyed(i),
            DefineKeyed(i) => self.define_keyed(i),
            HasKeyed(i) => self.has_keyed(i),
            NewObject(i) => self.new_object(i),
            NewArray(i) => self.new_array(i),
            NewConstantArray(i) => self.new_constant_array(i),
            Append(i) => self.append(i),
            NewRegExp(i) => self.new_regexp(i),

            Call(i) => self.call(i.dst, self.get(i.callee), Value::UNDEFINED, self.range(i.args), i.site),
            CallMethod(i) => self.call(i.dst, self.get(i.callee), self.get(i.receiver), self.range(i.args), i.site),
            CallApply(i) => self.call_apply(i),
            Construct(i) => self.construct(i),
            CallIntrinsic(i) => self.call_intrinsic(i),

            ForInOpen(i) => self.for_in_open(i),
            ForInNext(i) => self.for_in_next(i),
            IteratorCursor(i) => self.iterator_cursor(i),
            IteratorOpen(i) => self.iterator_open(i),
            IteratorMethod(i) => self.iterator_method(i),
            IteratorNext(i) => self.iterator_next(i),
            IteratorClose(i) => self.iterator_close(i),
            Suspend(i) => self.suspend(i),
            Resume(i) => self.resume(i),
        }?;
        Ok(None)
    }
}

/// An entry of one of the function's tables.
#[inline(always)]
fn entry<T>(table: &[T], index: u32) -> &T {
    debug_assert!((index as usize) < table.len());
    // SAFETY: the emitter sized the table for its instructions.
    unsafe { table.get_unchecked(index as usize) }
}

impl Runtime {
    /// Runs a linked closure.
    #[inline]
    pub(crate) fn interpret(&mut self, closure: Gc<Closure>, this: Value, args: &[Value]) -> JsResult {
        self.push_frame(closure, this, args, Return::LEAVE)?;
        // SAFETY: that frame leaves the interpreter.
        unsafe { self.run_frames() }
    }

    /// Runs from the top frame until one returns to Rust.
    ///
    /// # Safety
    /// Such a frame was just pushed, or rebuilt as [`FrameEntry::Called`].
    #[inline(never)]
    pub unsafe fn run_frames(&mut self) -> JsResult {
        let mut interpreter = Interpreter { frame: self.frames.top, next: std::ptr::null(), rt: self };
        let mut outcome = interpreter.reload();
        loop {
            if let Err(throw) = outcome {
                interpreter.rt.unwind(throw)?;
                interpreter.reload()?;
            }
            outcome = loop {
                match interpreter.step() {
                    Ok(None) => {}
                    Ok(Some(result)) => return Ok(result),
                    Err(throw) => break Err(throw),
                }
            };
        }
    }
}
