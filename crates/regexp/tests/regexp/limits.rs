//! Interrupts, stack limits, memory and the rest of the API.

use std::sync::atomic::{AtomicUsize, Ordering};

use kickdown_regexp::*;

use crate::{Executors, compile, utf16};

const MODES: [NativeCode; 2] = [NativeCode::Never, NativeCode::Always];

static QUIET: AtomicUsize = AtomicUsize::new(0);

fn exec(regex: &Regex, scratch: &mut Scratch, text: &str, interrupt: &AtomicUsize) -> Outcome {
    regex.exec(scratch, Subject::Latin1(text.as_bytes()), 0, &mut [], Limits { interrupt, stack_limit: 0 })
}

#[test]
fn flags_parse_and_print_in_order() {
    assert_eq!(Flags::parse("yusmigd".bytes()).unwrap().to_string(), "dgimsuy");
    assert_eq!(["gg", "uv", "x", "G"].map(|letters| Flags::parse(letters.bytes())), [None; 4]);
}

#[test]
fn names_list_their_groups() {
    let regex = compile(r"(?<a>.)(.)(?:(?<\u{62}>x)|(?<b>y))", "").unwrap();
    let expected =
        [GroupName { name: utf16("a"), groups: vec![1] }, GroupName { name: utf16("b"), groups: vec![3, 4] }];
    assert_eq!((regex.capture_count(), regex.group_names()), (5, &expected[..]));
}

#[test]
fn a_start_inside_a_pair_steps_back_only_in_unicode_patterns() {
    for (flags, expected) in [("u", 0..2), ("uy", 0..2), ("", 1..2)] {
        let found = Executors::new().exec(&compile(".", flags).unwrap(), &utf16("😀"), 1, flags);
        assert_eq!(found, Some(vec![Some(expected)]));
    }
}

#[test]
fn runaway_matches_can_be_interrupted() {
    for (pattern, length) in [("(a*)*b", 100), ("(?:(?=a*)a)*", 20_000_000), (r"a\w*[bc]", 20_000_000)] {
        let (regex, text) = (compile(pattern, "").unwrap(), "a".repeat(length));
        for mode in MODES {
            let interrupt = AtomicUsize::new(0);
            let outcome = std::thread::scope(|scope| {
                scope.spawn(|| {
                    std::thread::sleep(std::time::Duration::from_millis(5));
                    interrupt.store(INTERRUPT_REQUESTED, Ordering::Relaxed);
                });
                exec(&regex, &mut Scratch::new(mode), &text, &interrupt)
            });
            assert_eq!(outcome, Outcome::Interrupted, "{pattern}");
        }
    }
}

#[test]
fn the_backtrack_stack_grows_to_its_limit_and_is_given_back() {
    let (regex, text) = (compile("(a|ab)*$", "").unwrap(), "a".repeat(100_000));
    let found = Executors::new().exec(&regex, &utf16(&format!("xx{text}")), 0, "a deep stack");
    assert_eq!(found, Some(vec![Some(2..100_002), Some(100_001..100_002)]));
    for mode in MODES {
        let mut scratch = Scratch::new(mode);
        assert_eq!(exec(&regex, &mut scratch, &text, &QUIET), Outcome::Match);
        assert!(scratch.heap_size() < 10_000);
        scratch.set_max_stack_bytes(1 << 16);
        assert_eq!(exec(&regex, &mut scratch, &text, &QUIET), Outcome::OutOfStack);
        assert_eq!(exec(&regex, &mut scratch, "aab", &QUIET), Outcome::Match);
    }
}

#[test]
fn deep_patterns_stop_at_the_native_stack_limit() {
    let marker = 0u8;
    let stack_limit = (&raw const marker).addr() - 200_000;
    for (opener, flags) in [("(?:", ""), ("(?=", ""), ("[", "v")] {
        let (pattern, flags) = (utf16(&opener.repeat(1_000_000)), Flags::parse(flags.bytes()).unwrap());
        assert_eq!(validate(&pattern, flags, stack_limit), Err(Error::StackOverflow));
    }
    let limits = Limits { interrupt: &QUIET, stack_limit: usize::MAX };
    let outcome = compile("a", "").unwrap().exec(&mut Scratch::default(), Subject::Latin1(b"a"), 0, &mut [], limits);
    assert_eq!(outcome, Outcome::OutOfStack);
}

#[test]
fn oversized_patterns_are_refused() {
    assert_eq!(compile(&"()".repeat(40_000), "").err(), Some(Error::Syntax("Too many captures")));
    assert_eq!(compile(&"a".repeat(3_000_000), "").err(), Some(Error::Syntax("Regular expression too large")));
}

#[test]
fn code_is_made_when_warm_and_freed_with_its_pattern() {
    let (regex, mut scratch) = (compile("a+b", "").unwrap(), Scratch::default());
    assert_eq!(exec(&regex, &mut scratch, "aab", &QUIET), Outcome::Match);
    assert_eq!(scratch.code_size(), 0);
    assert_eq!(exec(&regex, &mut scratch, &"a".repeat(10_000), &QUIET), Outcome::NoMatch);
    assert_eq!(scratch.code_size() > 0, kickdown_backend::x64::is_supported());
    let scratch = std::thread::spawn(move || {
        drop(regex);
        scratch
    });
    assert_eq!(scratch.join().unwrap().code_size(), 0);
}
