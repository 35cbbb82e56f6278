//! Runs each `optimizations/NAME.js`, whose calls check answers, the IR and whether code stayed optimized.
//! `prelude.js` has the functions that they use.

use kickdown_bytecode::Source;
use kickdown_runtime::{Attributes, Call, Closure, CodeState, Gc, JsResult, NativeSpec, Runtime, Value};
use libtest_mimic::{Arguments, Failed, Trial};
use std::cell::RefCell;
use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

thread_local! {
    /// The latest graph of each function after each stage.
    static GRAPHS: RefCell<HashMap<(String, String), String>> = RefCell::default();
}

fn closure(rt: &mut Runtime, call: &Call) -> JsResult<Gc<Closure>> {
    call.arg(0).to().ok_or_else(|| rt.type_error("expected a closure"))
}

static NATIVES: [NativeSpec; 4] = [
    NativeSpec::new("optimizeNextCall", 1, |rt, call| {
        closure(rt, call)?.code.budget.set(0);
        Ok(Value::UNDEFINED)
    }),
    NativeSpec::new("isOptimized", 1, |rt, call| {
        Ok((closure(rt, call)?.code.state.get() == CodeState::Optimized).into())
    }),
    NativeSpec::new("graphOf", 2, |rt, call| {
        let key = (closure(rt, call)?.code.name(), rt.describe_text(call.arg(1)));
        Ok(GRAPHS.with_borrow(|graphs| graphs.get(&key).map_or(Value::UNDEFINED, |graph| rt.new_string(graph).into())))
    }),
    NativeSpec::new("statistic", 1, |rt, call| {
        let (name, stats) = (rt.describe_text(call.arg(0)), kickdown_jit::stats(rt).unwrap());
        let exits = stats.exits.iter().filter(|(reason, _)| name == "exits" || name == format!("{reason:?}"));
        Ok(match name.as_str() {
            "functions" => stats.functions_compiled,
            "loops" => stats.loops_compiled,
            _ => exits.map(|(_, count)| count).sum(),
        }
        .into())
    }),
];

/// A test whose name ends in `under_gc_stress` runs so.
fn run(script: &Path, keep_owners_alive: bool) -> Result<(), Failed> {
    let stress_collector = script.to_string_lossy().ends_with("under_gc_stress.js");
    let mut rt =
        Runtime::new(&kickdown_builtins::LIBRARY, kickdown_runtime::Options { stress_collector, ..Default::default() });
    let record = |function: &str, stage: &str, graph: &str| {
        GRAPHS.with_borrow_mut(|graphs| {
            graphs.insert((function.into(), stage.into()), graph.into());
            graphs.insert((function.into(), "the last pass".into()), graph.into());
        });
    };
    GRAPHS.take();
    let options = kickdown_jit::Options {
        background: false,
        keep_owners_alive,
        observe_ir: Some(Arc::new(record)),
        ..Default::default()
    };
    kickdown_jit::attach(&mut rt, options);
    let test = Source::new(script.display().to_string(), std::fs::read(script)?.into());
    let prelude = Source::new("prelude.js".into(), include_bytes!("prelude.js")[..].into());
    rt.enter(|rt| {
        for spec in &NATIVES {
            let (global, key, function) = (rt.global(), rt.key(spec.name), rt.new_native(spec, Value::UNDEFINED));
            rt.init_property(global, key, function.into(), Attributes::HIDDEN);
        }
        rt.run_script(&prelude).and_then(|_| rt.run_script(&test)).map(drop).map_err(|throw| {
            let (exception, _) = rt.take_exception(throw);
            let stack = exception.as_object().and_then(|error| rt.peek(error, kickdown_runtime::names::STACK));
            rt.describe_text(stack.unwrap_or(exception)).into()
        })
    })
}

fn main() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/optimizations");
    let trial = |script: std::path::PathBuf| {
        Trial::test(script.file_stem().unwrap().to_string_lossy().into_owned(), move || run(&script, true))
    };
    let mut trials: Vec<_> = folder.read_dir().unwrap().map(|entry| trial(entry.unwrap().path())).collect();
    trials.push(Trial::test("owners_are_needed", move || match run(&folder.join("owner_under_gc_stress.js"), false) {
        Err(failure) if failure.message().is_some_and(|message| message.contains("the sum of the elements")) => Ok(()),
        other => Err(format!("without the keep-alive, the sum should be wrong, but got {other:?}").into()),
    }));
    let trials = trials.into_iter().map(|trial| trial.with_ignored_flag(!kickdown_backend::x64::is_supported()));
    libtest_mimic::run(&Arguments::from_args(), trials.collect()).exit();
}
