//! Running one test and judging it, as the suite's `INTERPRETING.md` says.

use super::host::Host;
use super::suite::{Suite, Test};
use super::{Mode, Outcome};
use crate::Result;
use kickdown_builtins::{atomics, modules};
use kickdown_bytecode::{FunctionInfo, Source, compile_script};
use kickdown_runtime::{JsResult, Runtime, Throw, Value, names};
use std::collections::HashMap;
use std::sync::Arc;

const ASYNC_SUCCESS: &str = "Test262:AsyncTestComplete";

pub struct Executor {
    suite: Suite,
    mode: Mode,
    /// Bytecode belongs to no runtime, so each harness file is compiled once.
    harness: HashMap<String, Arc<FunctionInfo>>,
    pub has_started_agents: bool,
}

impl Executor {
    pub fn new(suite: Suite, mode: Mode) -> Executor {
        Executor { suite, mode, harness: HashMap::new(), has_started_agents: false }
    }

    pub fn run(&mut self, path: &str) -> Outcome {
        let test = match self.suite.read_test(path) {
            Ok(test) if self.suite.leaves_out(&test) => return Outcome::LeftOut,
            Ok(test) => test,
            Err(error) => return Outcome::Failed(format!("unreadable: {error}")),
        };
        for prologue in test.prologues() {
            let source = Source::new(test.file.clone(), [prologue, &*test.text].concat().into_bytes().into());
            if let Err(reason) = self.mode.new_engine().enter(|rt| self.judge(rt, &test, &source)) {
                return Outcome::Failed(format!("({}) {reason}", if prologue.is_empty() { "as is" } else { "strict" }));
            }
        }
        Outcome::Passed
    }

    fn run_harness(&mut self, rt: &mut Runtime, name: &str) -> Result<()> {
        if !self.harness.contains_key(name) {
            let source = Source::new(name.into(), self.suite.read_harness(name)?.into());
            let info = rt.compile(|options| compile_script(&source, options)).map_err(|throw| describe(rt, throw).1)?;
            self.harness.insert(name.into(), info);
        }
        let result = rt.run_top_level(self.harness[name].clone(), Value::UNDEFINED);
        result.map(drop).map_err(|throw| describe(rt, throw).1.into())
    }

    fn judge(&mut self, rt: &mut Runtime, test: &Test, source: &Arc<Source>) -> Result<()> {
        let host = Host::install(rt, self.mode, None);
        modules::set_loader(rt, Box::new(kickdown::FileLoader));
        atomics::set_can_block(rt, !test.has_flag("CanBlockIsFalse"));
        test.harness().try_for_each(|name| self.run_harness(rt, name))?;

        let mut phase = "parse";
        let result = evaluate(rt, host, test, source, &mut phase).map_err(|throw| describe(rt, throw));
        self.has_started_agents |= host.agents.has_started_any();
        match (result, test.expected_error()) {
            (Err((class, _)), Some(expected)) if expected == (phase, &class) => Ok(()),
            (Err((_, description)), _) => Err(format!("{phase}: {description}").into()),
            (Ok(()), Some((phase, class))) => Err(format!("expected a {phase} {class}").into()),
            (Ok(()), None) if !test.has_flag("async") => Ok(()),
            (Ok(()), None) => match host.verdict.take() {
                Some(verdict) if verdict == ASYNC_SUCCESS => Ok(()),
                verdict => Err(verdict.unwrap_or_else(|| "never called $DONE".into()).into()),
            },
        }
    }
}

fn evaluate(rt: &mut Runtime, host: &Host, test: &Test, source: &Arc<Source>, phase: &mut &str) -> JsResult<()> {
    if test.has_flag("module") {
        let module = modules::parse(rt, source)?;
        *phase = "resolution";
        modules::link(rt, module)?;
        *phase = "runtime";
        modules::run(rt, module, |rt| host.run_event_loop(rt))
    } else {
        let info = rt.compile(|options| compile_script(source, options))?;
        *phase = "runtime";
        rt.run_top_level(info, Value::UNDEFINED)?;
        host.run_event_loop(rt)
    }
}

/// The name of the exception's constructor, and a description.
pub fn describe(rt: &mut Runtime, throw: Throw) -> (String, String) {
    let (exception, _) = rt.take_exception(throw);
    let mut peek =
        |value: Value, key| value.as_object().and_then(|object| rt.peek(object, key)).unwrap_or(Value::UNDEFINED);
    let (constructor, message) = (peek(exception, names::CONSTRUCTOR), peek(exception, names::MESSAGE));
    let class = peek(constructor, names::NAME);
    let class = rt.describe_text(class);
    let description = format!("{class}: {}", rt.describe_text(if message.is_string() { message } else { exception }));
    (class, description)
}
