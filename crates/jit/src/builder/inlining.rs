//! Building a callee's bytecode into its caller's graph.

use super::calls::KnownClosure;
use super::{Builder, Built, InlinedCall};
use kickdown_bytecode::{MAX_LITERAL_VALUES, Reg};
use kickdown_ir::{Kinds, Value};
use kickdown_runtime::{CallSite, Code, Gc, RealmId};

/// A function this short is about as much code as a call of it.
const SMALL_BYTES: usize = 140;
const MAX_CALLEE_BYTES: usize = 1100;
/// For all the callees of one compilation. Small ones may go on to twice this.
const MAX_INLINED_BYTES: usize = 6000;
const MAX_DEPTH: usize = 8;
/// Calls for each call of the compiled function.
const MIN_FREQUENCY: f32 = 0.1;

impl Builder<'_> {
    /// How often the call runs, if it is worth inlining.
    pub(super) fn inlining_frequency(
        &self,
        code: Gc<Code>,
        argument_count: usize,
        site: Option<&CallSite>,
    ) -> Option<f32> {
        let is_suitable = code.is_linked()
            && code.realm == RealmId::MAIN
            && code.linked().bytecode.resume_points.is_empty()
            && argument_count <= MAX_LITERAL_VALUES
            && self.stack.len() <= MAX_DEPTH
            && self.stack.iter().filter(|frame| frame.code == code).count() <= usize::from(self.stack.len() == 1);
        if !is_suitable {
            return None;
        }
        let share = site.map_or(1.0, |site| site.count.get() as f32 / self.code().call_count.get().max(1) as f32);
        let (size, frequency) = (code.linked().code.len(), self.frame().frequency * share);
        let is_worthwhile = match size {
            ..=SMALL_BYTES => self.inlined_bytes + size <= 2 * MAX_INLINED_BYTES,
            _ => {
                size <= MAX_CALLEE_BYTES && frequency >= MIN_FREQUENCY && self.inlined_bytes + size <= MAX_INLINED_BYTES
            }
        };
        is_worthwhile.then_some(frequency)
    }

    pub(super) fn inline(
        &mut self,
        closure: KnownClosure,
        this: Value,
        args: &[Value],
        new_target: Value,
        frequency: f32,
    ) -> Built {
        let linked = closure.code.get().linked();
        self.inlined_bytes += linked.code.len();
        let (context, checkpoint) = (self.closure_context(closure.value), self.path().checkpoint);
        let receiver = (!self.is(new_target, Kinds::UNDEFINED)).then_some(this);
        let call = InlinedCall { caller_state: self.state_after(None), arguments: args.into(), new_target, receiver };
        self.push_frame(closure.code, Some(call), frequency);
        let fixed = [(Reg::CALLEE, closure.value), (Reg::CONTEXT, context), (Reg::THIS, this)];
        let parameters =
            (0..linked.parameter_count).map(|index| Reg(Reg::FIRST_PARAMETER.0 + index)).zip(args.iter().copied());
        fixed.into_iter().chain(parameters).for_each(|(reg, value)| self.set(reg, value));
        self.walk();

        let returns = self.stack.pop().expect("pushed above").returns;
        let result = self.join(returns)?;
        // A state of the callee's would still be right, but would keep its values alive.
        self.path().checkpoint.take_if(|state| Some(*state) != checkpoint);
        Ok(result)
    }
}
