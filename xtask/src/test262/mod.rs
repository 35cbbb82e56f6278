//! Running test262. Tests run in worker processes, so that one that crashes or hangs takes no other with it.

mod agents;
mod execute;
mod expectations;
mod host;
mod pool;
mod suite;

use crate::Result;
use clap::ValueEnum;
use expectations::Expectations;
use kickdown::{Stress, Tier};
use std::num::NonZero;
use std::path::PathBuf;
use std::process::ExitCode;
use suite::{FOLDERS, Suite};

#[derive(clap::Args)]
pub struct Arguments {
    /// Run only the tests whose paths start with one of these, such as built-ins/Array
    prefixes: Vec<String>,
    /// A checkout of tc39/test262 [default: ~/.cache/test262]
    #[arg(long, value_name = "DIR")]
    suite: Option<PathBuf>,
    #[command(flatten)]
    mode: Mode,
    /// How many tests run at once [default: one for each core]
    #[arg(long, value_name = "N")]
    jobs: Option<NonZero<usize>>,
    /// After this long, a test counts as hung
    #[arg(long, value_name = "SECONDS", default_value_t = 60)]
    timeout: u64,
    /// Rewrite the list of expected failures to match this run
    #[arg(long)]
    bless: bool,
    /// Run the tests named on standard input
    #[arg(long, hide = true)]
    worker: bool,
}

#[derive(Clone, Copy, clap::Args)]
struct Mode {
    /// The highest tier that code may reach
    #[arg(long, value_enum, default_value_t = TierName::Optimizer)]
    tier: TierName,
    /// Make something rare happen all the time
    #[arg(long, value_enum)]
    stress: Option<StressName>,
}

#[derive(Clone, Copy, ValueEnum)]
enum TierName {
    Interpreter,
    Optimizer,
}

#[derive(Clone, Copy, ValueEnum)]
enum StressName {
    Jit,
    Deopt,
    Gc,
}

impl Mode {
    fn new_engine(self) -> Box<kickdown_runtime::Runtime> {
        let builder = kickdown::Runtime::builder().tier(match self.tier {
            TierName::Interpreter => Tier::Interpreter,
            TierName::Optimizer => Tier::Optimizer,
        });
        let stress = self.stress.map(|stress| match stress {
            StressName::Jit => Stress::Jit,
            StressName::Deopt => Stress::Deopt(1),
            StressName::Gc => Stress::Gc,
        });
        stress.into_iter().fold(builder, kickdown::Builder::stress).build().into_engine()
    }
}

/// A test passes if it does so in each of the modes, sloppy and strict, that it asks for.
#[derive(Clone, PartialEq, Eq, Debug)]
enum Outcome {
    Passed,
    LeftOut,
    Failed(String),
}

pub fn run(arguments: &Arguments) -> Result<ExitCode> {
    let default_root = || std::env::home_dir().unwrap_or_default().join(".cache/test262");
    let suite = Suite::open(arguments.suite.clone().unwrap_or_else(default_root))?;
    if arguments.worker {
        return pool::serve(suite, arguments.mode).map(|()| ExitCode::SUCCESS);
    }
    let prefixes: Vec<_> = arguments.prefixes.iter().map(|prefix| prefix.trim_start_matches("test/")).collect();
    let is_selected = |path: &str| prefixes.is_empty() || prefixes.iter().any(|prefix| path.starts_with(prefix));
    let tests: Vec<_> = suite.list()?.into_iter().filter(|path| is_selected(path)).collect();
    if let Some(prefix) = prefixes.iter().find(|&&prefix| !tests.iter().any(|path| path.starts_with(prefix))) {
        return Err(format!("no test's path starts with {prefix}").into());
    }

    let mut expected = Expectations::parse(&std::fs::read_to_string(expectations::PATH)?)?;
    let jobs = arguments.jobs.map_or_else(std::thread::available_parallelism, Ok)?;
    let results = pool::run(&tests, jobs.get(), std::time::Duration::from_secs(arguments.timeout))?;
    let differences = expected.update(&results, is_selected);
    differences.iter().for_each(|difference| println!("{difference}"));
    print_rates(&results);
    if arguments.bless {
        std::fs::write(expectations::PATH, expected.to_string())?;
    } else if !differences.is_empty() {
        println!("{} results differ from {}; --bless records them", differences.len(), expectations::PATH);
        return Ok(ExitCode::FAILURE);
    }
    if expected.has_unexplained() {
        println!("Move each unexplained failure in {} under its cause", expectations::PATH);
        return Ok(ExitCode::FAILURE);
    }
    Ok(ExitCode::SUCCESS)
}

fn print_rates(results: &[(&str, Outcome)]) {
    for folder in FOLDERS {
        let outcomes = results.iter().filter(|(path, _)| path.starts_with(folder)).map(|(_, outcome)| outcome);
        let count = |wanted| outcomes.clone().filter(|&outcome| *outcome == wanted).count();
        let (passed, left_out) = (count(Outcome::Passed), count(Outcome::LeftOut));
        let total = outcomes.count() - left_out;
        // Rounded down, so that only a full pass shows as 100%.
        if let Some(hundredths) = (passed * 10_000).checked_div(total) {
            let rate = hundredths as f64 / 100.0;
            println!("{folder:<10} {passed:>6} of {total:>6} pass  {rate:>6.2}%  ({left_out} left out)");
        }
    }
}
