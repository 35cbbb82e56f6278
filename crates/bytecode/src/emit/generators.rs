//! Generators and async functions: suspending, resuming, `yield` and `await`.

use super::Argument::{Flag, Reg as R};
use super::builder::{OpenSwitch, add};
use super::control::Exit;
use super::references::PropertyKey;
use super::*;
use crate::Liveness;
use crate::instructions::decode_all;

/// What `point` holds except on the way from `Resume` to a resume point.
const RUNNING: i32 = -1;

pub(super) struct Coroutine {
    pub is_async: bool,
    pub is_generator: bool,
    generator: Reg,
    point: Reg,
    /// The dispatch at the function's entry, then at each enclosing loop, with the label that leads to it.
    dispatches: Vec<(Option<OpenSwitch>, Label)>,
}

/// Finds what each resume point saves.
///
/// The dispatch at a loop's header leads past the writes of some registers. A first call never goes that way, but
/// the path is in the code, so those registers are cleared where the first call starts.
pub(super) fn complete_resume_points(bytecode: &mut Bytecode) {
    let liveness = Liveness::compute(bytecode);
    for point in &mut bytecode.resume_points {
        point.live = liveness.before(point.target as usize).iter().collect();
    }
    let mut clearing = Vec::new();
    let first_local = Reg(Reg::FIRST_PARAMETER.0 + bytecode.parameter_count);
    for dst in liveness.before(0).iter().filter(|&reg| reg >= first_local) {
        I::LoadUndefined { dst }.encode(&mut clearing);
    }
    let start = decode_all(&bytecode.code).find_map(|(pc, instruction)| instruction.jump_target(pc)).unwrap_or(0);
    bytecode.code = [&bytecode.code[..start], &clearing, &bytecode.code[start..]].concat().into();
    let offsets = (bytecode.switch_tables.iter_mut().flat_map(|table| &mut table.targets))
        .chain(bytecode.handlers.iter_mut().flat_map(|h| [&mut h.covers.start, &mut h.covers.end, &mut h.target]))
        .chain(bytecode.resume_points.iter_mut().map(|point| &mut point.target))
        .chain(bytecode.positions.iter_mut().map(|position| &mut position.pc));
    offsets.filter(|offset| **offset as usize > start).for_each(|offset| *offset += clearing.len() as u32);
}

impl<'a> Emitter<'a> {
    /// The function's first instructions, which tell a resumption from the first call.
    pub(super) fn enter_coroutine(&mut self, is_async: bool, is_generator: bool) {
        self.out.header.reads_new_target = true;
        let (generator, start) = (self.produce(|dst| I::LoadNewTarget { dst }), self.out.label());
        self.out.jump_if_undefined(generator, true, start);
        let point = self.produce(|point| I::Resume { point, generator });
        let dispatches = vec![(self.out.switch(point), start)];
        self.emit(I::Return { src: generator });
        self.out.bind(start);
        self.emit(I::LoadInt { dst: point, value: RUNNING });
        self.coroutine = Some(Coroutine { is_async, is_generator, generator, point, dispatches });
    }

    fn generator(&self) -> Reg {
        self.coroutine.as_ref().map_or(Reg::CALLEE, |coroutine| coroutine.generator)
    }

    fn create_generator(&mut self) {
        self.intrinsic_into(self.generator(), Intrinsic::CreateGenerator, &[R(Reg::CALLEE)]);
    }

    /// Emits `body` so that its exceptions reject the promise of an async function.
    pub(super) fn async_function_body(&mut self, body: impl FnOnce(&mut Self)) {
        self.create_generator();
        let error = self.out.temporary();
        self.try_catch(error, body, |this| {
            this.intrinsic_into(error, Intrinsic::AsyncReject, &[R(this.generator()), R(error)]);
            this.emit(I::Return { src: error });
        });
    }

    /// The suspension between a generator's parameters and its body.
    pub(super) fn start_generator(&mut self) {
        self.create_generator();
        self.suspend(self.generator());
        self.with_temporaries(|this| {
            let ignored = this.out.temporary();
            this.receive(ignored);
        });
    }

    pub(super) fn return_from_function(&mut self, mut src: Reg) {
        if self.coroutine.as_ref().is_some_and(|coroutine| !coroutine.is_generator) {
            src = self
                .with_temporaries(|this| this.intrinsic_value(Intrinsic::AsyncResolve, &[R(this.generator()), R(src)]));
        }
        self.emit(I::Return { src });
    }

    /// Emits the body of a loop that has resume points, after the dispatch to them.
    pub(super) fn with_resume_dispatch(&mut self, body: impl FnOnce(&mut Self)) {
        if let Some(coroutine) = &mut self.coroutine {
            let header = self.out.label();
            self.out.bind(header);
            coroutine.dispatches.push((self.out.switch(coroutine.point), header));
        }
        body(self);
        if let Some(coroutine) = &mut self.coroutine {
            coroutine.dispatches.pop();
        }
    }

    /// Returns `result` to whoever resumed the generator, and goes on when it is next resumed.
    fn suspend(&mut self, result: Reg) {
        let Some(coroutine) = self.coroutine.as_ref().filter(|_| self.out.is_reachable) else { return };
        let resumed = self.out.label();
        let point = add(&mut self.out.resume_points, resumed);
        let mut next = resumed;
        for &(switch, label) in coroutine.dispatches.iter().rev() {
            self.out.add_case(switch, point as i32, next);
            next = label;
        }
        self.out.emit(I::Suspend { generator: coroutine.generator, point });
        self.out.emit(I::Return { src: result });
        self.out.bind(resumed);
        self.out.emit(I::LoadInt { dst: coroutine.point, value: RUNNING });
    }

    pub(super) fn await_into(&mut self, dst: Reg, value: Reg) {
        let generator = self.generator();
        let promise = self.with_temporaries(|this| this.intrinsic_value(Intrinsic::Await, &[R(generator), R(value)]));
        self.suspend(promise);
        self.intrinsic_into(dst, Intrinsic::Resumed, &[R(generator)]);
    }

    fn is_async(&self) -> bool {
        self.coroutine.as_ref().is_some_and(|coroutine| coroutine.is_async)
    }

    fn await_if_async(&mut self, value: Reg) {
        if self.is_async() {
            self.await_into(value, value);
        }
    }

    /// Takes what the generator was resumed with into the temporary `sent`. For `return`, it then runs `returning`.
    fn receive_or(&mut self, sent: Reg, returning: impl FnOnce(&mut Self)) {
        let (generator, proceed) = (self.generator(), self.out.label());
        self.intrinsic_into(sent, Intrinsic::Resumed, &[R(generator)]);
        self.out.jump_if_hole(sent, false, proceed);
        self.intrinsic_into(sent, Intrinsic::ReturnedValue, &[R(generator)]);
        self.await_if_async(sent);
        returning(self);
        self.out.bind(proceed);
    }

    fn receive(&mut self, sent: Reg) {
        self.receive_or(sent, |this| this.exit(Exit::Return, sent));
    }

    pub(super) fn yield_expression(&mut self, dst: Reg, operand: Option<Expr<'a>>, delegate: bool, at: u32) {
        let value = self.out.scratch(dst);
        match operand {
            Some(operand) => self.value_into(operand, value),
            None => self.emit(I::LoadUndefined { dst: value }),
        }
        self.out.position = at;
        if delegate {
            self.delegate(value);
        } else {
            self.await_if_async(value);
            self.suspend(value);
            self.receive(value);
        }
        self.copy(dst, value);
    }

    fn check_iterator_result(&mut self, result: Reg) {
        let is_object = self.out.label();
        self.out.jump_if_object(result, true, is_object);
        self.throw_error(Intrinsic::ThrowTypeError, "Iterator result is not an object");
        self.out.bind(is_object);
    }

    pub(super) fn jump_if_done(&mut self, result: Reg, label: Label) {
        self.check_iterator_result(result);
        let done = self.with_temporaries(|this| this.get_named(result, b"done"));
        self.out.jump_if_truthy(done, true, label);
    }

    /// IteratorClose or AsyncIteratorClose of an iterator from `GetIterator`.
    pub(super) fn close_iterator_object(&mut self, iterator: Reg, is_async: bool, throwing: bool) {
        let close = |this: &mut Self| {
            let (result, end) = (this.get_named(iterator, b"return"), this.out.label());
            this.out.jump_if_nullish(result, true, end);
            this.call_method(result, result, iterator, Uses::NONE);
            if is_async {
                this.await_into(result, result);
            }
            if !throwing {
                this.check_iterator_result(result);
            }
            this.out.bind(end);
        };
        self.with_temporaries(|this| {
            let ignored = this.out.temporary();
            if throwing { this.try_catch(ignored, close, |_| {}) } else { close(this) }
        });
    }

    /// `yield*` of the iterable in `value`, which gets the result.
    fn delegate(&mut self, value: Reg) {
        let is_async = self.is_async();
        let iterator = self.intrinsic_value(Intrinsic::GetIterator, &[R(value), Flag(is_async)]);
        let next = self.get_named(iterator, b"next");
        let method = self.produce(|dst| I::Move { dst, src: next });
        let is_returning = self.produce(|dst| I::LoadBoolean { dst, value: false });
        self.emit(I::LoadUndefined { dst: value });
        let [done, returned, cannot_throw, end] = [(); 4].map(|()| self.out.label());
        self.repeat(true, |this| {
            this.call_method(value, method, iterator, Uses { first: value, count: 1 });
            this.await_if_async(value);
            this.jump_if_done(value, done);
            match is_async {
                true => this.get(value, value, PropertyKey::Named(b"value")),
                false => this.intrinsic(Intrinsic::YieldUnwrapped, &[R(this.generator())]),
            }
            this.suspend(value);
            this.emit(I::LoadBoolean { dst: is_returning, value: false });
            let (returning, again, start) = (this.out.label(), this.out.label(), this.out.try_start());
            this.receive_or(value, |this| this.out.jump(returning));
            let throwing = this.out.try_end(start, value);
            this.copy(method, next);
            this.out.jump(again);

            this.out.bind(throwing);
            this.get(method, iterator, PropertyKey::Named(b"throw"));
            this.out.jump_if_nullish(method, true, cannot_throw);
            this.out.jump(again);

            this.out.bind(returning);
            this.emit(I::LoadBoolean { dst: is_returning, value: true });
            this.get(method, iterator, PropertyKey::Named(b"return"));
            this.out.jump_if_nullish(method, true, returned);
            this.out.bind(again);
        });
        self.out.bind(cannot_throw);
        self.close_iterator_object(iterator, is_async, false);
        self.throw_error(Intrinsic::ThrowTypeError, "The iterator does not provide a 'throw' method");

        self.out.bind(returned);
        self.await_if_async(value);
        self.exit(Exit::Return, value);

        self.out.bind(done);
        self.get(value, value, PropertyKey::Named(b"value"));
        self.out.jump_if_truthy(is_returning, false, end);
        self.exit(Exit::Return, value);
        self.out.bind(end);
    }
}
