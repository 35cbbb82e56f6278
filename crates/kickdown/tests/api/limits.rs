//! Time, memory and stack. `bench/embedding` measures how closely they hold.

use kickdown::{ErrorKind, Result, Runtime, Stress, Tier};
use std::time::{Duration, Instant};

fn programs(list: &str) -> impl Iterator<Item = (&str, &str)> {
    list.lines().filter(|line| !line.starts_with('#')).map(|line| line.split_once(": ").unwrap())
}

/// No handler may run, and the runtime must work afterwards.
fn assert_stopped(mut rt: Runtime, name: &str, source: &str, kind: ErrorKind) {
    let error = rt
        .eval::<()>(&format!(
            "var ran = false; (() => {{ try {{ {source} }} catch {{ ran = true }} finally {{ ran = true }} }})()"
        ))
        .unwrap_err();
    assert_eq!(error.kind(), kind, "{name}: {error}");
    rt.set_deadline(None);
    assert_eq!(rt.eval::<String>("[ran, 'x'.repeat(1e5).length].join()").unwrap(), "false,100000", "{name}");
}

#[test]
fn a_deadline_stops_every_kind_of_work() {
    for (name, source) in programs(include_str!("endless.txt")) {
        for builder in [Runtime::builder().tier(Tier::Interpreter), Runtime::builder().stress(Stress::Jit)] {
            let mut rt = builder.build();
            rt.set_deadline(Some(Instant::now() + Duration::from_millis(100)));
            assert_stopped(rt, name, source, ErrorKind::Timeout);
        }
    }
}

#[test]
fn the_memory_limit_stops_every_kind_of_allocation() {
    for (name, source) in programs(include_str!("greedy.txt")) {
        for builder in [Runtime::builder().tier(Tier::Interpreter), Runtime::builder()] {
            assert_stopped(
                builder.memory_limit(8 << 20).timeout(Duration::from_secs(20)).build(),
                name,
                source,
                ErrorKind::OutOfMemory,
            );
        }
    }
}

#[test]
fn a_timeout_covers_jobs_and_starts_again_with_each_call() -> Result<()> {
    let mut rt = Runtime::builder().timeout(Duration::from_millis(200)).build();
    assert_eq!(rt.eval::<()>("(async () => { for (;;) await 0 })()").unwrap_err().kind(), ErrorKind::Timeout);
    assert_eq!(rt.eval::<i32>("1 + 1")?, 2);
    Ok(())
}

#[test]
fn garbage_does_not_count_against_the_limit() -> Result<()> {
    let mut rt = Runtime::builder().memory_limit(8 << 20).build();
    assert_eq!(
        rt.eval::<i32>(
            "let n = 0; while (n < 300) n += new Uint8Array(1 << 20).length >> 20, new Array(1e4).fill({}); n"
        )?,
        300
    );
    for n in 0..20_000 {
        assert_eq!(rt.eval::<i32>(&format!("(x => x.p{n})({{ p{n}: {n} }})"))?, n);
    }
    Ok(())
}

#[test]
fn depth_follows_the_stack_limit() {
    let depth = |builder: kickdown::Builder| {
        let source = "let depth = 0; try { (function down() { depth++; down() })() } catch {} depth";
        // Rust's default for a thread is 2 MB.
        std::thread::spawn(move || builder.build().eval::<u32>(source).unwrap()).join().unwrap()
    };
    for tier in [Tier::Interpreter, Tier::Optimizer] {
        assert!(depth(Runtime::builder().tier(tier)) > 10_000);
        assert!((100..10_000).contains(&depth(Runtime::builder().tier(tier).stack_limit(64 << 10))));
    }
}
