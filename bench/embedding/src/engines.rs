//! The same work through each crate's own API, in the quickest way that it documents.

use serde::{Deserialize, Serialize};

const PRELUDE: &str = "function next(n) { return n + 1 }
    function hot(count) { let sum = 0; for (let i = 0; i < count; i++) sum = add(sum, 1); return sum }
    0";

#[derive(Serialize, Deserialize)]
pub struct Record {
    id: u32,
    name: String,
    score: f64,
    active: bool,
    tags: Vec<String>,
    place: Place,
}

#[derive(Serialize, Deserialize)]
struct Place {
    city: String,
    zip: u32,
}

impl Record {
    pub fn new(id: u32) -> Record {
        let (tags, place) =
            (vec!["new".into(), format!("group {}", id % 7)], Place { city: "Lyon".into(), zip: 69_000 + id });
        Record { id, name: format!("Customer {id}"), score: f64::from(id) + 0.25, active: id % 2 == 0, tags, place }
    }
}

pub trait Engine {
    fn new() -> Self;
    fn eval(&mut self, source: &str) -> f64;
    /// Defines `add` in Rust, and runs the prelude.
    fn prepare(&mut self);
    /// Calls `next` on its own result, from zero.
    fn call_repeatedly(&mut self, count: u32) -> f64;
    fn round_trip(&mut self, document: &[Record]) -> Vec<Record>;
}

pub struct Kickdown(kickdown::Runtime);

impl Engine for Kickdown {
    fn new() -> Kickdown {
        Kickdown(kickdown::Runtime::new())
    }

    fn eval(&mut self, source: &str) -> f64 {
        self.0.eval(source).unwrap()
    }

    fn prepare(&mut self) {
        self.0.set_function("add", |a: f64, b: f64| a + b).unwrap();
        self.eval(PRELUDE);
    }

    fn call_repeatedly(&mut self, count: u32) -> f64 {
        let next: kickdown::Function = self.0.get("next").unwrap();
        (0..count).fold(0.0, |n, _| next.call(&mut self.0, (n,)).unwrap())
    }

    fn round_trip(&mut self, document: &[Record]) -> Vec<Record> {
        let value = kickdown::IntoJs::into_js(kickdown::Serde(document), &mut self.0).unwrap();
        value.to::<kickdown::Serde<_>>(&mut self.0).unwrap().0
    }
}

pub struct QuickJs(rquickjs::Context);

impl Engine for QuickJs {
    fn new() -> QuickJs {
        QuickJs(rquickjs::Context::full(&rquickjs::Runtime::new().unwrap()).unwrap())
    }

    fn eval(&mut self, source: &str) -> f64 {
        self.0.with(|cx| cx.eval(source).unwrap())
    }

    fn prepare(&mut self) {
        self.0.with(|cx| cx.globals().set("add", rquickjs::function::Func::from(|a: f64, b: f64| a + b)).unwrap());
        self.eval(PRELUDE);
    }

    fn call_repeatedly(&mut self, count: u32) -> f64 {
        self.0.with(|cx| {
            let next: rquickjs::Function = cx.globals().get("next").unwrap();
            (0..count).fold(0.0, |n, _| next.call((n,)).unwrap())
        })
    }

    fn round_trip(&mut self, document: &[Record]) -> Vec<Record> {
        self.0.with(|cx| rquickjs_serde::from_value(rquickjs_serde::to_value(cx, document).unwrap()).unwrap())
    }
}

pub struct Boa(boa_engine::Context);

impl Engine for Boa {
    fn new() -> Boa {
        Boa(boa_engine::Context::default())
    }

    fn eval(&mut self, source: &str) -> f64 {
        self.0.eval(boa_engine::Source::from_bytes(source)).unwrap().as_number().unwrap()
    }

    fn prepare(&mut self) {
        let add = boa_engine::NativeFunction::from_fn_ptr(|_, arguments, _| {
            Ok((arguments[0].as_number().unwrap() + arguments[1].as_number().unwrap()).into())
        });
        self.0.register_global_callable("add".into(), 2, add).unwrap();
        self.eval(PRELUDE);
    }

    fn call_repeatedly(&mut self, count: u32) -> f64 {
        let next = self.0.eval(boa_engine::Source::from_bytes("next")).unwrap().as_object().unwrap();
        let this = boa_engine::JsValue::undefined();
        (0..count).fold(0.0, |n, _| next.call(&this, &[n.into()], &mut self.0).unwrap().as_number().unwrap())
    }

    /// Boa converts only from and to `serde_json`'s values.
    fn round_trip(&mut self, document: &[Record]) -> Vec<Record> {
        let value = boa_engine::JsValue::from_json(&serde_json::to_value(document).unwrap(), &mut self.0).unwrap();
        serde_json::from_value(value.to_json(&mut self.0).unwrap().unwrap()).unwrap()
    }
}
