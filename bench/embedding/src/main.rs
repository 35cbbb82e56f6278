//! What embedding costs, beside QuickJS and Boa, and how closely the limits hold. It reads Linux's `/proc`.
//!
//! `cargo run --release [speed|idle|flat|deadline|memory]`

mod engines;
mod limits;

use engines::{Boa, Engine, Kickdown, QuickJs, Record};
use std::hint::black_box;
use std::time::{Duration, Instant};

const ROUNDS: usize = 7;
const ROUND_TIME: Duration = Duration::from_millis(60);
const LIVE_RUNTIMES: usize = 10_000;

/// A field of `/proc/self/status`, in kilobytes.
fn status(field: &str) -> f64 {
    let text = std::fs::read_to_string("/proc/self/status").unwrap();
    text.lines().find_map(|line| line.strip_prefix(field)?.split_whitespace().nth(1)?.parse().ok()).unwrap()
}

/// Runs this program again, for a measurement that needs a process to itself.
fn in_child(arguments: &[&str]) -> String {
    let output = std::process::Command::new(std::env::current_exe().unwrap()).args(arguments).output().unwrap();
    assert!(output.status.success(), "{arguments:?}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap().trim().into()
}

/// The median nanoseconds for one of the `count` operations that `work` does.
fn time(count: u32, mut work: impl FnMut()) -> f64 {
    let mut rounds = [(); ROUNDS].map(|()| {
        let (start, mut calls) = (Instant::now(), 0);
        while start.elapsed() < ROUND_TIME {
            work();
            calls += count;
        }
        start.elapsed().as_nanos() as f64 / f64::from(calls)
    });
    rounds.sort_by(f64::total_cmp);
    rounds[ROUNDS / 2]
}

fn times<E: Engine>() -> [f64; 4] {
    let (mut engine, document) = (E::new(), (0..100).map(Record::new).collect::<Vec<_>>());
    engine.prepare();
    [
        time(1, || assert_eq!(E::new().eval("1 + 1"), 2.0)),
        time(10_000, || assert_eq!(engine.call_repeatedly(black_box(10_000)), 10_000.0)),
        time(100_000, || assert_eq!(engine.eval("hot(100000)"), 100_000.0)),
        time(1, || assert_eq!(engine.round_trip(&document).len(), document.len())),
    ]
}

fn speed() {
    let [ours, quickjs, boa] = [times::<Kickdown>(), times::<QuickJs>(), times::<Boa>()];
    println!("{:28} {:>10} {:>10} {:>10}  lead", "nanoseconds", "kickdown", "quickjs", "boa");
    let names = ["create, 1 + 1, drop", "call from Rust", "call to Rust", "serde, 100 records"];
    for (index, name) in names.into_iter().enumerate() {
        let [ours, quickjs, boa] = [ours[index], quickjs[index], boa[index]];
        println!("{name:28} {ours:10.1} {quickjs:10.1} {boa:10.1}  {:.1}x", quickjs.min(boa) / ours);
    }
}

fn idle_kilobytes<E: Engine>(count: usize) {
    let (before, mut engines) = (status("VmRSS"), (0..count).map(|_| E::new()).collect::<Vec<_>>());
    engines.iter_mut().for_each(|engine| assert_eq!(engine.eval("1 + 1"), 2.0));
    println!("{:.1} KB resident each, with {count} alive", (status("VmRSS") - before) / count as f64);
    std::mem::forget(engines);
}

/// Resident memory after each quarter of the work.
fn flat(name: &str, count: u32, mut work: impl FnMut(u32)) {
    let sizes = [0, 1, 2, 3].map(|quarter| {
        (quarter * count / 4..(quarter + 1) * count / 4).for_each(&mut work);
        status("VmRSS")
    });
    println!("{count} {name}: {sizes:?} KB resident");
}

fn run(arguments: &[&str]) {
    match arguments {
        [] => {
            ["speed", "idle", "flat", "deadline", "memory"].iter().for_each(|part| println!("{}\n", in_child(&[part])))
        }
        ["speed"] => speed(),
        ["idle"] => {
            ["kickdown", "quickjs", "boa"].iter().for_each(|name| println!("{name}: {}", in_child(&["idle", name])))
        }
        ["idle", "kickdown"] => idle_kilobytes::<Kickdown>(LIVE_RUNTIMES),
        ["idle", "quickjs"] => idle_kilobytes::<QuickJs>(LIVE_RUNTIMES),
        ["idle", "boa"] => idle_kilobytes::<Boa>(LIVE_RUNTIMES / 10),
        ["flat"] => {
            flat("runtimes", 100_000, |_| assert_eq!(Kickdown::new().eval("[1, 2].map(x => x * 2)[1]"), 4.0));
            let mut engine = Kickdown::new();
            flat("evals", 1_000_000, |n| {
                assert_eq!(engine.eval(&format!("(x => x.p{n})({{ p{n}: {n} }})")), f64::from(n))
            });
        }
        ["deadline"] => limits::deadlines(),
        ["memory"] => limits::memory(),
        ["memory", source] => limits::peak_memory(source),
        _ => panic!("unknown arguments {arguments:?}"),
    }
}

fn main() {
    run(&std::env::args().skip(1).collect::<Vec<_>>().iter().map(String::as_str).collect::<Vec<_>>());
}
