//! How closely the limits hold, on the programs that the crate's tests use.

use kickdown::{ErrorKind, Runtime};
use std::time::{Duration, Instant};

fn programs(list: &str) -> impl Iterator<Item = (&str, &str)> {
    list.lines().filter(|line| !line.starts_with('#')).map(|line| line.split_once(": ").unwrap())
}

/// The worst lateness, over deadlines that fall in different phases of the work.
pub fn deadlines() {
    for (name, source) in programs(include_str!("../../../crates/kickdown/tests/api/endless.txt")) {
        let lateness = [13, 47, 101, 173, 290].map(|milliseconds| {
            let (mut rt, deadline) = (Runtime::new(), Instant::now() + Duration::from_millis(milliseconds));
            rt.set_deadline(Some(deadline));
            assert_eq!(rt.eval::<()>(source).unwrap_err().kind(), ErrorKind::Timeout);
            deadline.elapsed()
        });
        println!("{name:28} at most {:.1} ms late", lateness.iter().max().unwrap().as_secs_f64() * 1e3);
    }
}

pub fn memory() {
    for (name, source) in programs(include_str!("../../../crates/kickdown/tests/api/greedy.txt")) {
        println!("{name:28} {}", crate::in_child(&["memory", source]));
    }
}

pub fn peak_memory(source: &str) {
    let mut rt = Runtime::builder().memory_limit(128 << 20).build();
    assert_eq!(rt.eval::<()>(source).unwrap_err().kind(), ErrorKind::OutOfMemory);
    println!("peak of {:.0} MB resident, under a limit of 128", crate::status("VmHWM") / 1024.0);
}
