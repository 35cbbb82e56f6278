//! `$262.agent`: runtimes on other threads that share memory with the test.

use super::Mode;
use super::host::{Host, milliseconds};
use kickdown_bytecode::Source;
use kickdown_runtime::*;
use std::cell::RefCell;
use std::sync::mpsc::{self, Receiver, Sender, SyncSender};
use std::sync::{Arc, LazyLock};
use std::time::Instant;

/// The memory, the number that goes with it, and whether that is a BigInt.
type Broadcast = (Arc<SharedMemory>, u64, bool);

/// An agent's line to the test that started it.
pub struct Parent {
    broadcasts: Receiver<Broadcast>,
    reports: Sender<String>,
}

pub struct Agents {
    mode: Mode,
    parent: Option<Parent>,
    children: RefCell<Vec<SyncSender<Broadcast>>>,
    reports: (Sender<String>, Receiver<String>),
}

impl Agents {
    pub fn new(mode: Mode, parent: Option<Parent>) -> Agents {
        Agents { mode, parent, children: RefCell::default(), reports: mpsc::channel() }
    }

    pub fn has_started_any(&self) -> bool {
        !self.children.borrow().is_empty()
    }

    fn parent(&self, rt: &mut Runtime) -> JsResult<&Parent> {
        self.parent.as_ref().ok_or_else(|| rt.type_error("Only a started agent can do this"))
    }
}

pub static METHODS: [NativeSpec; 8] = [
    NativeSpec::new("start", 1, start),
    NativeSpec::new("broadcast", 2, broadcast),
    NativeSpec::new("getReport", 0, get_report),
    NativeSpec::new("receiveBroadcast", 1, receive_broadcast),
    NativeSpec::new("report", 1, report),
    NativeSpec::new("sleep", 1, sleep),
    NativeSpec::new("monotonicNow", 0, monotonic_now),
    // An agent's thread ends by itself when it has nothing left to run.
    NativeSpec::new("leaving", 0, |_, _| Ok(Value::UNDEFINED)),
];

fn start(rt: &mut Runtime, call: &Call) -> JsResult {
    let agents = &Host::of(call).get().agents;
    let source = Source::new("<agent>".into(), rt.to_string(call.arg(0))?.units(rt).to_wtf8().into());
    // With no capacity, sending waits until the agent receives.
    let (child, broadcasts) = mpsc::sync_channel(0);
    agents.children.borrow_mut().push(child);
    let (mode, reports) = (agents.mode, agents.reports.0.clone());
    let (started, has_started) = mpsc::channel();
    std::thread::spawn(move || {
        mode.new_engine().enter(|rt| {
            let host = Host::install(rt, mode, Some(Parent { broadcasts, reports: reports.clone() }));
            let _ = started.send(());
            if let Err(throw) = rt.run_script(&source).and_then(|_| host.run_event_loop(rt)) {
                let _ = reports.send(format!("agent threw {}", super::execute::describe(rt, throw).1));
            }
        })
    });
    has_started.recv().map_err(|_| rt.type_error("The agent did not start"))?;
    Ok(Value::UNDEFINED)
}

fn number_type(is_bigint: bool) -> ElementType {
    if is_bigint { ElementType::BigInt64 } else { ElementType::Int32 }
}

fn broadcast(rt: &mut Runtime, call: &Call) -> JsResult {
    let memory = call.arg(0).data::<ArrayBuffer>().and_then(|buffer| buffer.shared_memory().cloned());
    let memory = memory.ok_or_else(|| rt.value_is_not(call.arg(0), "a SharedArrayBuffer"))?;
    let is_bigint = call.arg(1).as_bigint().is_some();
    let bits = number_type(is_bigint).encode(rt, call.arg(1))?;
    for child in Host::of(call).agents.children.borrow().iter() {
        child.send((memory.clone(), bits, is_bigint)).map_err(|_| rt.type_error("An agent has ended"))?;
    }
    Ok(Value::UNDEFINED)
}

fn receive_broadcast(rt: &mut Runtime, call: &Call) -> JsResult {
    let received = Host::of(call).agents.parent(rt)?.broadcasts.recv();
    let (memory, bits, is_bigint) = received.map_err(|_| rt.type_error("The test has ended"))?;
    let prototype = rt.builtin(Builtin::SharedArrayBufferPrototype);
    let arguments = [rt.new_shared_buffer(prototype, memory).into(), number_type(is_bigint).decode(rt, bits)];
    rt.call(call.arg(0), Value::UNDEFINED, &arguments)
}

fn report(rt: &mut Runtime, call: &Call) -> JsResult {
    let text = rt.to_string(call.arg(0))?.to_rust(rt);
    Host::of(call).agents.parent(rt)?.reports.send(text).map_err(|_| rt.type_error("The test has ended"))?;
    Ok(Value::UNDEFINED)
}

fn get_report(rt: &mut Runtime, call: &Call) -> JsResult {
    Ok(Host::of(call).agents.reports.1.try_recv().map_or(Value::NULL, |text| rt.new_string(&text).into()))
}

fn sleep(rt: &mut Runtime, call: &Call) -> JsResult {
    std::thread::sleep(milliseconds(rt, call.arg(0))?);
    Ok(Value::UNDEFINED)
}

fn monotonic_now(_: &mut Runtime, _: &Call) -> JsResult {
    static ORIGIN: LazyLock<Instant> = LazyLock::new(Instant::now);
    Ok((ORIGIN.elapsed().as_secs_f64() * 1e3).into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn runtimes_on_other_threads_share_growth_updates_and_notifications() {
        let script = "
            for (let i = 0; i < 2; i++) $262.agent.start(`$262.agent.receiveBroadcast((buffer) => {
                const cells = new Int32Array(buffer);
                Atomics.wait(cells, 0, 0);
                for (let i = 0; i < 1e5; i++) Atomics.add(cells, 1, 1);
                $262.agent.report(cells.length);
            })`);
            const cells = new Int32Array(new SharedArrayBuffer(4, { maxByteLength: 16 }));
            $262.agent.broadcast(cells.buffer, 0);
            cells.buffer.grow(8);
            for (let woken = 0; woken < 2; $262.agent.sleep(1)) woken += Atomics.notify(cells, 0);
            const reports = [];
            for (let report; reports.length < 2; $262.agent.sleep(1)) if (report = $262.agent.getReport()) reports.push(report);
            [...reports, Atomics.load(cells, 1)].join()";
        let mode = Mode { tier: crate::test262::TierName::Optimizer, stress: None };
        let printed = mode.new_engine().enter(|rt| {
            Host::install(rt, mode, None);
            let result = rt.run_script(&Source::new("test".into(), script.as_bytes().into()));
            result.map(|value| rt.describe_text(value)).map_err(|throw| crate::test262::execute::describe(rt, throw).1)
        });
        assert_eq!(printed.as_deref(), Ok("2,2,200000"));
    }
}
