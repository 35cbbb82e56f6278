//! The `kickdown` command.
#![forbid(unsafe_code)]

use clap::{ArgGroup, Parser, ValueEnum};
use kickdown::{Dump, FileLoader, Runtime, Stream, Stress, Tier};
use std::io::{ErrorKind, Write};
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::{Duration, Instant};

const BAD_USAGE: u8 = 2;
const TIMED_OUT: u8 = 124;
const OUT_OF_MEMORY: u8 = 125;

/// A JavaScript engine with a speculative optimizing JIT
#[derive(Parser)]
#[command(name = "kickdown", version, group(ArgGroup::new("program").required(true)))]
struct Arguments {
    /// The program to run: a module if its name ends in .mjs, else a classic script
    #[arg(group = "program")]
    file: Option<PathBuf>,
    /// Run FILE as a classic script
    #[arg(long, value_name = "FILE", group = "program")]
    script: Option<PathBuf>,
    /// Run FILE as a module
    #[arg(long, value_name = "FILE", group = "program")]
    module: Option<PathBuf>,
    /// Run CODE
    #[arg(short, long, value_name = "CODE", group = "program", allow_hyphen_values = true)]
    eval: Option<String>,
    /// Run EXPRESSION and print its value
    #[arg(short, long, value_name = "EXPRESSION", group = "program", allow_hyphen_values = true)]
    print: Option<String>,

    /// Stop after this long, with status 124
    #[arg(long, value_name = "SECONDS", value_parser = parse_seconds)]
    timeout: Option<Duration>,
    /// Stop, with status 125, when the program needs more memory than this, such as 128M or 2G
    #[arg(long, value_name = "SIZE", value_parser = parse_size)]
    max_memory: Option<usize>,

    /// The highest tier that code may reach
    #[arg(long, value_enum, default_value_t = TierName::Optimizer)]
    tier: TierName,
    /// Test the engine by making something rare happen all the time
    #[arg(long, value_enum, value_delimiter = ',')]
    stress: Vec<StressName>,
    /// Chooses the guards at which --stress=deopt exits
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// Print these forms of each function to standard error
    #[arg(long, value_enum, value_delimiter = ',')]
    dump: Vec<DumpName>,
    /// Dump only functions whose name contains NAME
    #[arg(long, value_name = "NAME", default_value = "", hide_default_value = true, requires = "dump")]
    filter: String,
    /// Print compilations, exits and where the engine's own time went, to standard error
    #[arg(long)]
    stats: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum TierName {
    Interpreter,
    Optimizer,
}

#[derive(Clone, Copy, ValueEnum)]
enum StressName {
    /// Compile at the first chance
    Jit,
    /// Also force exits at guards
    Deopt,
    /// Collect very often, poison dead cells and verify the barrier
    Gc,
}

#[derive(Clone, Copy, ValueEnum)]
enum DumpName {
    Bytecode,
    Ir,
    Asm,
}

fn parse_seconds(text: &str) -> Result<Duration, String> {
    let seconds = text.parse().ok().filter(|&seconds| seconds > 0.0);
    seconds
        .and_then(|seconds| Duration::try_from_secs_f64(seconds).ok())
        .ok_or("expected a number of seconds above 0".into())
}

fn parse_size(text: &str) -> Result<usize, String> {
    let bytes = parse_size::Config::new().with_binary().parse_size(text).map_err(|error| error.to_string())?;
    usize::try_from(bytes).ok().filter(|&bytes| bytes >= 1 << 20).ok_or("expected at least 1M".into())
}

fn write_line(stream: Stream, line: &str) {
    let line = format!("{line}\n");
    let written = match stream {
        Stream::Output => std::io::stdout().write_all(line.as_bytes()),
        Stream::Error => std::io::stderr().write_all(line.as_bytes()),
    };
    match written {
        Ok(()) => {}
        // Nobody is reading any more, as after `| head`.
        Err(error) if error.kind() == ErrorKind::BrokenPipe => std::process::exit(0),
        Err(error) => {
            let _ = writeln!(std::io::stderr(), "kickdown: cannot write: {error}");
            std::process::exit(1);
        }
    }
}

fn build_runtime(arguments: &Arguments) -> Runtime {
    let tier = match arguments.tier {
        TierName::Interpreter => Tier::Interpreter,
        TierName::Optimizer => Tier::Optimizer,
    };
    let dump = |name: &DumpName| match name {
        DumpName::Bytecode => Dump::Bytecode,
        DumpName::Ir => Dump::Ir,
        DumpName::Asm => Dump::Asm,
    };
    let stress = |name: &StressName| match name {
        StressName::Jit => Stress::Jit,
        StressName::Deopt => Stress::Deopt(arguments.seed),
        StressName::Gc => Stress::Gc,
    };
    let dumps: Vec<_> = arguments.dump.iter().map(dump).collect();
    let builder =
        Runtime::builder().tier(tier).dump(&dumps, &arguments.filter).console(write_line).module_loader(FileLoader);
    let builder = arguments.max_memory.into_iter().fold(builder, kickdown::Builder::memory_limit);
    let mut rt = arguments.stress.iter().map(stress).fold(builder, kickdown::Builder::stress).build();
    rt.set_deadline(arguments.timeout.and_then(|timeout| Instant::now().checked_add(timeout)));
    rt
}

fn main() -> ExitCode {
    let arguments = Arguments::parse();
    let mut rt = build_runtime(&arguments);
    let is_module =
        arguments.module.is_some() || arguments.file.as_ref().and_then(|file| file.extension()) == Some("mjs".as_ref());
    let result = match (arguments.file.or(arguments.script).or(arguments.module), arguments.print) {
        (Some(path), _) => match std::fs::read_to_string(&path) {
            // It needs the name that the loader would give it, for an import cycle to come back to it.
            Ok(source) if is_module => rt.run_module(&path.canonicalize().unwrap_or(path).to_string_lossy(), source),
            Ok(source) => rt.run_script(&path.to_string_lossy(), source),
            Err(error) => {
                write_line(Stream::Error, &format!("kickdown: cannot read {}: {error}", path.display()));
                return ExitCode::from(BAD_USAGE);
            }
        },
        (None, Some(expression)) => rt
            .eval_named("[eval]", expression)
            .and_then(|value| rt.inspect(&value))
            .map(|text| write_line(Stream::Output, &text)),
        (None, None) => rt.run_script("[eval]", arguments.eval.unwrap_or_default()),
    };
    if let Err(error) = &result {
        write_line(Stream::Error, &error.report());
    }
    if arguments.stats {
        write_line(Stream::Error, &rt.statistics());
    }
    // The process is ending, so freeing the heap would only cost time.
    std::mem::forget(rt);
    match result.map_err(|error| error.kind()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(kickdown::ErrorKind::Timeout) => TIMED_OUT.into(),
        Err(kickdown::ErrorKind::OutOfMemory) => OUT_OF_MEMORY.into(),
        Err(_) => ExitCode::FAILURE,
    }
}
