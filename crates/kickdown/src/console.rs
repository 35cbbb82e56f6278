//! The `console` object.

use kickdown_runtime::{Attributes, Call, JsResult, NativeSpec, ObjectData, Runtime, Trace, Tracer, Value};

/// Where a console message belongs.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Stream {
    /// `log`, `info` and `debug`.
    Output,
    /// `warn` and `error`.
    Error,
}

pub(crate) type Sink = Box<dyn Fn(Stream, &str) + Send>;

struct Console(Sink);

impl ObjectData for Console {}

impl Trace for Console {
    fn trace(&self, _: &mut Tracer) {}
}

static METHODS: [NativeSpec; 5] = [
    NativeSpec::new("log", 0, |rt, call| write(rt, call, Stream::Output)),
    NativeSpec::new("info", 0, |rt, call| write(rt, call, Stream::Output)),
    NativeSpec::new("debug", 0, |rt, call| write(rt, call, Stream::Output)),
    NativeSpec::new("warn", 0, |rt, call| write(rt, call, Stream::Error)),
    NativeSpec::new("error", 0, |rt, call| write(rt, call, Stream::Error)),
];

fn write(rt: &mut Runtime, call: &Call, stream: Stream) -> JsResult {
    let line = crate::inspect::format_arguments(rt, call.args)?;
    if let Some(console) = call.callee.data.get().data::<Console>() {
        (console.0)(stream, &line);
    }
    Ok(Value::UNDEFINED)
}

pub(crate) fn install(rt: &mut Runtime, sink: Sink) {
    let (console, data) = (rt.new_object(), rt.new_custom(None, Console(sink)));
    for spec in &METHODS {
        let (key, method) = (rt.key(spec.name), rt.new_native(spec, data.into()));
        rt.init_property(console, key, method.into(), Attributes::DEFAULT);
    }
    let (global, key) = (rt.global(), rt.key("console"));
    rt.init_property(global, key, console.into(), Attributes::HIDDEN);
}
