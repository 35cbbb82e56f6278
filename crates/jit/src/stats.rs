//! Counts and times, for `--stats` and the tests.

use kickdown_ir::ExitReason;
use std::collections::BTreeMap;
use std::fmt;
use std::time::Duration;

#[derive(Clone, Default, Debug)]
pub struct Stats {
    pub functions_compiled: u64,
    pub loops_compiled: u64,
    /// Finished, but invalid by then or too large.
    pub compilations_dropped: u64,
    pub code_bytes: usize,
    pub exits: BTreeMap<ExitReason, u64>,
    pub forced_exits: u64,
    /// By the kind of assumption that broke.
    pub invalidations: BTreeMap<&'static str, u64>,
    /// In the order that the stages first run.
    pub times: Vec<(&'static str, Duration)>,
}

impl Stats {
    pub(crate) fn add_time(&mut self, stage: &'static str, time: Duration) {
        match self.times.iter_mut().find(|(known, _)| *known == stage) {
            Some((_, total)) => *total += time,
            None => self.times.push((stage, time)),
        }
    }
}

impl fmt::Display for Stats {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Stats { functions_compiled, loops_compiled, compilations_dropped, code_bytes, .. } = self;
        writeln!(
            f,
            "compilations: {functions_compiled} functions, {loops_compiled} loops, {compilations_dropped} dropped"
        )?;
        writeln!(f, "machine code: {code_bytes} bytes")?;
        writeln!(f, "exits: {}", self.exits.values().sum::<u64>() + self.forced_exits)?;
        let forced = (self.forced_exits > 0).then(|| ("Forced".into(), &self.forced_exits));
        for (reason, count) in self.exits.iter().map(|(reason, count)| (format!("{reason:?}"), count)).chain(forced) {
            writeln!(f, "  {reason:28}{count:10}")?;
        }
        writeln!(f, "invalidations: {}", self.invalidations.values().sum::<u64>())?;
        self.invalidations.iter().try_for_each(|(cause, count)| writeln!(f, "  {cause:28}{count:10}"))?;
        writeln!(
            f,
            "compile time: {:.1} ms",
            self.times.iter().map(|(_, time)| time.as_secs_f64() * 1e3).sum::<f64>() + 0.0
        )?;
        self.times.iter().try_for_each(|(stage, time)| writeln!(f, "  {stage:28}{:10.1} ms", time.as_secs_f64() * 1e3))
    }
}
