//! Async generators. <https://tc39.es/ecma262/#sec-asyncgenerator-objects>

use super::{Frame, function_class, read_only};
use crate::function::create_dynamic;
use crate::prelude::*;
use crate::promise::{self, Reaction};

pub static FUNCTION: BuiltinSpec = function_class(
    "AsyncGeneratorFunction",
    |rt, call| create_dynamic(rt, call, "async function*", Builtin::AsyncGeneratorFunctionPrototype),
    &[prototype(Builtin::AsyncGeneratorFunctionPrototype)],
);

pub static FUNCTION_PROTOTYPE: BuiltinSpec = BuiltinSpec::object(
    Builtin::FunctionPrototype,
    &[
        read_only(prototype(Builtin::AsyncGeneratorPrototype)),
        read_only(constructor(Builtin::AsyncGeneratorFunction)),
        to_string_tag("AsyncGeneratorFunction"),
    ],
);

pub static PROTOTYPE: BuiltinSpec = BuiltinSpec::object(
    Builtin::AsyncIteratorPrototype,
    &[
        read_only(constructor(Builtin::AsyncGeneratorFunctionPrototype)),
        method("next", 1, |rt, call| request(rt, call, Resumption::Next)),
        method("return", 1, |rt, call| request(rt, call, Resumption::Return)),
        method("throw", 1, |rt, call| request(rt, call, Resumption::Throw)),
        to_string_tag("AsyncGenerator"),
    ],
);

#[derive(Clone, Copy)]
pub struct AsyncGenerator {
    frame: Frame,
    /// For each request, its [`Resumption`], its value and its promise. The frame is busy while there are any.
    requests: Gc<ArrayObject>,
}

impl AsyncGenerator {
    #[inline]
    pub fn of(value: Value) -> Option<AsyncGenerator> {
        let frame = value.data::<Generator>()?;
        Some(AsyncGenerator { frame, requests: frame.outlet.to()? })
    }

    /// Answers the oldest request. <https://tc39.es/ecma262/#sec-asyncgeneratorcompletestep>
    fn answer(self, rt: &mut Runtime, result: JsResult) -> JsResult<()> {
        let [_, _, promise] = [(); 3].map(|()| self.requests.shift(rt));
        let result = result.map(|value| rt.iterator_result(value, self.frame.pause.get() == Pause::Finished).into());
        promise::complete(rt, promise.data().expect("a request ends with its promise"), result)
    }

    /// The answer to the oldest request, or `None` if that has to wait.
    fn run(self, rt: &mut Runtime, resumption: Resumption, value: Value) -> Option<JsResult> {
        match (self.frame.pause.get(), resumption) {
            (Pause::Finished, Resumption::Next) => Some(Ok(value)),
            (Pause::Finished, Resumption::Throw) => Some(Err(rt.throw(value))),
            (Pause::Finished, Resumption::Return) => {
                promise::await_value(rt, value, Reaction::forwarding_to(self.frame.into())).err().map(Err)
            }
            _ => Some(self.frame.resume(rt, resumption, value)).filter(|_| self.frame.pause.get() != Pause::Await),
        }
    }

    /// Answers requests until one has to wait. <https://tc39.es/ecma262/#sec-asyncgeneratordrainqueue>
    fn serve(self, rt: &mut Runtime) -> JsResult<()> {
        self.frame.is_busy.set(true);
        while let Some(code) = self.requests.element(0).as_int() {
            let resumption = [Resumption::Next, Resumption::Throw, Resumption::Return][code as usize];
            let is_ignored = resumption == Resumption::Next && self.frame.pause.get() == Pause::Finished;
            match self.run(rt, resumption, if is_ignored { Value::UNDEFINED } else { self.requests.element(1) }) {
                Some(result) => self.answer(rt, result)?,
                None => return Ok(()),
            }
        }
        self.frame.is_busy.set(false);
        Ok(())
    }

    pub fn continue_after_await(self, rt: &mut Runtime, resumption: Resumption, value: Value) -> JsResult<()> {
        self.run(rt, resumption, value).map_or(Ok(()), |result| self.answer(rt, result).and_then(|()| self.serve(rt)))
    }
}

/// `next`, `return` and `throw`. <https://tc39.es/ecma262/#sec-asyncgeneratorenqueue>
fn request(rt: &mut Runtime, call: &Call, resumption: Resumption) -> JsResult {
    let promise = promise::new(rt);
    let Some(generator) = AsyncGenerator::of(call.this) else {
        let throw = incompatible_receiver(rt, call, "AsyncGenerator");
        return promise::complete(rt, promise, Err(throw)).map(|()| promise.into());
    };
    for value in [Value::int(resumption as i32), call.arg(0), promise.into()] {
        rt.append(generator.requests, value)?;
    }
    if !generator.frame.is_busy.get() {
        generator.serve(rt)?;
    }
    Ok(promise.into())
}
