//! The intrinsics that need the standard library. [`Intrinsic`] documents their arguments.

use crate::generator::{self, Frame};
use crate::prelude::*;
use crate::promise::{self, Promise};
use kickdown_bytecode::Intrinsic;

pub fn run(rt: &mut Runtime, intrinsic: Intrinsic, args: &[Value]) -> JsResult {
    let frame = || -> Frame { args[0].data().expect("the emitter passes a generator") };
    let own_promise = || frame().outlet.data::<Promise>().expect("it is an async function");
    match intrinsic {
        Intrinsic::CreateGenerator => generator::create(rt, args[0].to().expect("the emitter passes a closure")),
        Intrinsic::Resumed => frame().receive(rt),
        Intrinsic::ReturnedValue => Ok(frame().sent.get()),
        Intrinsic::YieldUnwrapped => {
            frame().pause.set(Pause::YieldResult);
            Ok(Value::UNDEFINED)
        }
        Intrinsic::Await => generator::await_value(rt, frame(), args[1]).map(|()| frame().outlet),
        Intrinsic::AsyncResolve => promise::resolve(rt, own_promise(), args[1]).map(|()| frame().outlet),
        Intrinsic::AsyncReject => promise::reject(rt, own_promise(), args[1]).map(|()| frame().outlet),
        Intrinsic::GetIterator if args[1] == Value::TRUE => crate::iterator::asynchronous::get_iterator(rt, args[0]),
        Intrinsic::GetIterator => rt.get_iterator_object(args[0]),
        Intrinsic::GetDisposeMethod => crate::disposal::dispose_method(rt, args[0], args[1] == Value::TRUE),
        Intrinsic::NewSuppressedError => crate::error::new_suppressed(rt, args[0], args[1]),
        Intrinsic::DynamicImport => crate::modules::dynamic_import(rt, args[0], args[1], args[2]),
        Intrinsic::ImportMeta => crate::modules::import_meta(rt, args[0]),
        _ => unreachable!("the runtime runs {intrinsic:?} itself"),
    }
}
