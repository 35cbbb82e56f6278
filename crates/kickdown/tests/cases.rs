//! Runs each `cases/FOLDER/NAME.js` in every tier and stress mode. It must print exactly `NAME.out`.

use kickdown::{Builder, Runtime, Stress, Tier};
use libtest_mimic::{Arguments, Failed, Trial};
use std::path::{Path, PathBuf};

type Mode = fn(Builder) -> Builder;

const MODES: [(&str, Mode); 5] = [
    ("interpreter", |builder| builder.tier(Tier::Interpreter)),
    ("optimizer", |builder| builder),
    ("stress-jit", |builder| builder.stress(Stress::Jit)),
    ("stress-deopt", |builder| builder.stress(Stress::Deopt(1))),
    ("stress-gc", |builder| builder.stress(Stress::Gc)),
];

/// These are large by design, and test the runtime more than the tiers. A debug build runs them in the first two modes.
const HEAVY_FOLDERS: [&str; 2] = ["limits", "scaling"];
const SMALL_STACK: usize = 256 << 10;

fn entries(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> = folder.read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    paths
}

fn run(script: &Path, mode: Mode) -> Result<(), Failed> {
    let (lines, printed) = std::sync::mpsc::channel();
    let mut rt = mode(Runtime::builder()).console(move |_, line| lines.send(format!("{line}\n")).unwrap()).build();
    rt.run_script(&script.to_string_lossy(), std::fs::read_to_string(script)?).map_err(|error| error.report())?;
    let (actual, expected): (String, _) =
        (printed.try_iter().collect(), std::fs::read_to_string(script.with_extension("out"))?);
    match actual.lines().zip(expected.lines()).find(|(actual, expected)| actual != expected) {
        Some((actual, expected)) => Err(format!("printed  {actual}\nexpected {expected}").into()),
        None if actual != expected => {
            Err(format!("printed {} lines of {}", actual.lines().count(), expected.lines().count()).into())
        }
        None => Ok(()),
    }
}

fn run_on_small_stack(script: PathBuf, mode: Mode) -> Result<(), Failed> {
    std::thread::Builder::new()
        .stack_size(SMALL_STACK)
        .spawn(move || run(&script, mode))?
        .join()
        .expect("no script panics")
}

fn main() {
    let mut trials = Vec::new();
    for folder in
        entries(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cases")).into_iter().filter(|path| path.is_dir())
    {
        let group = folder.file_name().unwrap().to_string_lossy();
        let modes = if cfg!(debug_assertions) && HEAVY_FOLDERS.contains(&&*group) { &MODES[..2] } else { &MODES };
        for script in
            entries(&folder).into_iter().filter(|path| path.extension().is_some_and(|extension| extension == "js"))
        {
            for &(mode_name, mode) in modes {
                let (name, script) =
                    (format!("{group}::{}::{mode_name}", script.file_stem().unwrap().display()), script.clone());
                if group == "limits" {
                    let script = script.clone();
                    trials.push(Trial::test(format!("{name}::small-stack"), move || run_on_small_stack(script, mode)));
                }
                trials.push(Trial::test(name, move || run(&script, mode)));
            }
        }
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit();
}
