//! Worker processes. Each reads a test's path, and answers with a line.

use super::execute::Executor;
use super::suite::Suite;
use super::{Mode, Outcome};
use crate::Result;
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdin, Command, Stdio};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;

/// Starts the answer of a worker that can take no more tests.
const RETIRING: &str = "!";
const PASSED: &str = "passed";
const LEFT_OUT: &str = "left out";
const MAX_REASON_LENGTH: usize = 300;

struct Worker {
    process: Child,
    requests: ChildStdin,
    answers: Receiver<String>,
}

impl Worker {
    fn start() -> Result<Worker> {
        let mut command = Command::new(std::env::current_exe()?);
        command.args(["test262", "--worker"]).args(std::env::args_os().skip(2));
        let mut process = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let (requests, output) = process.stdin.take().zip(process.stdout.take()).expect("both are piped");
        let (sender, answers) = mpsc::channel();
        std::thread::spawn(move || {
            BufReader::new(output).lines().map_while(|line| line.ok()).try_for_each(|line| sender.send(line))
        });
        Ok(Worker { process, requests, answers })
    }

    /// Gives the worker back if it can go on.
    fn run(mut self, path: &str, timeout: Duration) -> Result<(Outcome, Option<Worker>)> {
        self.requests.write_all(format!("{path}\n").as_bytes())?;
        let answer = match self.answers.recv_timeout(timeout) {
            Ok(answer) => answer,
            Err(RecvTimeoutError::Timeout) => format!("{RETIRING}hung for {} s", timeout.as_secs()),
            Err(RecvTimeoutError::Disconnected) => format!("{RETIRING}crashed, {}", self.process.wait()?),
        };
        let outcome = match answer.strip_prefix(RETIRING).unwrap_or(&answer) {
            PASSED => Outcome::Passed,
            LEFT_OUT => Outcome::LeftOut,
            reason => Outcome::Failed(reason.into()),
        };
        Ok((outcome, (!answer.starts_with(RETIRING)).then_some(self)))
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        let _ = self.process.kill().and_then(|()| self.process.wait());
    }
}

/// Each test and its outcome, sorted by path.
pub fn run(tests: &[String], jobs: usize, timeout: Duration) -> Result<Vec<(&str, Outcome)>> {
    let next = AtomicUsize::new(0);
    let supervise = || -> Result<Vec<_>> {
        let (mut worker, mut results) = (None, Vec::new());
        while let Some(path) = tests.get(next.fetch_add(1, Ordering::Relaxed)) {
            let outcome;
            (outcome, worker) = worker.map_or_else(Worker::start, Ok)?.run(path, timeout)?;
            results.push((path.as_str(), outcome));
        }
        Ok(results)
    };
    let batches: Result<Vec<_>> = std::thread::scope(|scope| {
        let supervisors: Vec<_> = (0..jobs).map(|_| scope.spawn(supervise)).collect();
        supervisors.into_iter().map(|supervisor| supervisor.join().expect("supervising does not panic")).collect()
    });
    let mut results = batches?.concat();
    results.sort_by_key(|(path, _)| *path);
    Ok(results)
}

fn answer(is_retiring: bool, text: &str) {
    let line: String = text.chars().take(MAX_REASON_LENGTH).map(|c| if c.is_control() { ' ' } else { c }).collect();
    println!("{}{line}", if is_retiring { RETIRING } else { "" });
}

/// The worker's side.
pub fn serve(suite: Suite, mode: Mode) -> Result<()> {
    std::panic::set_hook(Box::new(|panic| {
        answer(true, &panic.to_string());
        std::process::exit(1);
    }));
    let mut executor = Executor::new(suite, mode);
    for path in std::io::stdin().lines() {
        let text = match executor.run(&path?) {
            Outcome::Passed => PASSED.into(),
            Outcome::LeftOut => LEFT_OUT.into(),
            Outcome::Failed(reason) => reason,
        };
        // Agents may still be running, and only the end of the process stops them.
        answer(executor.has_started_agents, &text);
    }
    Ok(())
}
