//! Loops, returns, exceptions, iteration and generators.

use super::frames::Continuation;
use super::{Frame, Interpreter, Step, entry};
use crate::{Generator, IteratorRecord, JsResult, RealmId, Runtime, Seen, Throw, Value};
use kickdown_bytecode::Reg;
use kickdown_bytecode::instructions::layout;

impl Interpreter<'_> {
    #[cfg_attr(not(unoptimized), inline(always))]
    pub(super) fn jump_if_truthy(&mut self, i: layout::JumpIfTruthy) -> Step {
        let value = self.get(i.src);
        self.note(Seen::of(value));
        self.jump_if(value.is_truthy() == i.sense, i.target)
    }

    #[cfg_attr(not(unoptimized), inline(always))]
    pub(super) fn jump_back(&mut self, i: layout::JumpBack) -> JsResult<Option<Value>> {
        self.rt.check_stack()?;
        let code = self.code();
        code.budget.set(code.budget.get().saturating_add(i.target));
        if (code.budget.get() < 0 || i.feedback != 0)
            && let Some(entry) = self.rt.report_hot_loop()
        {
            let registers = Frame::register(self.frame, Reg::CALLEE) as usize;
            return match self.rt.enter_compiled(entry, registers, Value::UNDEFINED, &[], true) {
                // The code exited, and has rebuilt this frame and perhaps more.
                Ok(Value::HOLE) => self.reload().map(|()| None),
                Ok(result) => Ok(self.finish_frame(result)),
                Err(throw) => {
                    // The code has already dealt with this frame's handlers.
                    self.rt.frames.skips_handlers = true;
                    Err(throw)
                }
            };
        }
        self.jump_if(true, i.target).map(|()| None)
    }

    #[cfg_attr(not(unoptimized), inline(always))]
    pub(super) fn switch(&mut self, i: layout::SwitchInt) -> Step {
        let (linked, value) = (self.linked(), self.get(i.src));
        self.note(Seen::of(value));
        let table = entry(&linked.bytecode.switch_tables, i.table);
        // Adding zero turns -0 into 0.
        let case = value.as_int().or_else(|| crate::exact_int(value.as_number()? + 0.0));
        if let Some(&target) =
            case.and_then(|case| table.targets.get(case.wrapping_sub(table.first_case) as u32 as usize))
        {
            self.next = entry(&linked.code, target).as_ptr();
        }
        Ok(())
    }

    /// Pops the frame. Gives its result if that goes to Rust.
    #[cfg_attr(not(unoptimized), inline(always))]
    pub(super) fn finish_frame(&mut self, mut result: Value) -> Option<Value> {
        // SAFETY: the frame is the top one.
        let frame = unsafe {
            self.rt.frames.pop(self.frame);
            &*self.frame
        };
        match frame.continuation {
            Continuation::Leave => return Some(result),
            Continuation::Construct if !result.is_object() => result = self.get(Reg::THIS),
            _ => {}
        }
        (self.frame, self.next) = (frame.caller, frame.return_pc);
        if frame.continuation != Continuation::Discard {
            let _ = self.set(frame.result, result);
        }
        None
    }

    #[cfg_attr(not(unoptimized), inline(always))]
    pub(super) fn check_initialized(&mut self, i: layout::CheckInitialized) -> Step {
        if !self.get(i.src).is_hole() {
            return Ok(());
        }
        self.note(Seen::UNUSUAL);
        Err(self.rt.uninitialized_binding(self.constant(i.name)))
    }

    #[cfg_attr(not(unoptimized), inline(always))]
    pub(super) fn check_coercible(&mut self, i: layout::CheckCoercible) -> Step {
        if !self.get(i.src).is_nullish() {
            return Ok(());
        }
        self.note(Seen::UNUSUAL);
        Err(self.rt.not_destructurable(self.get(i.src)))
    }

    #[cfg_attr(not(unoptimized), inline(always))]
    pub(super) fn for_in_open(&mut self, i: layout::ForInOpen) -> Step {
        self.note(Seen::RAN);
        let object = self.rt.to_object(self.get(i.object))?;
        let keys = self.rt.for_in_keys(object)?;
        self.set(i.dst, keys)
    }

    #[cfg_attr(not(unoptimized), inline(always))]
    pub(super) fn for_in_next(&mut self, i: layout::ForInNext) -> Step {
        let operands = (self.get(i.object).as_object(), self.get(i.keys).to(), self.get(i.index).as_int());
        let (Some(object), Some(keys), Some(index)) = operands else { unreachable!("the emitter's operands") };
        self.note(if object.shape() == crate::iteration::key_list_shape(keys) { Seen::RAN } else { Seen::UNUSUAL });
        let found = self.rt.for_in_next(object, keys, index)?;
        self.set(i.index, found + 1)?;
        self.set(i.dst, crate::KeyListLayout::key(keys, found))
    }

    #[cfg_attr(not(unoptimized), inline(always))]
    pub(super) fn iterator_cursor(&mut self, i: layout::IteratorCursor) -> Step {
        let source = self.get(i.source);
        let cursor = self.rt.iterator_cursor(source);
        let is_plain_array = source.as_object().is_some_and(|object| self.rt.has_plain_array_shape(object));
        self.note(match cursor.as_int() {
            None => Seen::UNUSUAL,
            _ if is_plain_array => Seen::RAN,
            // A match result also steps by index without having an array's usual shape.
            _ => Seen::TYPED_ARRAY,
        });
        self.set(i.cursor, cursor)
    }

    #[cfg_attr(not(unoptimized), inline(always))]
    pub(super) fn iterator_open(&mut self, i: layout::IteratorOpen) -> Step {
        let source = self.get(i.source);
        let iterator = if self.get(i.cursor).is_int() { source } else { self.rt.get_iterator_object(source)? };
        self.set(i.iterator, iterator)
    }

    #[cfg_attr(not(unoptimized), inline(always))]
    pub(super) fn iterator_method(&mut self, i: layout::IteratorMethod) -> Step {
        let cursor = self.get(i.cursor);
        let method = if cursor.is_int() { cursor } else { self.rt.get_next_method(self.get(i.iterator))? };
        self.set(i.dst, method)
    }

    #[cfg_attr(not(unoptimized), inline(always))]
    pub(super) fn iterator_next(&mut self, i: layout::IteratorNext) -> Step {
        let (site, cursor) = (entry(&self.linked().keyed_sites, i.site), self.get(i.cursor));
        self.set(i.cursor, Runtime::advance_cursor(cursor))?;
        let value = self.rt.iterator_value_at(Some(site), self.get(i.iterator), cursor)?;
        self.set(i.dst, value)
    }

    #[cfg_attr(not(unoptimized), inline(always))]
    pub(super) fn iterator_close(&mut self, i: layout::IteratorClose) -> Step {
        let record = IteratorRecord { iterator: self.get(i.iterator), cursor: self.get(i.cursor) };
        if i.throwing { self.rt.close_iterator_quietly(record) } else { self.rt.close_iterator(record) }
    }

    #[cfg_attr(not(unoptimized), inline(always))]
    pub(super) fn suspend(&mut self, i: layout::Suspend) -> Step {
        let generator = self.get(i.generator).data::<Generator>().expect("the emitter's operand");
        generator.point.set(i.point as i32);
        for &reg in &entry(&self.linked().bytecode.resume_points, i.point).live {
            generator.registers.get().store(self.rt, reg.index(), self.get(reg));
        }
        Ok(())
    }

    #[cfg_attr(not(unoptimized), inline(always))]
    pub(super) fn resume(&mut self, i: layout::Resume) -> Step {
        let value = self.get(i.generator);
        let generator = value.data::<Generator>().expect("the emitter's operand");
        for (index, saved) in (0..self.linked().register_count).zip(generator.registers.get().values()) {
            self.set(Reg(index), saved.get())?;
        }
        self.set(i.generator, value)?;
        self.set(i.point, generator.point.get())
    }
}

impl Runtime {
    #[cold]
    fn report_hot_loop(&mut self) -> Option<usize> {
        // SAFETY: the interpreter is running the top frame.
        let (code, offset) = unsafe { ((*self.frames.top).code, (*self.frames.top).offset()) };
        let Some(jit) = self.jit_hooks.filter(|_| code.realm == RealmId::MAIN) else {
            code.budget.set(i32::MAX);
            return None;
        };
        (jit.loop_is_hot)(self, code, offset, Frame::register(self.frames.top, Reg::CALLEE).cast())
    }

    /// Pops frames until one has a handler, and points it there. Fails on popping one that Rust entered.
    #[cold]
    pub(super) fn unwind(&mut self, mut throw: Throw) -> JsResult<()> {
        loop {
            // SAFETY: the interpreter is running the top frame.
            let frame = unsafe { &mut *self.frames.top };
            let (linked, skips_handlers) = (frame.code.get().linked(), std::mem::take(&mut self.frames.skips_handlers));
            if let Some(handler) = linked.bytecode.handler_at(frame.offset()).filter(|_| !skips_handlers) {
                match self.catch(throw) {
                    Ok(exception) => {
                        linked.used_handlers.borrow_mut().insert(handler.target);
                        frame.jump_to(handler.target as usize);
                        // SAFETY: the register is the frame's.
                        unsafe { Frame::register(frame, handler.exception).write(exception) };
                        return Ok(());
                    }
                    Err(interrupt) => throw = interrupt,
                }
            }
            // SAFETY: it is the top frame.
            unsafe { self.frames.pop(frame) };
            if frame.continuation == Continuation::Leave {
                return Err(throw);
            }
        }
    }
}
