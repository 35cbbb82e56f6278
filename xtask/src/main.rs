//! The project's own tools, run as `cargo xtask`.
#![forbid(unsafe_code)]

mod test262;

use clap::Parser;
use std::process::ExitCode;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;

#[derive(Parser)]
#[command(name = "cargo xtask")]
enum Task {
    /// Run the ECMAScript conformance suite, and compare with the list of expected failures
    Test262(test262::Arguments),
}

fn main() -> ExitCode {
    let result = match Task::parse() {
        Task::Test262(arguments) => test262::run(&arguments),
    };
    result.unwrap_or_else(|error| {
        eprintln!("xtask: {error}");
        ExitCode::from(2)
    })
}
