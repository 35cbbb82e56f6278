//! The saved frame of a generator or an async function.

use crate::{Closure, Custom, Field, Gc, JsResult, Obj, ObjectData, Runtime, Storage, Trace, Tracer, Value};
use std::cell::Cell;

/// How a generator is resumed.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[repr(u8)]
pub enum Resumption {
    Next,
    Throw,
    Return,
}

/// Why a generator's code stopped running.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[repr(u8)]
pub enum Pause {
    Yield,
    /// What it yielded is already an iterator result.
    YieldResult,
    Await,
    Finished,
}

pub struct Generator {
    pub closure: Gc<Closure>,
    /// A value for each of the function's registers.
    pub registers: Field<Gc<Storage>>,
    /// The index of the point where it resumes, or [`Generator::NO_POINT`].
    pub point: Cell<i32>,
    pub is_async: bool,
    /// It cannot be resumed by its methods just now.
    pub is_busy: Cell<bool>,
    pub pause: Cell<Pause>,
    pub resumption: Cell<Resumption>,
    /// What it was last resumed with.
    pub sent: Field<Value>,
    /// An async function's promise, or an async generator's requests.
    pub outlet: Value,
}

impl Generator {
    /// The point from a resumption until the next `Suspend`.
    pub const NO_POINT: i32 = -1;
}

impl ObjectData for Generator {}

impl Trace for Generator {
    fn trace(&self, tracer: &mut Tracer) {
        self.closure.trace(tracer);
        self.registers.trace(tracer);
        [self.sent.get(), self.outlet].trace(tracer);
    }
}

impl Gc<Custom<Generator>> {
    /// Runs the code of a generator that has not finished, until it pauses.
    #[inline]
    pub fn resume(self, rt: &mut Runtime, resumption: Resumption, sent: Value) -> JsResult {
        self.resumption.set(resumption);
        self.sent.store(rt, self, sent);
        self.pause.set(Pause::Yield);
        let result = rt.call_closure(self.closure, Value::UNDEFINED, &[], self.into());
        if result.is_err() || self.point.get() == Generator::NO_POINT {
            self.finish();
        }
        result
    }

    fn finish(self) {
        self.pause.set(Pause::Finished);
        self.registers.set_without_barrier(Storage::EMPTY);
    }

    /// The `Resumed` intrinsic.
    #[inline]
    pub fn receive(self, rt: &mut Runtime) -> JsResult {
        self.point.set(Generator::NO_POINT);
        match self.resumption.get() {
            Resumption::Next => Ok(self.sent.get()),
            Resumption::Throw => Err(rt.throw(self.sent.get())),
            Resumption::Return => Ok(Value::HOLE),
        }
    }
}

impl Runtime {
    /// For a closure that is running.
    pub fn new_generator(
        &mut self,
        closure: Gc<Closure>,
        prototype: Option<Obj>,
        outlet: Value,
    ) -> Gc<Custom<Generator>> {
        let registers = self.new_storage(closure.code.linked().register_count.into());
        registers.values().iter().for_each(|register| register.set_without_barrier(Value::UNDEFINED));
        let generator = Generator {
            closure,
            registers: Field::new(registers),
            point: Cell::new(Generator::NO_POINT),
            is_async: closure.code.info.is_async,
            is_busy: Cell::new(false),
            pause: Cell::new(Pause::Yield),
            resumption: Cell::new(Resumption::Next),
            sent: Field::new(Value::UNDEFINED),
            outlet,
        };
        self.new_custom(prototype, generator)
    }
}
