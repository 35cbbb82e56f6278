//! Handles, conversions, serde, scripts and errors.

use crate::stressed;
use kickdown::{Array, Error, ErrorKind, Function, Object, Result, Runtime, Script, Serde, TypedArray, Value};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

#[test]
fn handles_outlive_collections_threads_and_their_runtime() -> Result<()> {
    fn is_shareable_error<T: std::error::Error + Send + Sync + 'static>() {}
    is_shareable_error::<Error>();

    let mut rt = stressed();
    let objects: Vec<Object> = (0..50).map(|n| rt.eval(&format!("({{ n: [{n}] }})"))).collect::<Result<_>>()?;
    let kept: Vec<Object> = objects.into_iter().step_by(7).collect();
    rt.collect_garbage();
    let elsewhere = std::thread::spawn(move || {
        let numbers: Result<Vec<Vec<i32>>> = kept.iter().map(|object| object.get(&mut rt, "n")).collect();
        (numbers, kept)
    });
    let (numbers, orphans) = elsewhere.join().unwrap();
    assert_eq!(numbers?.concat(), [0, 7, 14, 21, 28, 35, 42, 49]);
    assert_eq!(orphans[0].clone(), orphans[0]);
    Ok(())
}

#[test]
fn a_handle_belongs_to_one_runtime() -> Result<()> {
    let (mut first, mut second) = (Runtime::new(), Runtime::new());
    let function: Function = first.eval("x => x")?;
    assert_eq!(function.call::<i32>(&mut second, (1,)).unwrap_err().kind(), ErrorKind::WrongRuntime);
    assert_eq!(second.set("f", &function).unwrap_err().kind(), ErrorKind::WrongRuntime);
    drop(first);
    assert_eq!(function.get::<i32>(&mut Runtime::new(), "length").unwrap_err().kind(), ErrorKind::WrongRuntime);
    Ok(())
}

#[test]
fn conversions_are_exact_or_say_where_they_failed() -> Result<()> {
    let mut rt = stressed();
    assert_eq!(rt.eval::<u64>("2n ** 64n - 1n")?, u64::MAX);
    assert_eq!(
        rt.eval::<Vec<Option<String>>>("['é\\ud800', null, , '😀']")?,
        [Some("é\u{fffd}".into()), None, None, Some("😀".into())]
    );
    assert_eq!(
        rt.eval::<BTreeMap<String, bool>>("({ b: true, 1: false })")?,
        [("1".into(), false), ("b".into(), true)].into()
    );
    for source in ["1.5", "256", "-1", "'1'", "NaN", "undefined"] {
        assert_eq!(rt.eval::<u8>(source).unwrap_err().kind(), ErrorKind::Conversion, "{source}");
    }
    assert_eq!(rt.set("n", u64::MAX).unwrap_err().kind(), ErrorKind::Conversion);
    assert_eq!(
        rt.eval::<Vec<f64>>("[1, 'two']").unwrap_err().message(),
        "element 1: expected a number, found a string"
    );
    rt.set("nan", f64::from_bits(u64::MAX))?;
    assert!(rt.eval::<bool>("Number.isNaN(nan)")?);

    let array: Array = rt.new_array(["a"])?;
    array.push(&mut rt, "b")?;
    assert_eq!(array.call_method::<String>(&mut rt, "join", ("+",))?, "a+b");
    let object = rt.new_object_from([("__proto__", 1)])?;
    assert_eq!(object.entries::<i32>(&mut rt)?, [("__proto__".into(), 1)]);
    Ok(())
}

#[derive(Serialize, Deserialize, PartialEq, Debug, Clone)]
enum Figure {
    Empty,
    Circle(f64),
    Pair(i8, char),
    Rectangle { width: u32, label: Option<String> },
}

#[derive(Serialize, Deserialize, PartialEq, Debug, Clone)]
struct Drawing {
    figures: Vec<Figure>,
    layers: BTreeMap<u32, (bool, String)>,
}

#[test]
fn serde_gives_the_forms_of_json() -> Result<()> {
    let figures =
        vec![Figure::Empty, Figure::Circle(0.5), Figure::Pair(-1, 'é'), Figure::Rectangle { width: 2, label: None }];
    let drawing = Drawing { figures, layers: [(7, (true, "top 😀".into()))].into() };
    let mut rt = stressed();
    rt.set("drawing", Serde(&drawing))?;
    assert_eq!(rt.eval::<String>("JSON.stringify(drawing)")?, serde_json::to_string(&drawing).unwrap());
    assert_eq!(rt.eval::<Serde<Drawing>>("drawing")?.0, drawing);
    let computed = "({ get figures() { return JSON.parse(JSON.stringify(drawing.figures)) }, layers: new Proxy(drawing.layers, {}), unused() {} })";
    assert_eq!(rt.eval::<Serde<Drawing>>(computed)?.0, drawing);
    Ok(())
}

#[test]
fn serde_refuses_what_does_not_fit() {
    let mut rt = Runtime::builder().memory_limit(64 << 20).build();
    let error = rt.eval::<Serde<Drawing>>("({ figures: ['Empty', { Circle: 'big' }] })").unwrap_err();
    assert_eq!(error.message(), r#"figures: element 1: Circle: invalid type: string "big", expected f64"#);
    let mut any = |source| rt.eval::<Serde<serde_json::Value>>(source).unwrap_err();
    assert_eq!(any("{ const cycle = []; cycle.push(cycle); cycle }").name(), Some("RangeError"));
    assert_eq!(any("new Array(2 ** 32 - 1)").kind(), ErrorKind::OutOfMemory);
    assert_eq!(any("({ get a() { throw new URIError('no') } })").to_string(), "URIError: no");
}

#[test]
fn a_typed_array_is_its_own_bytes() -> Result<()> {
    let mut rt = stressed();
    let view: TypedArray<u16> = rt.eval("var all = Uint16Array.of(1, 2, 3, 4); all.subarray(1, 3)")?;
    view.as_mut_slice(&mut rt)?.fill(9);
    assert_eq!(rt.eval::<String>("all.join()")?, "1,9,9,4");
    assert_eq!(rt.eval::<TypedArray<i16>>("all").unwrap_err().kind(), ErrorKind::Conversion);
    rt.eval::<()>("all.buffer.transfer()")?;
    assert!(view.as_slice(&rt)?.is_empty());
    assert!(rt.eval::<TypedArray<u8>>("new Uint8Array(new SharedArrayBuffer(8))")?.as_slice(&rt).is_err());
    Ok(())
}

#[test]
fn one_script_runs_on_many_threads() -> Result<()> {
    let script = Script::compile("sum.js", "function sum(n) { let s = 0; while (n) s += n--; return s } sum(limit)")?;
    let run = |limit: u32| {
        let mut rt = Runtime::new();
        rt.set("limit", limit).and_then(|()| rt.run::<u64>(&script))
    };
    let sums = std::thread::scope(|scope| {
        [10, 100_000].map(|limit| scope.spawn(move || run(limit))).map(|thread| thread.join().unwrap().unwrap())
    });
    assert_eq!(sums, [55, 5_000_050_000]);
    Ok(())
}

#[test]
fn errors_have_a_kind_a_position_and_the_thrown_value() {
    let mut rt = stressed();
    let error = rt.eval_named::<()>("rule.js", "1;\nlet = = 2").unwrap_err();
    assert_eq!((error.kind(), error.name()), (ErrorKind::Syntax, Some("SyntaxError")));
    assert_eq!(error.position().map(|at| (&*at.script, at.line, at.column)), Some(("rule.js", 2, 7)));
    let error = rt.eval::<()>("throw 7").unwrap_err();
    assert_eq!((error.kind(), error.thrown()), (ErrorKind::Exception, Some(&Value::Number(7.0))));
}

#[test]
fn a_new_runtime_reaches_nothing() -> Result<()> {
    let mut rt = Runtime::new();
    assert_eq!(
        rt.eval::<String>("[typeof console, typeof process, typeof require, typeof fetch].join()")?,
        ["undefined"; 4].join(",")
    );
    assert!(rt.import("./Cargo.toml").unwrap_err().message().ends_with("this runtime has no module loader"));
    Ok(())
}
