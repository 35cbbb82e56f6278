//! Every test runs both executors, over both subject widths where the text allows.

mod cases;
mod differential;
mod limits;

use std::sync::atomic::AtomicUsize;

use kickdown_regexp::{Error, Flags, Limits, NativeCode, Outcome, Regex, Scratch, Subject, UNSET, validate};

type Captures = Vec<Option<std::ops::Range<usize>>>;

fn utf16(text: &str) -> Vec<u16> {
    text.encode_utf16().collect()
}

fn compile(pattern: &str, flags: &str) -> Result<Regex, Error> {
    let (units, flags) = (utf16(pattern), Flags::parse(flags.bytes()).unwrap());
    let regex = Regex::new(&units, flags, 0);
    assert_eq!(validate(&units, flags, 0).err(), regex.as_ref().err().copied(), "/{pattern}/{flags}");
    regex
}

struct Executors([Scratch; 2]);

impl Executors {
    fn new() -> Executors {
        Executors([NativeCode::Never, NativeCode::Always].map(Scratch::new))
    }

    /// The result on which all agree.
    fn exec(&mut self, regex: &Regex, text: &[u16], start: usize, description: &str) -> Option<Captures> {
        let latin1: Option<Vec<u8>> = text.iter().map(|&unit| u8::try_from(unit).ok()).collect();
        let limits = Limits { interrupt: &AtomicUsize::new(0), stack_limit: 0 };
        let mut results = Vec::new();
        for subject in [Some(Subject::Utf16(text)), latin1.as_deref().map(Subject::Latin1)].into_iter().flatten() {
            for scratch in &mut self.0 {
                let mut slots = vec![0; 2 * regex.capture_count()];
                let range = |pair: &[u32]| (pair != [UNSET; 2]).then(|| pair[0] as usize..pair[1] as usize);
                results.push(match regex.exec(scratch, subject, start, &mut slots, limits) {
                    Outcome::Match => Some(slots.chunks(2).map(range).collect()),
                    Outcome::NoMatch => None,
                    other => panic!("{description}: {other:?}"),
                });
            }
        }
        assert!(results.iter().all(|result| *result == results[0]), "{description}: {results:?}");
        results.swap_remove(0)
    }
}
