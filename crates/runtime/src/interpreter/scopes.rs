//! Variables, closures and what a function makes on entry.

use super::{Interpreter, Step, entry};
use crate::{Context, Gc, Seen, Value};
use kickdown_bytecode::Reg;
use kickdown_bytecode::instructions::layout;

impl Interpreter<'_> {
    #[inline(always)]
    pub(super) fn constant(&self, index: u32) -> Value {
        entry(self.linked().constants.values(), index).get()
    }

    #[inline(always)]
    pub(super) fn is_strict(&self) -> bool {
        self.code().info.is_strict
    }

    #[inline(always)]
    pub(super) fn load_new_target(&mut self, dst: Reg) -> Step {
        let new_target = self.rt.take_new_target();
        self.set(dst, new_target)
    }

    #[inline(always)]
    pub(super) fn coerce_this(&mut self, i: layout::CoerceThis) -> Step {
        let this = self.get(i.src);
        self.note(Seen::of(this));
        let object = self.rt.coerce_this(this);
        self.set(i.dst, object)
    }

    #[inline(always)]
    pub(super) fn context(&self, reg: Reg, depth: u16) -> Gc<Context> {
        // SAFETY: the operands come from the emitter.
        unsafe { Context::ancestor(self.get(reg), depth) }
    }

    #[inline(always)]
    pub(super) fn new_context(&mut self, i: layout::NewContext) -> Step {
        let context = self.rt.new_scope(self.code(), i.layout, self.get(i.parent));
        self.set(i.dst, context)
    }

    #[inline(always)]
    pub(super) fn copy_context(&mut self, i: layout::CopyContext) -> Step {
        let slot_count = entry(&self.linked().bytecode.contexts, i.layout).slot_count;
        let context = self.rt.copy_context(self.context(i.src, 0), slot_count);
        self.set(i.dst, context)
    }

    #[inline(always)]
    pub(super) fn init_slot(&mut self, i: layout::InitSlot) -> Step {
        let (context, value) = (self.context(i.context, 0), self.get(i.value));
        context.field(i.slot).store(self.rt, context, value);
        Ok(())
    }

    #[inline(always)]
    pub(super) fn store_slot(&mut self, i: layout::StoreSlot) -> Step {
        let (context, value) = (self.context(i.context, i.depth), self.get(i.value));
        if Seen(i.feedback).has(Seen::UNUSUAL) {
            context.field(i.slot).store(self.rt, context, value);
        } else {
            let is_reassigned = self.rt.reassign_slot(context, i.slot, value);
            self.note(if is_reassigned { Seen::UNUSUAL } else { Seen::RAN });
        }
        Ok(())
    }

    #[inline(always)]
    pub(super) fn load_global(&mut self, i: layout::LoadGlobal) -> Step {
        let value = self.rt.load_global(entry(&self.linked().named_sites, i.site), i.for_typeof)?;
        self.set(i.dst, value)
    }

    #[inline(always)]
    pub(super) fn store_global(&mut self, i: layout::StoreGlobal) -> Step {
        self.rt.store_global(entry(&self.linked().named_sites, i.site), self.get(i.value), self.is_strict())
    }

    #[inline(always)]
    pub(super) fn new_closure(&mut self, i: layout::NewClosure) -> Step {
        let code = self.rt.inner_code(self.code(), i.function);
        let closure = self.rt.new_closure(code, self.get(i.context));
        self.set(i.dst, closure)
    }

    #[inline(always)]
    fn arguments<'a>(&self) -> &'a [Value] {
        // SAFETY: the caller keeps them in place, and the instructions that read them come first.
        unsafe { std::slice::from_raw_parts((*self.frame).arguments, (*self.frame).argument_count as usize) }
    }

    #[inline(always)]
    pub(super) fn create_arguments(&mut self, i: layout::CreateArguments) -> Step {
        let arguments = self.rt.new_arguments(self.arguments(), i.mapped.then(|| self.get(Reg::CALLEE)));
        self.set(i.dst, arguments)
    }

    #[inline(always)]
    pub(super) fn create_rest(&mut self, i: layout::CreateRest) -> Step {
        let rest = self.rt.new_rest_array(self.arguments().get(usize::from(i.first)..).unwrap_or_default());
        self.set(i.dst, rest)
    }
}
