//! The command, as a user runs it.

mod modules;

use std::path::{Path, PathBuf};
use std::process::Command;

struct Outcome {
    status: Option<i32>,
    stdout: String,
    stderr: String,
}

fn kickdown(args: &[&str]) -> Outcome {
    let output = Command::new(env!("CARGO_BIN_EXE_kickdown")).args(args).output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Outcome { status: output.status.code(), stdout: text(output.stdout), stderr: text(output.stderr) }
}

fn save(name: &str, contents: impl AsRef<[u8]>) -> PathBuf {
    let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    std::fs::create_dir_all(path.parent().unwrap()).unwrap();
    std::fs::write(&path, contents).unwrap();
    path
}

fn run_file(name: &str, contents: impl AsRef<[u8]>) -> Outcome {
    kickdown(&["--script", save(name, contents).to_str().unwrap()])
}

#[track_caller]
fn assert_has(text: &str, parts: &[&str]) {
    parts.iter().for_each(|part| assert!(text.contains(part), "no {part:?} in:\n{text}"));
}

const HOT: &str =
    "function hot(x) { return x + 1; } function other() {} for (let i = 0; i < 1e5; i++) hot(i), other(); hot('');";

#[test]
fn runs_code_and_prints_expressions() {
    assert_eq!(kickdown(&["-e", "console.log('a', 1, [2, 'b'], { c: null })"]).stdout, "a 1 [ 2, 'b' ] { c: null }\n");
    assert_eq!(kickdown(&["-p", "-1 + 3"]).stdout, "2\n");
    let outcome = kickdown(&["-e", "console.error('problem')"]);
    assert_eq!((outcome.status, &*outcome.stdout, &*outcome.stderr), (Some(0), "", "problem\n"));
}

#[test]
fn the_examples_run() {
    let example = |name| kickdown(&[&format!("{}/../../examples/{name}.js", env!("CARGO_MANIFEST_DIR"))]).stdout;
    assert_eq!(example("primes"), "664579 primes\n");
    assert_eq!(example("orbit"), "energy at the start: -0.3685\nafter 5,000,000 steps: -0.3685\n");
}

#[test]
fn an_uncaught_exception_shows_its_line_and_stack() {
    let outcome =
        run_file("uncaught.js", "function inner(o) {\n  return o.missing.x;\n}\nconsole.log('before');\ninner({});\n");
    assert_eq!((outcome.status, &*outcome.stdout), (Some(1), "before\n"));
    let message = "TypeError: Cannot read properties of undefined (reading 'x')";
    assert_has(
        &outcome.stderr,
        &["  return o.missing.x;\n                   ^", message, "at inner (", "uncaught.js:2:20)", "uncaught.js:5:1"],
    );
    assert_has(&kickdown(&["-e", "throw { code: 7 }"]).stderr, &["Uncaught { code: 7 }"]);
}

#[test]
fn a_syntax_error_stops_before_anything_runs() {
    let outcome = run_file("syntax.js", "console.log('ran');\nfunction later() { let 1; }\n");
    assert_eq!((outcome.status, &*outcome.stdout), (Some(1), ""));
    assert_has(&outcome.stderr, &["syntax.js:2:", "function later() { let 1; }", "SyntaxError: "]);
}

#[test]
fn bad_usage_has_status_2() {
    for args in [&[][..], &["--tier=fast", "-e", "1"], &["-e", "1", "-p", "2"], &["--script", "no-such-file.js"]] {
        let outcome = kickdown(args);
        assert_eq!(outcome.status, Some(2), "{args:?}");
        assert!(!outcome.stderr.is_empty());
    }
}

#[test]
fn depth_is_a_range_error_in_every_tier() {
    let deep = save("deep.js", "(".repeat(200_000) + "1" + &")".repeat(200_000));
    for mode in ["--tier=interpreter", "--tier=optimizer", "--stress=jit", "--stress=deopt"] {
        for program in [["-e", "function f() { return f() + 1; } f()"], ["--script", deep.to_str().unwrap()]] {
            let outcome = kickdown(&[mode, program[0], program[1]]);
            assert_eq!(outcome.status, Some(1), "{mode}");
            assert_has(&outcome.stderr, &["RangeError"]);
        }
    }
}

#[test]
fn files_as_users_save_them() {
    let clean = "const café = `é\nb`;\nconsole.log(café.length, café[0]);\nnull.x;\n";
    for (name, text) in
        [("clean", clean.into()), ("crlf", clean.replace('\n', "\r\n")), ("bom", format!("\u{feff}{clean}"))]
    {
        let outcome = run_file(&format!("saved {name} é.js"), text);
        assert_eq!(outcome.stdout, "3 é\n", "{name}");
        assert_has(&outcome.stderr, &["é.js:4:6\nnull.x;\n     ^"]);
    }
    assert_eq!(run_file("bom-hashbang.js", "\u{feff}#!/usr/bin/env kickdown\nconsole.log(1)").stdout, "1\n");
    assert_has(&run_file("latin1.js", b"'caf\xe9'").stderr, &["latin1.js", "UTF-8"]);
}

#[test]
fn limits_have_their_own_statuses() {
    let outcome = kickdown(&["--timeout=0.05", "-e", "try { for (;;); } finally { console.log('ran') }"]);
    assert_eq!((outcome.status, &*outcome.stdout, &*outcome.stderr), (Some(124), "", "the script ran out of time\n"));
    let outcome = kickdown(&[
        "--max-memory=16M",
        "-e",
        "try { for (const all = [];;) all.push({}); } finally { console.log('ran') }",
    ]);
    assert_eq!((outcome.status, &*outcome.stdout, &*outcome.stderr), (Some(125), "", "the script ran out of memory\n"));
    for bad in ["--timeout=-1", "--timeout=soon", "--max-memory=128", "--max-memory=lots"] {
        assert_eq!(kickdown(&[bad, "-e", "1"]).status, Some(2), "{bad}");
    }
}

#[test]
fn dumps_follow_the_filter() {
    for (form, expected) in [("bytecode", "AddInt"), ("ir", "Int32AddWithOverflow"), ("asm", "push rbp")] {
        let dump = kickdown(&["--stress=jit", &format!("--dump={form}"), "--filter=hot", "-e", HOT]).stderr;
        assert_has(&dump, &["hot", expected]);
        assert!(!dump.contains("other"), "{dump}");
    }
}

#[test]
fn stats_show_compilations_exits_and_times() {
    assert_has(
        &kickdown(&["--stats", "--stress=jit", "-e", HOT]).stderr,
        &["NotInt32", "value numbering", "back end", "young collections"],
    );
    assert_has(&kickdown(&["--stats", "--stress=deopt", "-e", HOT]).stderr, &["Forced"]);
    assert_has(
        &kickdown(&["--stats", "--tier=interpreter", "-e", HOT]).stderr,
        &["compilations: 0 functions, 0 loops"],
    );
}

#[test]
fn temporal_has_time_zones_and_calendars() {
    let outcome = run_file("temporal.js", include_str!("temporal.js"));
    assert_eq!((&*outcome.stdout, &*outcome.stderr), (include_str!("temporal.out"), ""));
}
