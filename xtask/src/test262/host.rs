//! What the suite asks of its host: `print`, `$262` and timers.

use super::Mode;
use super::agents::{self, Agents, Parent};
use kickdown_builtins::atomics;
use kickdown_bytecode::Source;
use kickdown_runtime::*;
use std::cell::RefCell;
use std::time::{Duration, Instant};

/// The data of every host function in a runtime.
pub struct Host {
    /// What an asynchronous test has printed as its result. A failure is final.
    pub verdict: RefCell<Option<String>>,
    pub agents: Agents,
    timers: RefCell<Vec<(Instant, Value)>>,
}

impl ObjectData for Host {}

impl Trace for Host {
    fn trace(&self, tracer: &mut Tracer) {
        self.timers.borrow().iter().for_each(|(_, callback)| callback.trace(tracer));
    }
}

static GLOBALS: [NativeSpec; 2] = [NativeSpec::new("print", 1, print), NativeSpec::new("setTimeout", 2, set_timeout)];

static METHODS: [NativeSpec; 4] = [
    NativeSpec::new("createRealm", 0, create_realm),
    NativeSpec::new("detachArrayBuffer", 1, detach_array_buffer),
    NativeSpec::new("evalScript", 1, eval_script),
    NativeSpec::new("gc", 0, gc),
];

impl Host {
    /// The reference keeps the host alive.
    pub fn install<'a>(rt: &mut Runtime, mode: Mode, parent: Option<Parent>) -> &'a Host {
        let host = Host { verdict: RefCell::default(), agents: Agents::new(mode, parent), timers: RefCell::default() };
        let host = rt.new_custom(None, host);
        furnish_realm(rt, host.into());
        host.get()
    }

    pub fn of(call: &Call) -> Gc<Custom<Host>> {
        call.callee.data.get().data().expect("a host function holds the host")
    }

    /// Runs jobs, timers and `Atomics.waitAsync`, until none is left or the test has its verdict.
    pub fn run_event_loop(&self, rt: &mut Runtime) -> JsResult<()> {
        loop {
            kickdown_builtins::run_jobs(rt)?;
            let next = self.timers.borrow().iter().map(|timer| timer.0).enumerate().min_by_key(|timer| timer.1);
            if self.verdict.borrow().is_some() || next.is_none() && !atomics::has_async_waits(rt) {
                return Ok(());
            }
            if !atomics::settle_async_waits(rt, next.map(|timer| timer.1))?
                && let Some((index, _)) = next
            {
                let (_, callback) = self.timers.borrow_mut().remove(index);
                rt.call(callback, Value::UNDEFINED, &[])?;
            }
        }
    }
}

/// Gives the current realm its host functions, and returns its `$262`.
fn furnish_realm(rt: &mut Runtime, host: Value) -> Obj {
    let (global, api, agent) = (rt.global(), rt.new_object(), rt.new_object());
    let define = |rt: &mut Runtime, object, name, value: Obj| {
        let key = rt.key(name);
        rt.init_property(object, key, value.into(), Attributes::HIDDEN);
    };
    for (object, specs) in [(global, &GLOBALS[..]), (api, &METHODS), (agent, &agents::METHODS)] {
        for spec in specs {
            let function = rt.new_native(spec, host);
            define(rt, object, spec.name, function);
        }
    }
    define(rt, api, "agent", agent);
    define(rt, api, "global", global);
    define(rt, global, "$262", api);
    api
}

pub fn milliseconds(rt: &mut Runtime, value: Value) -> JsResult<Duration> {
    Ok(Duration::try_from_secs_f64(rt.to_number(value)? / 1e3).unwrap_or_default())
}

fn print(rt: &mut Runtime, call: &Call) -> JsResult {
    let (host, text) = (Host::of(call), rt.to_string(call.arg(0))?.to_rust(rt));
    let mut verdict = host.verdict.borrow_mut();
    if text.starts_with("Test262:AsyncTestFailure") || text.starts_with("Test262:") && verdict.is_none() {
        *verdict = Some(text);
    }
    Ok(Value::UNDEFINED)
}

fn set_timeout(rt: &mut Runtime, call: &Call) -> JsResult {
    let (host, due) = (Host::of(call), Instant::now() + milliseconds(rt, call.arg(1))?);
    host.timers.borrow_mut().push((due, call.arg(0)));
    rt.barrier_whole(host);
    Ok(Value::UNDEFINED)
}

fn create_realm(rt: &mut Runtime, call: &Call) -> JsResult {
    let realm = rt.new_realm();
    Ok(rt.in_realm(realm, |rt| furnish_realm(rt, call.callee.data.get())).into())
}

fn detach_array_buffer(rt: &mut Runtime, call: &Call) -> JsResult {
    let buffer = call.arg(0).data::<ArrayBuffer>().filter(|buffer| !buffer.is_shared());
    buffer.ok_or_else(|| rt.value_is_not(call.arg(0), "an ArrayBuffer"))?.detach(rt);
    Ok(Value::NULL)
}

fn eval_script(rt: &mut Runtime, call: &Call) -> JsResult {
    let text = rt.to_string(call.arg(0))?.units(rt).to_wtf8();
    rt.run_script(&Source::new("<evalScript>".into(), text.into()))
}

fn gc(rt: &mut Runtime, _: &Call) -> JsResult {
    rt.collect_garbage();
    Ok(Value::UNDEFINED)
}
